"""Where one thing of ours sits in a JSON, TOML or YAML document."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from methodpack.errors import Refusal

# The keys and list indexes that lead from the top of a document to one value.
Route = tuple[str | int, ...]
HANDLERS = "hooks"

_KINDS = {dict: "a table of keys", list: "a list", str: "text", bool: "true or false", type(None): "null"}


class Address(Struct, frozen=True, omit_defaults=True):
    """The value at `keys` or, with `tag`, the item of the list there that holds the tag.

    With `group` too, the list holds groups such as `{**group, "hooks": [handler]}`, and the
    address is that of the handler, in whichever group it sits.
    """

    keys: tuple[str, ...] = ()
    tag: str = ""
    group: dict[str, Any] | None = None


def find(document: Any, address: Address) -> list[Any]:
    return [value_at(document, route) for route in routes(document, address)]


def routes(document: Any, address: Address) -> list[Route]:
    # An empty text does not say whether it stands for a table or a list.
    if document in (None, {}):
        return []
    reached = reach(document, address.keys)
    found = value_at(document, reached)
    if reached != address.keys:
        _require(found, dict, reached)
        return []
    if not address.tag:
        return [reached]
    _require(found, list, reached)
    if address.group is None:
        return [(*reached, index) for index in _tagged(found, address.tag)]
    return [
        (*reached, position, HANDLERS, index)
        for position, group in enumerate(found)
        if isinstance(group, dict) and isinstance(group.get(HANDLERS), list)
        for index in _tagged(group[HANDLERS], address.tag)
    ]


def reach(document: Any, keys: tuple[str, ...]) -> tuple[str, ...]:
    """As many of `keys` as exist."""
    for depth, key in enumerate(keys):
        if not isinstance(document, dict) or key not in document:
            return keys[:depth]
        document = document[key]
    return keys


def value_at(document: Any, route: Route) -> Any:
    for step in route:
        document = document[step]
    return document


def _require(value: Any, kind: type, keys: tuple[str, ...]) -> None:
    if not isinstance(value, kind):
        where = f"'{'.'.join(keys)}'" if keys else "the top level"
        cause = f"{where} must be {_KINDS[kind]}, not {_KINDS.get(type(value), 'a single value')}"
        raise Refusal(cause, "Mend or remove it, and run again.")


def _tagged(items: list[Any], tag: str) -> list[int]:
    mention = re.compile(re.escape(tag) + r"(?![A-Za-z0-9_-])")
    return [
        index
        for index, item in enumerate(items)
        if (item == tag if isinstance(item, str) else _mentions(item, mention))
    ]


def _mentions(item: Any, mention: re.Pattern[str]) -> bool:
    pending = [item]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            pending += value.values()
        elif isinstance(value, list):
            pending += value
        elif isinstance(value, str) and mention.search(value):
            return True
    return False


def strings_in(value: object, with_keys: bool = False) -> Iterator[str]:
    """Every string in plain data, at any depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings_in(list(value.items() if with_keys else value.values()), with_keys)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from strings_in(item, with_keys)
