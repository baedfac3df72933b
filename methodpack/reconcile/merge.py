"""Three-way merge of a user's edit with a new version."""

import difflib
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from methodpack.runtime.git import run_git


def lf(data: bytes) -> bytes:
    return data if b"\0" in data else data.replace(b"\r\n", b"\n")


def same(one: bytes, other: bytes) -> bool:
    """A checkout that converts line endings has edited nothing."""
    return one == other or lf(one) == lf(other)


def with_endings_of(mine: bytes, base: bytes, data: bytes) -> bytes:
    """`data` in CRLF, if the user's copy was converted to that."""
    converted = b"\r\n" in mine and b"\r\n" not in base and b"\0" not in data
    return lf(data).replace(b"\n", b"\r\n") if converted else data


def merge(base: bytes, mine: bytes, new: bytes, env: Mapping[str, str]) -> bytes | None:
    """None on a conflict, for binary files, and without git."""
    if b"\r\n" in mine and b"\r\n" in base and b"\r\n" in new:
        sides = {"mine": mine, "base": base, "new": new}
    else:
        sides = {"mine": lf(mine), "base": lf(base), "new": lf(new)}
    with tempfile.TemporaryDirectory(prefix="methodpack-") as folder:
        for name, data in sides.items():
            Path(folder, name).write_bytes(data)
        done = run_git(["merge-file", "--stdout", *sides], folder, env)
    return with_endings_of(mine, sides["base"], done.stdout) if done and done.returncode == 0 else None


def builds_on_new(base: bytes, mine: bytes, new: bytes) -> bool:
    """Whether `mine` is nearer to the new version than to the old, as after pulling a teammate's upgrade."""
    old_lines, my_lines, new_lines = (set(data.splitlines()) for data in (base, mine, new))
    return len(my_lines ^ new_lines) < len(my_lines ^ old_lines)


def has_the_change(base: bytes, mine: bytes, new: bytes) -> bool:
    """Whether the new version only adds lines that the user had added already, if in another place."""
    old_lines, my_lines, new_lines = (set(data.splitlines()) for data in (base, mine, new))
    return old_lines < new_lines and new_lines - old_lines <= my_lines


def additions(mine: str, bases: Iterable[str]) -> str | None:
    """The lines that the user added to one of `bases`, if adding is all that they did."""
    lines = mine.splitlines(keepends=True)
    for base in sorted(bases, key=len, reverse=True):
        old = base.splitlines(keepends=True)
        edits = difflib.SequenceMatcher(None, old, lines, autojunk=False).get_opcodes()
        if all(kind in ("equal", "insert") for kind, *_ in edits):
            return "".join("".join(lines[start:end]) for kind, _, _, start, end in edits if kind == "insert")
    return None
