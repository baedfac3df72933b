"""The screen on which the user reads a pack's code before allowing it."""

import difflib
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from posixpath import dirname

from methodpack.cli.brief_diff import Shown
from methodpack.cli.changes import COLOURS
from methodpack.cli.output import count, printable, say, verbatim
from methodpack.runtime.pack_code import MANIFEST
from methodpack.runtime.places import Places
from methodpack.storage.allowed_code import Code, last_allowed

MAX_LINES = 200  # For each file. A dry run shows all.
# Of a plugin's files that no command names. The rest are listed, since a plugin can have thousands of lines.
MAX_OTHER_LINES = 300
_MORE = "--dry-run shows all, with --verbose in an upgrade"


def show(
    places: Places, code: Sequence[Code], *, whole: bool, err: bool = False, shown: Shown | None = None
) -> None:
    """`shown` are the diffs of a brief dry run above. That allows nothing, so it names further new files."""
    say("Your agents would run this code by themselves, with your permissions.", "yellow", err=err)
    for each in {each.name: each for each in code}.values():
        before = last_allowed(places, each)
        title = f"{each.pack}, in {_where(each)}" if each.skill else each.pack
        say(f"\n{printable(title)} ({'changed since you allowed it' if before else 'new'})", "cyan", err=err)
        _say_what_runs(each, err)
        room, listed = 0 if before and shown is not None else MAX_OTHER_LINES, []
        for path, heading, lines in _files(each, before, shown or ()):
            if each.root and path and path not in each.named and not whole:
                room -= min(len(lines), MAX_LINES)
                if room <= 0:
                    listed.append(f"{heading} {count(len(lines), 'line')}" if lines else heading)
                    continue
            _say_file(heading, lines, whole, is_diff=bool(before), err=err)
        if listed:
            say(f"\n  It could run these files too; {_MORE}:", "yellow", err=err)
            verbatim("\n".join(printable(f"    {line}") for line in listed), err=err)
    say(err=err)


def _say_file(heading: str, lines: Sequence[str], whole: bool, is_diff: bool, err: bool) -> None:
    verbatim(printable(f"\n  {heading}", keep="\n"), "cyan", err=err)
    for line in lines[: None if whole else MAX_LINES]:
        verbatim(printable(f"    {line}", keep="\t"), COLOURS.get(line[:1]) if is_diff else None, err=err)
    if not whole and len(lines) > MAX_LINES:
        say(f"    ({count(len(lines) - MAX_LINES, 'more line')}; {_MORE})", "yellow", err=err)


def confirm_granted(code: Sequence[Code]) -> None:
    """Say what --allow-hooks has just allowed."""
    for each in {each.name: each for each in code}.values():
        say(printable(f"Allowed the code of {each.pack}{f' in {_where(each)}' * bool(each.skill)}:"))
        _say_what_runs(each, err=False)


def _where(code: Code) -> str:
    kinds, _, name = code.skill.rpartition("/")
    return f"the {kinds[:-1] or 'skill'} {name}"


def _say_what_runs(code: Code, err: bool) -> None:
    for when, command in code.runs:
        text = f"  {when[:1].upper()}{when[1:]}: " + command.replace("\n", "\n      ")
        verbatim(printable(text, keep="\n\t"), err=err)


def _files(
    code: Code, before: dict[str, bytes], shown: Collection[tuple[bytes, bytes]]
) -> Iterator[tuple[str, str, list[str]]]:
    """Yield each file with a heading and the lines to read: all of a new one, and the diff of another."""
    unchanged = 0
    for path in sorted({*code.files, *before} - {MANIFEST}, key=partial(_rank, code)):
        old, new = before.get(path), code.files[path].data if path in code.files else None
        if old == new:
            unchanged += 1
        elif new is None:
            yield path, f"{path} is gone", []
        elif b"\0" in new:
            yield path, f"{path} is a binary file of {count(len(new), 'byte')}, which cannot be shown", []
        elif (old, new) in shown:
            yield path, f"{path} has changed, as shown above", []
        elif old is None:
            yield (
                path,
                f"{path}{' is new' * bool(before)}:",
                [f"{'+' * bool(before)}{each}" for each in lines_of(new)],
            )
        else:
            yield (
                path,
                f"{path} has changed:",
                list(difflib.unified_diff(lines_of(old), lines_of(new), lineterm=""))[2:],
            )
    if unchanged:
        yield "", f"{count(unchanged, 'file')} as you allowed before", []


def _rank(code: Code, path: str) -> tuple[bool, bool, str]:
    """Put first the files that commands name, and then those beside them."""
    is_beside = any(dirname(path) == dirname(each) for each in code.named)
    return path not in code.named, not is_beside, path


def lines_of(data: bytes) -> list[str]:
    # Only at line feeds, as a shell splits them, so that any other control character shows.
    return data.decode(errors="replace").replace("\r\n", "\n").removesuffix("\n").split("\n")
