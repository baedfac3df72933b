"""What to insert, replace or remove for an address, and the proof that nothing else changed.

The formats only say how: each one implements `Document`.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import Any, Protocol

from methodpack.errors import Refusal
from methodpack.formats.address import HANDLERS, Address, Route, find, reach, routes, value_at
from methodpack.formats.lines import split_bom


class Document(Protocol):
    """A parsed text without a BOM. Each edit returns a new text."""

    text: str
    data: Any

    def line(self, route: Route) -> int:
        """Where the value is. Refuses a route that a duplicate key makes ambiguous."""

    def insert(self, parent: Route, key: str | None, value: Any) -> str:
        """Add a key to the table at `parent` or, without `key`, an item to the end of the list there."""

    def replace(self, route: Route, value: Any) -> str: ...

    def remove(self, doomed: list[Route]) -> str: ...


Reader = Callable[[str], Document]


def put(read: Reader, text: str, address: Address, value: Any) -> str:
    bom, text = split_bom(text)
    document = read(text)
    matches, line = _matches(document, address)
    if not matches:
        parent, key, nested = _placement(document.data, address, value, line)
        edited = document.insert(parent, key, nested)
        expected = _with(document.data, (*parent, key), nested)
        document = _proven(read, edited, expected, address, line)
    if len(matches) > 1:
        doomed = _with_emptied_groups(document.data, matches[1:], address)
        document = _proven(read, document.remove(doomed), _without(document.data, doomed), address, line)
    if matches and not same(value_at(document.data, matches[0]), value):
        edited = document.replace(matches[0], value)
        document = _proven(read, edited, _with(document.data, matches[0], value), address, line)
    if not same(find(document.data, address), [value]):
        cause = f"the value for {_describe(address)} could not be found again once written"
        raise Refusal(cause, "Mend the profile or pack that it comes from.", line=line)
    return bom + document.text


def drop(read: Reader, text: str, address: Address, before: Any) -> str:
    bom, text = split_bom(text)
    document = read(text)
    matches, line = _matches(document, address)
    if not matches:
        return bom + text
    doomed = _with_emptied_groups(document.data, matches, address)
    existed = len(reach(before, address.keys))
    for depth in range(len(address.keys), existed, -1):
        container = address.keys[:depth]
        children = [route for route in doomed if route[:-1] == container]
        if children and len(children) == len(value_at(document.data, container)):
            doomed = [container]
    return bom + _proven(read, document.remove(doomed), _without(document.data, doomed), address, line).text


def same(one: Any, other: Any) -> bool:
    """Equality in which true is not 1 and NaN is itself."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    if isinstance(one, bool) != isinstance(other, bool):
        return False
    return bool(one == other or (one != one and other != other))


def by_parent(doomed: Iterable[Route]) -> dict[Route, set[str | int]]:
    children: dict[Route, set[str | int]] = defaultdict(set)
    for route in doomed:
        children[route[:-1]].add(route[-1])
    return children


def _matches(document: Document, address: Address) -> tuple[list[Route], int]:
    if not address.keys and not address.tag:
        raise Refusal("an address needs keys or a tag", "Mend the profile that it comes from.")
    line = document.line(reach(document.data, address.keys))
    try:
        return routes(document.data, address), line
    except Refusal as refusal:
        raise Refusal(refusal.cause, refusal.hint, line=line) from None


def _placement(data: Any, address: Address, value: Any, line: int) -> tuple[Route, str | None, Any]:
    """The deepest container that exists, the new key in it, and `value` inside the missing ones."""
    if address.tag and address.group is not None:
        value = {**address.group, HANDLERS: [value]}
    parent = reach(data, address.keys)
    missing = address.keys[len(parent) :]
    if not missing:
        if data == {}:
            raise Refusal("the top level must be a list, not a table of keys", "Mend it.", line=line)
        return parent, None, value
    if address.tag:
        value = [value]
    for key in reversed(missing[1:]):
        value = {key: value}
    return parent, missing[0], value


def _with_emptied_groups(data: Any, matches: list[Route], address: Address) -> list[Route]:
    if not address.tag or address.group is None:
        return matches
    doomed: list[Route] = []
    for handlers, indexes in by_parent(matches).items():
        if len(indexes) == len(value_at(data, handlers)):
            doomed.append(handlers[:-1])
        else:
            doomed += [(*handlers, index) for index in indexes]
    return doomed


def _with(data: Any, route: tuple[str | int | None, ...], value: Any) -> Any:
    """A copy with `value` at `route`, where None stands for a list's end. YAML aliases forbid mutating."""
    if not route:
        return value
    step, rest = route[0], route[1:]
    if step is None:
        return [*(data or []), value]
    copy = (data or {}).copy()
    copy[step] = _with(copy[step], rest, value) if rest else value
    return copy


def _without(data: Any, doomed: Collection[Route]) -> Any:
    below: dict[str | int, list[Route]] = defaultdict(list)
    for route in doomed:
        below[route[0]].append(route[1:])
    kept = {
        step: _without(child, below[step]) if step in below else child
        for step, child in (data.items() if isinstance(data, dict) else enumerate(data))
        if () not in below.get(step, ())
    }
    return kept if isinstance(data, dict) else list(kept.values())


def _pruned(data: Any, keys: tuple[str, ...]) -> Any:
    """Without the empty containers along `keys`, which TOML and YAML may have no way to write."""
    if keys and isinstance(data, dict) and keys[0] in data:
        data = {**data, keys[0]: _pruned(data[keys[0]], keys[1:])}
        if data[keys[0]] is None:
            del data[keys[0]]
    return None if data in ({}, []) else data


def _proven(read: Reader, text: str, expected: Any, address: Address, line: int) -> Document:
    refusal = Refusal(
        f"cannot edit {_describe(address)} without changing something else",
        "Write that part in a plainer way, or make the change by hand.",
        line=line,
    )
    try:
        document = read(text)
    except Refusal as error:
        raise refusal from error
    actual, expected = _pruned(document.data, address.keys), _pruned(expected, address.keys)
    # The built-in comparison is far quicker on a large file, and only NaN needs the other.
    if actual != expected and not same(actual, expected):
        raise refusal
    return document


def _describe(address: Address) -> str:
    return f"'{'.'.join(address.keys) or address.tag}'"
