"""Finding the rule that decides, in settings whose keys are patterns and in which the last match wins."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from msgspec import Struct

from methodpack.errors import Refusal
from methodpack.formats import jsonc
from methodpack.formats.memo import remembered
from methodpack.storage import Disk

_parsed = remembered(jsonc.parse)  # Every switched skill asks about the same files.


class RankedRule(Struct, frozen=True):
    path: str
    keys: tuple[str, ...]
    value: object


def deciding(disk: Disk, paths: Sequence[str], keys: Sequence[str]) -> RankedRule | None:
    """Return the rule for these keys. A key that a later file sets again keeps its earlier rank."""
    merged: Any = None
    for path in paths:
        with suppress(Refusal):  # The doctor reports a file that does not parse.
            if isinstance(document := _parsed(disk.text(path) or "{}"), dict) and keys[0] in document:
                merged = _merged(merged, document[keys[0]], path, (keys[0],))
    return next(reversed(list(_matches(merged, keys[1:]))), None)


def _merged(old: Any, new: object, path: str, keys: tuple[str, ...]) -> Any:
    if not isinstance(new, dict):
        return RankedRule(path, keys, new)
    old = old if isinstance(old, dict) else {}
    return old | {key: _merged(old.get(key), value, path, (*keys, key)) for key, value in new.items()}


def _matches(rules: Any, keys: Sequence[str]) -> Iterator[RankedRule]:
    if isinstance(rules, RankedRule):
        yield rules
    elif rules and keys:
        for pattern in (each for each in rules if fnmatchcase(keys[0], each)):
            yield from _matches(rules[pattern], keys[1:])
