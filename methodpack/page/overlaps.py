"""Every collision of a project at once. Hooks ask the same rule about one file, from one desk."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from methodpack.page.scene import Scene
from methodpack.team import MINUTE
from methodpack.team.desk import Desk
from methodpack.team.facts import FileClaim, Touch, WorktreeFact
from methodpack.team.local_facts import Sighting
from methodpack.team.rules import collisions
from methodpack.team.settings import TeamSettings

MAX_TOUCHES = 10  # Of one file, since each is compared with every other.
BEFORE_CLAIM = 15 * MINUTE  # An edit that is older than a claim by more than this does not cross it.


class Overlap(NamedTuple):
    path: str
    level: str  # The gravest.
    parties: Sequence[WorktreeFact]  # Touches and claims.


def overlaps(scene: Scene) -> list[Overlap]:
    """Return the files on which a conversation that is still there meets someone else, the gravest first."""
    files: dict[tuple[str, str], list[Touch]] = {}
    for each in reversed(collisions.latest(scene.facts(Touch, scene.now - collisions.WARM_FOR))):
        files.setdefault((each.repository, each.path), []).append(each)
    arrived = {(each.worktree, each.of, each.mark) for each in scene.facts(Sighting) if each.arrived}
    live, found = {each.id for each in scene.live}, []
    for (_, path), every in files.items():
        touches = every[:MAX_TOUCHES]
        met = [
            (collisions.LEVELS.index(each.level), own, each.fact)
            for own in touches
            if own.conversation in live
            for each in _met_by(own, touches, arrived, scene)
        ]
        if met:
            parties = {fact.id: fact for _, *pair in met for fact in pair}
            level = collisions.LEVELS[min(rank for rank, _, _ in met)]
            found.append(Overlap(path, level, sorted(parties.values(), key=lambda each: each.time)))
    return sorted(found, key=lambda each: (collisions.LEVELS.index(each.level), each.path))


def _met_by(
    own: Touch, touches: Sequence[Touch], arrived: set[tuple[str, str, str]], scene: Scene
) -> Iterator[collisions.Collision]:
    names = ("project", "repository", "worktree", "branch", "person", "conversation")
    desk = Desk(root="", settings=TeamSettings(), **{name: getattr(own, name) for name in names})
    here = {
        each.id for each in touches if each.mark == own.mark or (own.worktree, each.id, each.mark) in arrived
    }
    facts: list[Touch | FileClaim] = [
        *(each for each in scene.claims if each.time - own.time <= BEFORE_CLAIM),
        *touches,
    ]
    found = collisions.on_path(desk, own.path, facts, scene.presences, here, (), scene.now)
    return (each for each in found if each.level != "sequential")
