"""The signing keys that a team's hub vouches for. Each counts only in its project's checkouts."""

import json
from collections.abc import Mapping

from methodpack.runtime import logs, private
from methodpack.runtime.files import read_config
from methodpack.runtime.places import Places
from methodpack.runtime.repositories import main_of
from methodpack.runtime.shapes import fits

FORMAT = 1
Keys = Mapping[str, Mapping[str, str]]  # By main checkout, the owner of each key.


def teammates_file(places: Places) -> str:
    return f"{places.data}/teammates.json"


def keys_here(places: Places) -> Mapping[str, str]:
    return _read(places).get(main_of(places.project), {})


def write(places: Places, keys: Keys) -> None:
    if keys != _read(places):
        with private.locked(f"{(path := teammates_file(places))}.lock"):
            private.replace(path, json.dumps({"format": FORMAT, "keys": keys}).encode() + b"\n")


def _read(places: Places) -> Keys:
    """Return none from a damaged file. The next exchange writes it again."""
    saved = logs.parse(read_config(teammates_file(places)) or b"")
    return (
        dict(saved["keys"])
        if saved.get("format") == FORMAT and fits(saved, {"keys": {str: {str: str}}})
        else {}
    )
