"""Every collision of a project at once. Hooks ask the same rule about one file, from one desk."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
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
    live, claims, found = {each.id for each in scene.live}, _by_stem(scene.claims), []
    for (_, path), every in files.items():
        touches, names = every[:MAX_TOUCHES], tuple(path.split("/"))
        near = [each for depth in range(len(names) + 1) for each in claims.get(names[:depth], ())]
        met = [
            (collisions.LEVELS.index(each.level), own, each.fact)
            for own in touches
            if own.conversation in live and (near or len(touches) > 1)
            for each in _met_by(own, touches, near, arrived, scene)
        ]
        if met:
            parties = {fact.id: fact for _, *pair in met for fact in pair}
            level = collisions.LEVELS[min(rank for rank, _, _ in met)]
            found.append(Overlap(path, level, sorted(parties.values(), key=lambda each: each.time)))
    return sorted(found, key=lambda each: (collisions.LEVELS.index(each.level), each.path))


def _by_stem(claims: Sequence[FileClaim]) -> dict[tuple[str, ...], list[FileClaim]]:
    """Return claims by the names before their first wildcard, so that a file is not matched with each one."""
    found: dict[tuple[str, ...], list[FileClaim]] = {}
    for each in claims:
        for glob in each.globs:
            names = (name for name in glob.split("/") if name not in ("", "."))
            found.setdefault(tuple(takewhile(set("*?{").isdisjoint, names)), []).append(each)
    return found


def _met_by(
    own: Touch,
    touches: Sequence[Touch],
    claims: Sequence[FileClaim],
    arrived: set[tuple[str, str, str]],
    scene: Scene,
) -> Iterator[collisions.Collision]:
    names = ("project", "repository", "worktree", "branch", "person", "conversation")
    desk = Desk(root="", settings=TeamSettings(), **{name: getattr(own, name) for name in names})
    here = {
        each.id for each in touches if each.mark == own.mark or (own.worktree, each.id, each.mark) in arrived
    }
    facts: list[Touch | FileClaim] = [
        *(each for each in claims if each.time - own.time <= BEFORE_CLAIM),
        *touches,
    ]
    found = collisions.on_path(desk, own.path, facts, scene.presences, here, (), scene.now)
    return (each for each in found if each.level != "sequential")
