"""Taking the allowed keys out of a settings file, and writing them with the faults that the file had."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import tomlkit

from methodpack.formats import jsonc, toml, yaml
from methodpack.formats.address import Route, strings_in
from methodpack.runtime.files import BOM

UNPARSEABLE = b"{ [ this file cannot be parsed\n"  # In any of the formats.
_OUTSIDE = re.compile(r"^\w+://|\{file:")


def parse(text: str, format: str) -> Any:
    if format == "toml":
        return toml.parse(text)
    return yaml.parse(text) if format == "yaml" else jsonc.parse(text)


def select(document: Any, keys: Sequence[str], route: Route = ()) -> Iterator[tuple[Route, Any]]:
    """Yield each value at `keys`, of which `*` stands for any one."""
    if not keys:
        yield route, document
    elif isinstance(document, dict):
        for key, value in document.items():
            if keys[0] in ("*", key):
                yield from select(value, keys[1:], (*route, key))


def put(document: Any, route: Route, value: Any) -> Any:
    if not route:
        return value
    table = document if isinstance(document, dict) else {}
    return {**table, route[0]: put(table.get(route[0]), route[1:], value)}


def strings(value: Any) -> set[str]:
    return set(strings_in(value))


def relocate(value: Any, root: str) -> Any:
    """Point absolute paths into the stand-in, and leave out of a list what a host would fetch or read in."""
    if isinstance(value, dict):
        return {relocate(key, root): relocate(item, root) for key, item in value.items()}
    if isinstance(value, list):
        return [
            relocate(item, root) for item in value if not (isinstance(item, str) and _OUTSIDE.search(item))
        ]
    return root + value if isinstance(value, str) and value.startswith("/") and "\n" not in value else value


def render(document: Any, format: str, original: str) -> bytes:
    """Return the file with any BOM, comment or trailing comma of `original`, for which hosts drop it."""
    if format == "toml":
        text = tomlkit.dumps(document)
    elif format == "yaml":
        text = "# No value.\n" if document is None else json.dumps(document, ensure_ascii=False, default=str)
    else:
        text = _json(document, original) if original.removeprefix(BOM).strip() else ""
    return (BOM * original.startswith(BOM) + text).encode(errors="replace")


def _json(document: Any, original: str) -> str:
    faults = jsonc.liberties(original)
    if "a trailing comma" in faults:
        # A comma needs something to trail.
        filled = document or ({"$schema": ""} if isinstance(document, dict) else [{}])
        text = json.dumps(filled)
        text = f"{text[:-1]},{text[-1]}"
    else:
        text = json.dumps(document)
    return "// A comment.\n" * ("a comment" in faults) + text + "\n"
