"""Reading and editing the config files, which are the user's own: no receipt covers them."""

import os
from functools import lru_cache
from typing import Any

from methodpack.errors import naming, too_new
from methodpack.formats.address import Address, find
from methodpack.runtime.files import BOM, parse_toml
from methodpack.storage import Disk, Draft

_parsed = lru_cache(maxsize=16)(parse_toml)  # Each is read many times, and never changed in place.


def read(disk: Disk, path: str) -> dict[str, Any]:
    document = _parsed(disk.text(path) or "", path)
    if document.get("format", 1) != 1:
        raise too_new(path)
    return document


def put(draft: Draft, scope: str, path: str, keys: tuple[str, ...], value: object) -> None:
    """Set one key. A value of None removes the key, and the file goes with its last key."""
    address, text = Address(keys), draft.text(path) or ""
    with naming(path):
        if find(read(draft, path), address) == ([] if value is None else [value]):
            return
        draft.confine(scope, path)
        from methodpack.formats import toml  # Most runs change no config, and need not load the editor.

        text = toml.drop(text, address) if value is None else toml.put(text, address, value)
    if text.removeprefix(BOM).strip():
        draft.write(path, text.encode())
    else:
        draft.clear(path, text.encode())
        draft.prune([os.path.dirname(path)] if path in draft.places.own_configs.values() else [])
