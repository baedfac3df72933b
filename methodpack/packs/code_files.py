"""The JSON in which a plugin declares its hooks and servers: in the usual file, in others, or inline."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from methodpack.errors import Refusal
from methodpack.formats.address import strings_in
from methodpack.formats.patterns import regex
from methodpack.packs.definition import Definition
from methodpack.packs.plugins import read_json
from methodpack.packs.reading import Reading

# The user consents to a command as the terminal shows it. It may have several lines.
_DISGUISE = regex("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")
_MAX_DEPTH = 30

Declared = tuple[str, dict[str, Any]]  # The file that has it, and the table.


def tables(reading: Reading, definition: Definition, key: str, files: Sequence[str]) -> Iterator[Declared]:
    """Yield what these files and the manifests declare under a key, without any wrapper of that name."""
    found: list[tuple[str, Any]] = [(path, None) for path in files]
    for manifest, item in definition.declared(key):
        if isinstance(item, dict):
            found.append((manifest.path, item))
        elif not isinstance(item, str) or item.endswith((".mcpb", ".dxt")) or "://" in item:
            leave_out(reading, manifest.path, f"an item of '{key}'", "it is neither a JSON file nor a table")
        else:
            with reading.carrying_on():
                named = (definition.locate(manifest, item), None)
                found += [named] if named not in found else []
    for path, table in found:
        if (table := read_table(reading, path) if table is None else table) is not None:
            yield path, table[key] if isinstance(table.get(key), dict) else table


def read_table(reading: Reading, path: str) -> dict[str, Any] | None:
    reading.admit([path])
    if not reading.is_file(path):
        leave_out(reading, path, "hooks or servers", "there is no such file")
        return None
    try:
        return read_json(reading, path)
    except Refusal as refusal:  # Claude Code too loads the rest of such a plugin.
        reading.report(
            "flaw", path, f"left out hooks or servers: {refusal.cause}", refusal.hint, refusal.line
        )
        return None


def leave_out(reading: Reading, path: str, what: str, why: str) -> None:
    reading.report("flaw", path, f"left out {what}, since {why}", "Mend it, or remove it.")


def unsound(value: Any) -> str:
    """Return why a hook or server cannot be shown to the user or stored, if it cannot."""
    level = [value]
    for _ in range(_MAX_DEPTH):
        tables_and_lists = (each for each in level if isinstance(each, dict | list))
        level = [
            one for each in tables_and_lists for one in (each.values() if isinstance(each, dict) else each)
        ]
    if level:
        return "it is nested too deeply"
    try:
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, TypeError):
        return "it holds a value that JSON cannot, such as half of a Unicode character"
    is_disguised = any(map(_DISGUISE.search, strings_in(value, with_keys=True)))
    return "it has control or invisible characters" if is_disguised else ""
