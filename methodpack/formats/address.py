"""Where one thing of ours sits in a JSON, TOML or YAML document."""

import json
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

    With `shorthand`, the host reads a string in place of a table as `{shorthand: string}`.
    """

    keys: tuple[str, ...] = ()
    tag: str = ""
    group: dict[str, Any] | None = None
    shorthand: str = ""


def find(document: Any, address: Address) -> list[Any]:
    """Return the values at the address, and refuse any that could not be stored and written back."""
    values = [value_at(document, route) for route in routes(document, address)]
    try:
        json.dumps(values, ensure_ascii=False, allow_nan=False, skipkeys=True, default=str).encode()
    except ValueError:
        cause = f"{describe(address)} holds half of a Unicode character or a number out of range"
        raise Refusal(cause, "Mend or remove it, and run again.") from None
    return values


def routes(document: Any, address: Address) -> list[Route]:
    # An empty text does not say whether it stands for a table or a list.
    if document in (None, {}) or stand_in(document, address):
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


def stand_in(document: Any, address: Address) -> tuple[str, ...]:
    """Return the keys of a value that stands in for a table or list that the address needs, if any.

    Such a value is either an empty one of another kind, as in `"hooks": null`, or a shorthand.
    """
    keys = reach(document, address.keys)
    value, needed = value_at(document, keys), container_at(address, keys)
    if needed is None or isinstance(value, needed):
        return ()
    is_shorthand = address.shorthand and needed is dict and isinstance(value, str)
    return keys if is_shorthand or value in (None, [], {}) else ()


def container_at(address: Address, keys: tuple[str, ...]) -> type | None:
    """Return the kind of container that the address needs at `keys`, or None if our value itself is there."""
    if keys != address.keys:
        return dict
    return list if address.tag else None


def describe(address: Address) -> str:
    return f"'{'.'.join(address.keys) or address.tag}'"


def reach(document: Any, keys: tuple[str, ...]) -> tuple[str, ...]:
    """Return as many of the leading `keys` as exist in the document."""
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
    return [
        index
        for index, item in enumerate(items)
        if (item == tag if isinstance(item, str) else _mentions(item, tag))
    ]


def _mentions(item: Any, tag: str) -> bool:
    pending = [item]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            pending += value.values()
        elif isinstance(value, list):
            pending += value
        elif isinstance(value, str) and tag in value and _ends_a_word(value, tag):
            return True
    return False


def _ends_a_word(text: str, tag: str) -> bool:
    return any(not re.match(r"[A-Za-z0-9_-]", rest) for rest in text.split(tag)[1:])


def strings_in(value: object, with_keys: bool = False) -> Iterator[str]:
    """Yield every string in plain data, at any depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings_in(list(value.items() if with_keys else value.values()), with_keys)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from strings_in(item, with_keys)
