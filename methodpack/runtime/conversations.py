"""Telling conversations apart, and the bounded folders in which hooks keep a few files for each."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

MAX_FOLDERS = 1000
SHELLS = ("sh", "dash", "bash", "zsh", "fish", "pwsh")


def folder_name(session: str) -> str:
    return "".join(
        each if each.isascii() and (each.isalnum() or each == "-") else "_" for each in session[:200]
    )


def store(path: str, data: bytes) -> None:
    """Replace a file in a private folder. A new folder crowds out the oldest of its neighbours."""
    if not os.path.isdir(own := os.path.dirname(path)):
        _trim(os.path.dirname(own))
        os.makedirs(own, mode=0o700, exist_ok=True)
    with open(fresh := f"{path}.{os.getpid()}.new", "wb") as file:
        file.write(data)
    os.replace(fresh, path)


def _trim(top: str) -> None:
    if len(names := os.listdir(top)) >= MAX_FOLDERS:
        import shutil  # Slow to load, and rarely needed.
        from contextlib import suppress

        with suppress(FileNotFoundError):  # Another hook is at it too.
            for each in sorted((f"{top}/{name}" for name in names), key=os.path.getmtime)[: len(names) // 10]:
                shutil.rmtree(each, ignore_errors=True)


def host_process() -> int:
    """Return the id of the nearest process above this one that is no shell, or 0."""
    return next((pid for pid, name in processes_above() if name not in SHELLS), 0)


def processes_above() -> Iterator[tuple[int, str]]:
    """Yield the id and name of each process above this one, on a system that shows them as files."""
    pid = os.getppid()
    while pid > 1:
        try:
            with open(f"/proc/{pid}/stat", "rb") as file:
                name, _, rest = file.read().partition(b"(")[2].rpartition(b") ")
        except OSError:
            return
        yield pid, os.fsdecode(name)
        pid = int(rest.split()[1])
