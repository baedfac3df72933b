"""What the tabs show. A view takes the scene and the address's query, and returns its template's values."""

from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from methodpack.handoff.record import Work
from methodpack.page.scene import Scene
from methodpack.team import arguments, identity
from methodpack.team.board import MAX_CHANGES
from methodpack.team.facts import (
    InterfaceChange,
    ReadReceipt,
    SharedHandoff,
    TeamDecision,
    TeamMessage,
)
from methodpack.team.rules import digest, messages

Query = Mapping[str, str]
Values = dict[str, Any]
View = Callable[[Scene, Query], Values]

MAX_ROWS = 100
COLUMNS = {
    "Open": ("open",),
    "In progress": ("taken", "planned", "working"),
    "Review": ("review",),
    "Closed": ("done", "dropped"),
}


def changes(scene: Scene, query: Query) -> Values:
    sets: dict[str, list[InterfaceChange]] = {}
    for each in scene.facts(InterfaceChange, limit=MAX_CHANGES):
        sets.setdefault(each.set, []).append(each)
    return {"sets": list(sets.values())}


def handoffs(scene: Scene, query: Query) -> Values:
    return {
        "handoffs": [(each, _work(each)) for each in scene.facts(SharedHandoff, limit=MAX_ROWS)],
        "decisions": digest.current(scene.facts(TeamDecision)),
    }


def inbox(scene: Scene, query: Query) -> Values:
    found = scene.facts(TeamMessage, limit=MAX_ROWS)
    receipts: dict[str, list[ReadReceipt]] = {}
    for each in scene.facts(ReadReceipt) if found else ():
        receipts.setdefault(each.of, []).append(each)
    return {
        "messages": [(each, messages.state(receipts.get(each.id, ()))) for each in found],
        "everyone": identity.EVERYONE,
        "max_text": arguments.MAX_TEXT,
        "conversations": sorted(scene.live, key=lambda each: (each.person, each.name)),
    }


def tasks(scene: Scene, query: Query) -> Values:
    found = scene.tasks()
    columns = {title: [each for each in found if each.stage in stages] for title, stages in COLUMNS.items()}
    columns["Closed"].sort(key=lambda each: -each.outcome.time if each.outcome else 0)
    return {"columns": columns if found else {}}


def _work(handoff: SharedHandoff) -> Work | None:
    """Return nothing for a record in a form that this methodpack does not read."""
    try:
        return msgspec.convert(handoff.record.get("work"), Work)
    except msgspec.ValidationError:
        return None
