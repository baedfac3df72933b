"""The first tab: who is working on what, where they meet, and the brakes."""

from collections import Counter
from itertools import groupby
from typing import NamedTuple

from methodpack.page.access import BrakeTarget, HeldBrake
from methodpack.page.overlaps import overlaps
from methodpack.page.scene import Scene
from methodpack.page.views import MAX_ROWS, Query, Values
from methodpack.team import identity
from methodpack.team.facts import Presence
from methodpack.team.rules import presence


class AgentRow(NamedTuple):
    conversation: Presence
    state: str
    objective: str
    own_brake: HeldBrake | None
    doubt: str  # Why it may not stop, although a brake covers it.
    can_be_braked: bool


def now(scene: Scene, query: Query) -> Values:
    words = query.get("find", "").casefold().split()
    found = [each for each in scene.live if all(word in _searched(each) for word in words)]
    # The order is steady, so that no button moves under the pointer.
    found.sort(key=lambda each: (each.person != scene.visitor.person, each.person, each.started, each.id))
    rows = [_row(scene, each) for each in found[:MAX_ROWS]]
    people = groupby(rows, lambda row: row.conversation.person)
    return {
        "found": found,
        "people": [(name, list(group), _can_be_braked(scene, BrakeTarget(name))) for name, group in people],
        "all_can_be_braked": bool(rows) and _can_be_braked(scene, BrakeTarget(identity.EVERYONE)),
        "other_brakes": [each for each in scene.brakes if all(each is not row.own_brake for row in rows)],
        "states": Counter(_state(scene, each) for each in scene.live),
        "overlaps": overlaps(scene),
    }


def _row(scene: Scene, each: Presence) -> AgentRow:
    (objective, source), target = presence.objective(each), BrakeTarget(each.person, each.id)
    brakes = [one for one in scene.brakes if each.id in one.doubts]
    return AgentRow(
        conversation=each,
        state=_state(scene, each),
        objective="" if source == "branch" else objective,
        own_brake=next((one for one in brakes if one.target == target), None),
        doubt=min((one.doubts[each.id] for one in brakes), default=""),
        can_be_braked=_can_be_braked(scene, target),
    )


def _state(scene: Scene, each: Presence) -> str:
    is_braked = any(one.doubts.get(each.id) == "" for one in scene.brakes)
    return "braked" if is_braked else presence.state(each, scene.now)


def _can_be_braked(scene: Scene, target: BrakeTarget) -> bool:
    return all(each.target != target for each in scene.brakes) and scene.visitor.may_brake(target)


def _searched(each: Presence) -> str:
    words = (each.person, each.name, each.host, each.branch, each.area, presence.objective(each)[0])
    return " ".join(words).casefold()
