"""A real `hub serve` in a throwaway home, with members and facts put straight into its database."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from sqlalchemy import text

from benchmarks.workspace import Failure
from methodpack.hub import database, membership
from methodpack.hub.settings import HubSettings
from methodpack.team import HOUR
from methodpack.team.link.wire import Admission, Application

# Old edits, spread over the projects. Their numbers are below every cursor, as history's are.
_HISTORY = """
INSERT INTO facts SELECT 'project-' || n % :projects, md5(n::text), 'Touch', n, 'person-' || n % 200, '', '',
    NULL, 1, false, :now - n % 600000, :now + 600000 + n % 600000, '{"path":"' || repeat('x', 340) || '"}'
FROM generate_series(1, :count) AS n
"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def wait_for(url: str, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), build_opener(ProxyHandler({})).open(url, timeout=5):
            return
        time.sleep(0.1)
    raise Failure(f"nothing answers at {url}")


class ServedHub:
    def __init__(self, home: Path, address: str, workers: int) -> None:
        self.home, self.settings, self.workers, self.port = home, HubSettings(address), workers, free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self) -> None:
        options = ["--listen", str(self.port), "--database", self.settings.database, "--rate", "1000000"]
        command = [
            sys.executable,
            "-m",
            "methodpack",
            "hub",
            "serve",
            "--workers",
            str(self.workers),
            *options,
        ]
        with (self.home / "hub.log").open("ab") as log:
            self.process = subprocess.Popen(
                command, env={"HOME": str(self.home)}, stdout=log, stderr=log, start_new_session=True
            )
        wait_for(f"{self.url}/healthz", self.process)

    def kill(self) -> None:
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def invite(self, person: str) -> str:
        with database.opened(self.settings) as opened:
            return membership.invite(opened, person, False, "", HOUR)

    def admit(self, projects: list[str]) -> list[Admission]:
        """Return a new person's admission to each of these."""
        with database.opened(self.settings) as opened:
            codes = [membership.invite(opened, f"person-{n}", False, "", HOUR) for n in range(len(projects))]
            return [
                membership.join(opened, Application(code, project, f"ed25519:{code[4:]:0>64}"))
                for code, project in zip(codes, projects, strict=True)
            ]

    def add_history(self, count: int, projects: int) -> None:
        with database.opened(self.settings) as opened, opened.reading() as connection:
            connection.execute(
                text(_HISTORY), {"count": count, "projects": projects, "now": int(time.time())}
            )
            for upkeep in ("VACUUM ANALYZE", "CHECKPOINT"):  # As PostgreSQL would have done over the weeks.
                connection.execute(text(upkeep))


@contextmanager
def served(home: Path, address: str, workers: int) -> Iterator[ServedHub]:
    hub = ServedHub(home, address, workers)
    try:
        hub.start()
        yield hub
    finally:
        hub.process.terminate()
        hub.process.wait()


def processor_seconds(root: int) -> float:
    """Return the time that a process and its children have run, as Linux counts it."""
    ticks = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = path.read_text().rpartition(")")[2].split()
            if root in (int(path.parent.name), int(fields[1])):
                ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")
