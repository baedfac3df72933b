"""Our part of a shared file, and one way to read, put and drop it whatever the file's format."""

import importlib
from types import ModuleType
from typing import Any

from msgspec import Struct

from methodpack.formats import blocks
from methodpack.formats.address import Address, find
from methodpack.formats.memo import remembered
from methodpack.runtime.files import BOM

TEXT_FORMATS = ("block", "toml-block", "ignore")


class Part(Struct, frozen=True, omit_defaults=True):
    """A block, or an entry in JSON, TOML or YAML. Receipts store these."""

    pack: str  # Empty for what serves the whole scope.
    path: str
    format: str
    address: Address
    value: Any
    previous: Any = None  # The user's value that ours stands in for.


def read(text: str, part: Part) -> list[Any]:
    """Return every value at the part's address. There are several when an entry has piled up."""
    if part.format not in TEXT_FORMATS:
        return find(document(text, part), part.address)
    body = blocks.read(_string(text, part) if part.format == "toml-block" else text, markers_of(part))
    return [] if body is None else [body]


def document(text: str, part: Part) -> Any:
    """Return all the data of the file that holds an entry. It must not be changed."""
    return _parsed(text, _editor(part))


def check(text: str, part: Part) -> None:
    """Refuse a file that we could edit but that its host would drop."""
    if part.format == "json":
        _parsed(text, _editor(part), True)


def put(text: str, part: Part, value: Any, older: blocks.Markers | None = None) -> str:
    """Write the part. A block takes the place of another installer's, which has the `older` markers."""
    if part.format == "toml-block":
        value = blocks.put(_string(text, part), markers_of(part), value)
        return str(_editor(part).put(text, Address(part.address.keys), value))
    if part.format in TEXT_FORMATS:
        return blocks.put(text, markers_of(part), value, replacing=older)
    return str(_editor(part).put(text, part.address, value))


def drop(text: str, part: Part, original: str, older: blocks.Markers | None = None) -> str:
    """Remove the part. The file's `original` text tells the user's empty containers from ours."""
    if part.format == "toml-block":
        rest, key = blocks.drop(_string(text, part), markers_of(part)), Address(part.address.keys)
        return str(_editor(part).put(text, key, rest) if rest else _editor(part).drop(text, key))
    if part.format in TEXT_FORMATS:
        if part.previous is not None and older:
            return blocks.put(text, older, part.previous, replacing=markers_of(part))
        return blocks.drop(text, markers_of(part))
    if part.previous is not None:
        return put(text, part, part.previous)
    return str(_editor(part).drop(text, part.address, _editor(part).parse(original)))


def is_empty(text: str) -> bool:
    return "".join(text.removeprefix(BOM).split()) in ("", "{}", "[]")


def markers_of(part: Part) -> blocks.Markers:
    name = part.address.tag
    if part.format == "ignore":
        return blocks.Markers(f"# methodpack:{name}:begin", f"# methodpack:{name}:end")
    return blocks.markers(name)


def _string(text: str, part: Part) -> str:
    return "".join(map(str, find(document(text, part), Address(part.address.keys))))


@remembered
def _parsed(text: str, editor: ModuleType, *options: object) -> Any:
    return editor.parse(text, *options)


def _editor(part: Part) -> ModuleType:
    # By name, so that a run pays only for the formats that its hosts use.
    name = {"json": "jsonc", "toml-block": "toml"}.get(part.format, part.format)
    return importlib.import_module(f"methodpack.formats.{name}")
