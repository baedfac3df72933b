"""One call of a hook by a host."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from methodpack.runtime import activation
from methodpack.runtime.deadline import fail_open
from methodpack.runtime.gate import Card
from methodpack.runtime.places import Places, locate, slashed


class HookCall(NamedTuple):
    places: Places
    card: Card
    event: str
    host: str
    scope: str
    payload: Mapping[str, Any]

    @property
    def wiring(self) -> Mapping[str, Any]:
        """The card's entry for the host."""
        return dict(self.card["hosts"].get(self.host, {}))


def parse_payload(given: bytes) -> Mapping[str, Any]:
    return fail_open(lambda: dict(json.loads(given.strip() or b"{}")))


def places_for(data: str, cwd: object) -> Places:
    # A GUI launcher may lack XDG_DATA_HOME, so the cards are looked for beside this code.
    return locate(os.environ, str(cwd or os.curdir))._replace(data=slashed(data))


def is_silenced(places: Places, pack: str, scope: str, tables: Sequence[activation.Table] = ()) -> bool:
    return bool(fail_open(lambda: {"off": activation.silences(places, pack, scope, tables)}).get("off"))
