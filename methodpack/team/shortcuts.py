"""Leaving the shortcut by which `express` answers a conversation's reads and edits."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from methodpack.runtime import activation, gate
from methodpack.runtime.answering import answer
from methodpack.runtime.pack_code import Event
from methodpack.runtime.places import SCOPES, Places
from methodpack.runtime.quick_json import parse, spell
from methodpack.runtime.repositories import main_of
from methodpack.team import HOUR, express, identity, settings_files
from methodpack.team.desk import Desk
from methodpack.team.express import TEXT, Shortcut
from methodpack.team.guard import HostManners
from methodpack.team.store import FactStore


class HostWiring(NamedTuple):
    """How the pack is installed for the host that sent an event."""

    host: str
    scope: str
    card: gate.Card

    @property
    def dialect(self) -> Mapping[str, Any]:
        return dict(self.card["hosts"][self.host]["dialect"])

    def has(self, event: str) -> bool:
        return event in self.card["hosts"][self.host]["hooks"]["events"]

    def manners(self) -> HostManners:
        events = self.card["hosts"][self.host]["hooks"]["events"]
        before, after = (events.get(name, {}).get("injects", False) for name in ("before-tool", "after-tool"))
        asks = "before-tool" in self.dialect["replies"].get("ask", {}).get("events", ())
        return HostManners(asks=asks, tells_before=before, tells_after=after)


def wiring_of(event: Event, places: Places) -> HostWiring:
    cards = gate.read_cards(places, event["pack"])
    scope = str(gate.delivering_scope(cards, event["host"]))
    return HostWiring(event["host"], scope, cards[scope])


def is_active(places: Places, pack: str) -> bool:
    return activation.resolve(places, pack, {})[0].value == "auto"


def leave(store: FactStore, places: Places, wiring: HostWiring, session: str, desk: Desk, now: float) -> None:
    if not wiring.has("before-tool"):
        return
    pack = wiring.card["pack"]
    files = [
        *map(places.config_file, SCOPES),
        *(places.card_file(scope, pack) for scope in SCOPES),
        *settings_files.paths_in([desk.root, main_of(desk.root)]),
        places.marker_file(),
        identity.identity_file(places),
    ]
    files = list(dict.fromkeys(files))
    variables = activation.all_variables(pack)
    answers = {
        kind: answer([{kind: TEXT}], "before-tool", wiring.card, wiring.host)
        for kind in ("context", "notice", "deny", "ask")
    }
    way = Shortcut(
        id=express.shortcut_id(wiring.host, wiring.scope, pack, session),
        time=now,
        cwd=places.cwd,
        files=files,
        variables=variables,
        stamps=express.stamps(files, variables, places.env),
        desk=vars(desk),
        host=vars(wiring.manners()),
        dialect={key: wiring.dialect[key] for key in ("tools", "patches")},
        answers={
            kind: (f"{json.dumps(output)}\n" if output else "", errors, code)
            for kind, (output, errors, code) in answers.items()
        },
    )
    old = store.get(Shortcut, way.id)
    if (
        not old
        or now - old.time > HOUR
        or vars(old) != parse(spell(way.but(time=old.time, version=old.version)))
    ):
        store.put(way)
