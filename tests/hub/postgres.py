"""A throwaway PostgreSQL on loopback. `python -m tests.hub.postgres COMMAND...` runs a command beside one.

Its programs are those on PATH or Debian's. Failing that, micromamba fetches conda-forge's into .venv.
"""

import glob
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

VARIABLE = "METHODPACK_TEST_POSTGRES"
DEBIAN = "/usr/lib/postgresql/*/bin"
FETCHED = Path(sys.prefix, "postgresql")


def programs() -> Path:
    debian = sorted(glob.glob(DEBIAN), reverse=True)
    if found := shutil.which("initdb", path=os.pathsep.join([os.environ["PATH"], *debian, f"{FETCHED}/bin"])):
        return Path(found).resolve().parent
    if not shutil.which("micromamba"):
        sys.exit("Install PostgreSQL (`apt-get install postgresql`), or micromamba to fetch it.")
    subprocess.run(
        ["micromamba", "create", "-qy", "-p", FETCHED, "-c", "conda-forge", "postgresql"], check=True
    )
    return FETCHED / "bin"


class Cluster:
    def __init__(self, folder: str) -> None:
        self.folder, self.programs = folder, programs()
        self.user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"postgresql://hub@127.0.0.1:{self.port}/postgres"
        if self.user:
            shutil.chown(folder, self.user)
        self._run("initdb", "--username=hub", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")

    def start(self) -> None:
        options = f"-c listen_addresses=127.0.0.1 -c port={self.port} -c unix_socket_directories=''"
        self._run("pg_ctl", "start", "--wait", "--log", f"{self.folder}/log", "--options", options)

    def stop(self) -> None:
        """Stop it as a crash would, so that the next start must recover."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def _run(self, name: str, *arguments: str) -> None:
        subprocess.run(
            [self.programs / name, *arguments],
            env={"PGDATA": f"{self.folder}/data"},
            cwd=self.folder,
            user=self.user,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            check=True,
        )


@contextmanager
def running() -> Iterator[Cluster]:
    with tempfile.TemporaryDirectory(prefix="methodpack-postgres-") as folder:
        cluster = Cluster(folder)
        cluster.start()
        try:
            yield cluster
        finally:
            cluster.stop()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with running() as started:
        sys.exit(subprocess.run(sys.argv[1:], env={**os.environ, VARIABLE: started.url}).returncode)
