"""Three-way merge of a user's edit with a new version."""

import difflib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from methodpack.formats.endings import lf, with_endings_of
from methodpack.formats.patterns import regex
from methodpack.runtime.git import run_git

_SWITCH = regex(rb"\s*[\w-]+:( true| false)?")


def merge(base: bytes, mine: bytes, new: bytes, env: Mapping[str, str]) -> bytes | None:
    """Return the merged text, or None on a conflict, for binary files, and where there is no git."""
    sides = [mine, base, new]
    if not all(b"\r\n" in each for each in sides):
        sides = list(map(lf, sides))
    status, merged = merge_file(sides, env)
    return with_endings_of(mine, sides[1], merged) if status == 0 else None


def merge_file(
    sides: Sequence[bytes], env: Mapping[str, str], options: Sequence[str] = ()
) -> tuple[int, bytes]:
    """Return the status and output of `git merge-file` for ours, the base and theirs. No git counts as -1."""
    import tempfile  # Slow to load, and most runs merge nothing.

    names = ("ours", "base", "theirs")
    with tempfile.TemporaryDirectory(prefix="methodpack-") as folder:
        for name, data in zip(names, sides, strict=True):
            Path(folder, name).write_bytes(data)
        done = run_git(["merge-file", "--stdout", *options, *names], folder, env)
    return (done.returncode, done.stdout) if done else (-1, b"")


def builds_on_new(base: bytes, mine: bytes, new: bytes) -> bool:
    """Tell whether `mine` is nearer to the new version than to the old, as after pulling an upgrade."""
    old_lines, my_lines, new_lines = (set(data.splitlines()) for data in (base, mine, new))
    return len(my_lines ^ new_lines) < len(my_lines ^ old_lines)


def has_the_change(base: bytes, mine: bytes, new: bytes) -> bool:
    """Tell whether the new version only adds lines that the user had added already, if elsewhere."""
    old_text, my_text, new_text = (lf(data).decode(errors="replace") for data in (base, mine, new))
    added = Counter((additions(new_text, [old_text]) or "").splitlines())
    return bool(added) and added <= Counter(my_text.splitlines()) - Counter(old_text.splitlines())


def without_switches(plain: bytes, written: bytes, mine: bytes) -> bytes:
    """Return the user's copy less the YAML switches that we added to `plain` to hide the skill."""
    old, ours, lines = (data.splitlines(keepends=True) for data in (plain, written, mine))
    for kind, start, end, first, last in difflib.SequenceMatcher(None, old, ours, False).get_opcodes():
        added = [line.rstrip() for line in ours[first:last]]
        if kind != "equal" and added and all(map(_SWITCH.fullmatch, added)):
            found = (
                at for at in range(len(lines)) if [one.rstrip() for one in lines[at:][: len(added)]] == added
            )
            if (at := next(found, None)) is not None:
                lines[at : at + len(added)] = old[start:end]
    return b"".join(lines)


def additions(mine: str, bases: Iterable[str]) -> str | None:
    """Return the lines that the user added to one of `bases`, if adding is all that they did."""
    lines = mine.splitlines(keepends=True)
    for base in sorted(bases, key=len, reverse=True):
        old = base.splitlines(keepends=True)
        edits = difflib.SequenceMatcher(None, old, lines, autojunk=False).get_opcodes()
        if all(kind in ("equal", "insert") for kind, *_ in edits):
            return "".join("".join(lines[start:end]) for kind, _, _, start, end in edits if kind == "insert")
    return None
