"""What an edit changes for other files: exported symbols, or a contract as a whole."""

import difflib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from methodpack import impact
from methodpack.runtime.redaction import excerpt
from methodpack.team import globs, identity, marks
from methodpack.team.facts import InterfaceChange
from methodpack.team.settings import CONTRACTS, TeamSettings

MAX_DIFF = 1500
MAX_DIFFED_LINES = 5000  # `difflib` is quadratic.
MAX_SYMBOLS = 50
_COMMENTS = ("//", "# ", "/*", "* ", "*/", "-- ")


class Difference(NamedTuple):
    symbols: Sequence[Mapping[str, str]]
    diff: str
    revision: str


def between(
    settings: TeamSettings, path: str, before: bytes | None, after: bytes | None
) -> Difference | None:
    """Return None if the two versions offer the same."""
    is_contract = settings.is_contract(path)
    found = impact.changes(path, before, after) if is_contract or settings.export_scan else []
    if not found and not (is_contract and _substance(before) != _substance(after)):
        return None
    found.sort(key=lambda each: each.kind == "added")  # What can break others must not be what is cut.
    symbols = [{key: value for key, value in each._asdict().items() if key != "path"} for each in found]
    # Only the usual contracts have a diff, or a repository could have all its source shared.
    has_diff = is_contract and settings.send_diffs and globs.covers(CONTRACTS, path)
    diff = _diff(before, after) if has_diff else ""
    return Difference(symbols[:MAX_SYMBOLS], diff, identity.digest(symbols or _substance(after)))


def as_changes(path: str, symbols: Sequence[Mapping[str, str]]) -> list[impact.ExportChange]:
    whole = impact.ExportChange(path, "", "changed", "", "")
    return [
        impact.ExportChange._make((path, *(each[key] for key in whole._fields[1:]))) for each in symbols
    ] or [whole]


def dependents(root: str, state: str, wanted: Sequence[Sequence[impact.ExportChange]]) -> list[list[str]]:
    """Return the files that use each list of changes."""
    users = impact.dependents(root, [each for group in wanted for each in group], f"{state}/team/index")
    return [
        [path for path, used in users.items() if not group.isdisjoint(used)] for group in map(set, wanted)
    ]


def words_of(change: InterfaceChange, content: bytes | None) -> set[bytes]:
    """Return pieces of text, one of which stands in a file that uses the change by its own names."""
    symbols = [each["symbol"] for each in change.symbols]
    if not symbols or any(each.startswith("*") for each in symbols):
        symbols += [each.symbol for each in impact.changes(change.path, None, content)]
    folder, _, name = change.path.rpartition("/")
    stem = name.partition(".")[0]
    module = folder.rpartition("/")[2] if stem in ("index", "__init__") else stem
    return {word.encode(errors="replace") for each in (*symbols, module) for word in each.split(".")}


def is_in(change: InterfaceChange, base: bytes | None, content: bytes | None) -> bool:
    """Tell whether a file holds the change, be it among others, rebased or squashed."""
    if marks.of_content(content) == change.mark:
        return True
    if not change.symbols or (change.base and base is None):
        return False
    return set(as_changes(change.path, change.symbols)) <= set(impact.changes(change.path, base, content))


def has_lines(before: bytes | None, after: bytes | None, content: bytes | None) -> bool:
    """Tell whether a file has gained every line that an edit added, and lost every one that it removed."""
    old, new, here = (
        Counter(filter(None, map(str.strip, _lines(each)))) for each in (before, after, content)
    )
    return old != new and new - old <= here - old and old - new <= old - here


def is_undone(change: InterfaceChange, base: bytes | None, content: bytes | None) -> bool:
    if not change.symbols:
        return _substance(base) == _substance(content)
    left = {each.symbol for each in impact.changes(change.path, base, content)}
    return left.isdisjoint(each["symbol"] for each in change.symbols)


def _lines(data: bytes | None) -> list[str]:
    return (data or b"").decode("utf-8-sig", "replace").splitlines()


def _substance(data: bytes | None) -> str:
    """Return a file without its layout and its lines of comment."""
    lines = (line.strip() for line in _lines(data))
    return "".join("".join(line.split()) for line in lines if not line.startswith(_COMMENTS))


def _diff(before: bytes | None, after: bytes | None) -> str:
    old, new = _lines(before), _lines(after)
    if b"\0" in (before or b"") + (after or b""):
        return ""
    if max(len(old), len(new)) > MAX_DIFFED_LINES:
        gone, come = set(old) - set(new), set(new) - set(old)
        lines = [*(f"-{each}" for each in old if each in gone), *(f"+{each}" for each in new if each in come)]
    else:
        lines = list(difflib.unified_diff(old, new, n=1, lineterm=""))[2:]
    return excerpt("\n".join(lines), MAX_DIFF)
