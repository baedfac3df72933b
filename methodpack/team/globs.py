"""Matching paths against globs with `*`, `**`, `?` and `{a,b}`.

Square brackets are plain text, since routes are named so. A glob that matches a folder covers all inside it.
`fnmatch` would load `re`, lets `*` cross folders, and has no braces.
"""

from __future__ import annotations

from collections.abc import Iterable

MAX_ALTERNATIVES = 64


def covers(globs: Iterable[str], path: str) -> bool:
    names = path.split("/")
    return any(_covers(each.split("/"), names) for glob in globs for each in _alternatives(glob))


def overlap(some: Iterable[str], others: Iterable[str]) -> bool:
    """Tell whether a glob of one list takes in one of the other, read as a path."""
    return any(covers([one], other) or covers([other], one) for one in some for other in others)


def stem(glob: str) -> str:
    """Return the names before the first that is a pattern."""
    names = glob.split("/")
    plain = [{"*", "?", "{"}.isdisjoint(name) for name in names]
    return "/".join(names[: [*plain, False].index(False)])


def _alternatives(glob: str) -> list[str]:
    found = [""]
    while "}" in (parts := glob.partition("{"))[2]:
        choices, _, glob = parts[2].partition("}")
        found = [start + parts[0] + each for start in found for each in choices.split(",")][:MAX_ALTERNATIVES]
    return [start + glob for start in found]


def _covers(parts: list[str], names: list[str]) -> bool:
    reached = {0}  # The numbers of names that the parts so far can stand for.
    for part in (each for each in parts if each not in ("", ".")):
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        elif not (reached := {at + 1 for at in reached if at < len(names) and _matches(part, names[at])}):
            return False
    return True


def _matches(part: str, name: str) -> bool:
    if "*" not in part and "?" not in part:
        return part == name
    reached = {0}
    for sign in part:
        if sign == "*":
            reached = set(range(min(reached), len(name) + 1))
        elif not (reached := {at + 1 for at in reached if at < len(name) and sign in ("?", name[at])}):
            return False
    return len(name) in reached
