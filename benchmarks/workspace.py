"""A throwaway home and git repository, and timing a command in them."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

from benchmarks import stopwatch
from benchmarks.provide import NODE_BIN
from benchmarks.results import Sample

Command = Sequence[str | Path]


class Failure(Exception):
    """A program did not do its job, so its time would mean nothing."""


class Workspace:
    def __init__(self, root: Path, scratch: Path) -> None:
        self.root = root
        self.home, self.project, self.source = root / "home", root / "project", root / "method"
        self.output = ""  # Of the latest command.
        self._env = {
            "HOME": str(self.home),
            "PATH": f"{NODE_BIN}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "TMPDIR": str(scratch),  # Outlasts the workspace, so Node keeps its cache of compiled code.
            "DO_NOT_TRACK": "1",
            "DISABLE_TELEMETRY": "1",
            "APM_E2E_TESTS": "1",  # Else apm waits for its update check.
        }

    def run(self, command: Command, stdin: str = "", succeeds: bool = True) -> Sample:
        result = self.root / "stopwatch"
        timed = [sys.executable, "-I", "-S", stopwatch.__file__, result, *command]
        done = subprocess.run(
            timed, input=stdin, cwd=self.project, env=self._env, capture_output=True, text=True
        )
        self.output = done.stdout + done.stderr
        if succeeds != (done.returncode == 0):
            raise Failure(f"`{' '.join(map(str, command))}` exited {done.returncode}:\n{self.output[-3000:]}")
        seconds, kibibytes = map(float, result.read_text().split())
        return Sample(seconds, kibibytes / 1024)

    def run_all(self, commands: Sequence[Command]) -> Sample:
        """One after another, as one job."""
        before = self._files()
        os.sync()  # So that no program waits for the disk on another's account.
        samples = [self.run(command) for command in commands]
        written = {path for path, _ in before.items() ^ self._files().items()}
        return Sample(
            sum(each.seconds for each in samples), max(each.mebibytes for each in samples), len(written)
        )

    def hook(self, event: str, pack: str) -> Command:
        """As Claude Code starts it, shell included."""
        groups = json.loads((self.project / ".claude/settings.json").read_bytes())["hooks"][event]
        commands = (hook["command"] for group in groups for hook in group["hooks"])
        return ["/bin/sh", "-c", next(each for each in commands if each.endswith(f" {pack}"))]

    def payload(self, **fields: object) -> str:
        transcript = str(self.root / "transcript.jsonl")
        return json.dumps(
            {"session_id": "one", "transcript_path": transcript, "cwd": str(self.project), **fields}
        )

    def _files(self) -> dict[Path, tuple[int, int]]:
        paths = (
            Path(folder, name)
            for top in (self.home, self.project)
            for folder, _, names in os.walk(top)
            for name in names
        )
        return {path: ((status := path.lstat()).st_ino, status.st_ctime_ns) for path in paths}


@contextmanager
def workspace(scratch: Path) -> Iterator[Workspace]:
    space = Workspace(Path(mkdtemp(dir=scratch)), scratch)
    try:
        space.home.mkdir()
        space.project.mkdir()
        space.run(["/usr/bin/env", "git", "init", "--quiet"])
        yield space
    finally:
        shutil.rmtree(space.root)
