"""Run a host once, unattended, and leave no process behind."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from methodpack.doctor.live import reaper
from methodpack.errors import Refusal


@dataclass(frozen=True)
class Outcome:
    exit_code: int | None
    """None if we ended the run; 128 plus the number of a signal that did."""
    stdout: str
    stderr: str


def launch(
    command: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    deadline: float,
    enough: Callable[[], bool] = lambda: False,
) -> Outcome:
    """Run `command` with stdin closed and exactly `env`, for at most `deadline` seconds or until `enough`."""
    program = shutil.which(command[0], path=env.get("PATH", ""))
    if program is None:
        raise Refusal(f"cannot find the program '{command[0]}'", "Install it, or add its folder to PATH.")
    job = json.dumps({"command": [program, *command[1:]], "env": dict(env)})

    # Files, not pipes: a pipe stays open for as long as any stray child holds it.
    with TemporaryFile() as stdout, TemporaryFile() as stderr:
        # Leaving this block, by Ctrl-C too, closes the reaper's stdin, which tells it to end the host.
        with subprocess.Popen(
            [sys.executable, "-I", "-S", "-X", "utf8", reaper.__file__],
            cwd=cwd,
            env={},
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        ) as process:
            assert process.stdin is not None
            process.stdin.write(job.encode() + b"\n")
            process.stdin.flush()
            end = time.monotonic() + deadline
            while (exit_code := process.poll()) is None and time.monotonic() < end and not enough():
                time.sleep(0.02)
        return Outcome(exit_code, _written_to(stdout), _written_to(stderr))


def _written_to(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")
