"""What each conversation has been told of a pack, in a form that the launcher can read without Python.

A record has three lines: the path of the attach marker, that marker as it was last seen, and JSON.
"""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from methodpack.runtime.conversations import folder_name, store
from methodpack.runtime.files import read_config
from methodpack.runtime.gate import Stance, Told
from methodpack.runtime.places import Places
from methodpack.runtime.private import make_private

FORMAT = 1
PENDING = b"?"  # Stands in place of the marker when the next prompt must be looked at in any case.


class Heard(NamedTuple):
    told: Told
    opened: Stance  # How the pack stood when the conversation began.
    had_news: bool = False
    process: int = 0  # The host's. It stays last, where a replay fills it in.


def folder(places: Places, session: str = "") -> str:
    return f"{places.state}/told/{folder_name(session)}".rstrip("/")


def marker_now(places: Places) -> bytes:
    """Return the first two lines of a record. Take them before the mode, so that no change is missed."""
    marker = read_config(places.marker_file())
    seen = b"-" if marker is None else b"+" + marker.partition(b"\n")[0]
    return os.fsencode(places.marker_file()) + b"\n" + seen


def read(path: str) -> Heard | None:
    with suppress(OSError, ValueError, TypeError, LookupError), open(path, "rb") as file:
        found = json.loads(file.readlines()[-1])
        if found.pop("format") == FORMAT:
            return Heard(**found | {"told": Told(*found["told"]), "opened": Stance(*found["opened"])})
    return None


def write(path: str, marker: bytes, heard: Heard | None, pending: bool = False) -> None:
    """Store a record. Without a marker, it says that this hook has nothing to tell this conversation."""
    make_private(os.path.dirname(os.path.dirname(path)))
    head = marker.rpartition(b"\n")[0] + b"\n" + PENDING if pending else marker or b"\n-"
    store(path, head + b"\n" + json.dumps({"format": FORMAT, **(heard._asdict() if heard else {})}).encode())
