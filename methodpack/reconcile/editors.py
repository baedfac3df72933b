"""One way to read, put and drop a part, whatever the format of its file."""

import importlib
from types import ModuleType
from typing import Any

from methodpack.formats import blocks
from methodpack.formats.address import Address, find
from methodpack.reconcile.receipt import Part
from methodpack.reconcile.takeover import old_markers
from methodpack.runtime.files import BOM

TEXT_FORMATS = ("block", "toml-block", "ignore")


def read(text: str, part: Part) -> list[Any]:
    """Every value at the part's address: more than one when an entry has piled up."""
    if part.format not in TEXT_FORMATS:
        return find(_editor(part).parse(text), part.address)
    body = blocks.read(_string(text, part) if part.format == "toml-block" else text, _markers(part))
    return [] if body is None else [body]


def read_predecessor(text: str, part: Part) -> str | None:
    """The block of another installer that this one would replace."""
    old = old_markers(part.pack) if part.format == "block" and not read(text, part) else None
    return blocks.read(text, old) if old else None


def check(text: str, part: Part) -> None:
    """Refuse a file that we could edit but that its host would drop."""
    if part.format == "json":
        _editor(part).parse(text, strict=True)


def put(text: str, part: Part, value: Any) -> str:
    if part.format == "toml-block":
        value = blocks.put(_string(text, part), _markers(part), value)
        return str(_editor(part).put(text, Address(part.address.keys), value))
    if part.format in TEXT_FORMATS:
        return blocks.put(text, _markers(part), value, replacing=old_markers(part.pack))
    return str(_editor(part).put(text, part.address, value))


def drop(text: str, part: Part, original: str) -> str:
    """`original` tells the user's empty containers from ours."""
    if part.format == "toml-block":
        rest, key = blocks.drop(_string(text, part), _markers(part)), Address(part.address.keys)
        return str(_editor(part).put(text, key, rest) if rest else _editor(part).drop(text, key))
    if part.format in TEXT_FORMATS:
        if part.previous is not None and (old := old_markers(part.pack)):
            return blocks.put(text, old, part.previous, replacing=_markers(part))
        return blocks.drop(text, _markers(part))
    if part.previous is not None:
        return put(text, part, part.previous)
    return str(_editor(part).drop(text, part.address, _editor(part).parse(original)))


def is_empty(text: str) -> bool:
    return "".join(text.removeprefix(BOM).split()) in ("", "{}", "[]")


def _markers(part: Part) -> blocks.Markers:
    name = part.address.tag
    if part.format == "ignore":
        return blocks.Markers(f"# methodpack:{name}:begin", f"# methodpack:{name}:end")
    return blocks.markers(name)


def _string(text: str, part: Part) -> str:
    return "".join(map(str, find(_editor(part).parse(text), Address(part.address.keys))))


def _editor(part: Part) -> ModuleType:
    # By name, so that a run pays only for the formats that its hosts use.
    name = {"json": "jsonc", "toml-block": "toml"}.get(part.format, part.format)
    return importlib.import_module(f"methodpack.formats.{name}")
