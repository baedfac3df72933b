"""Whether someone else is at work on a file, at which level, and what to do about it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence

from methodpack.team import DAY, MINUTE, globs, wording
from methodpack.team.desk import Desk
from methodpack.team.facts import FileClaim, Presence, Touch, WorktreeFact
from methodpack.team.local_facts import Mute
from methodpack.team.rules.presence import is_live
from methodpack.team.settings import ACTIONS
from methodpack.team.values import TeamValue

LEVELS = ("claimed", "hot", "same_dev", "warm", "sequential")  # From the gravest.
WARM_FOR = DAY

Presences = Mapping[str, Presence]  # By conversation.


class Collision(TeamValue):
    path: str
    level: str
    action: str
    fact: WorktreeFact  # The claim or the touch.

    def is_hard(self) -> bool:
        return isinstance(self.fact, FileClaim) and self.fact.hard and self.action == "deny"

    def key(self) -> str:
        """Return what is told only once: this level, with this person or conversation, on this file."""
        other = self.fact.conversation or self.fact.worktree
        return f"{self.level} {self.fact.person if self.level == 'hot' else other} {self.path}"

    def text(self) -> str:
        fact, start = self.fact, f"Collision ({self.level.replace('_', '-')}) on {self.path}:"
        if isinstance(fact, FileClaim):
            return f"{start} {wording.claim(fact)}"
        what = f"{start} {wording.author(fact)} edited it at {wording.moment(fact.time)}"
        where = f"{what} ({wording.place(fact)})"
        if self.level == "sequential":
            return f"{where}. That work is already in your branch."
        return where + (
            ". That work is not in your branch." if self.level == "warm" else " and is still at work."
        )


def stands(claim: FileClaim, presences: Presences, now: float) -> bool:
    return now < claim.until and (not claim.conversation or is_live(presences.get(claim.conversation), now))


def is_own(fact: WorktreeFact, desk: Desk) -> bool:
    """Tell whether a claim or a take is the caller's. A shell speaks for its whole worktree."""
    if fact.conversation and desk.conversation:
        return fact.conversation == desk.conversation
    return fact.worktree == desk.worktree


def is_muted(mutes: Iterable[Mute], path: str, fact: WorktreeFact) -> bool:
    names = (f"@{fact.person}", f"@{fact.name}".lower())
    return any(each.target in names or (path and globs.covers(each.globs, path)) for each in mutes)


def latest(touches: Iterable[Touch]) -> list[Touch]:
    """Return each conversation's last touch of each file on each branch, which includes its earlier ones."""
    ordered = sorted(touches, key=lambda each: (each.time, each.version))
    return list(
        {(each.worktree, each.conversation, each.branch, each.path): each for each in ordered}.values()
    )


def on_path(
    desk: Desk,
    path: str,
    facts: Sequence[Touch | FileClaim],
    presences: Presences,
    arrived: Collection[str],
    mutes: Sequence[Mute],
    now: float,
    staleness: int = 0,
) -> list[Collision]:
    """Return the collisions, the gravest first. `arrived` has the ids of the touches in the branch."""
    found = []
    for fact in (each for each in facts if each.repository == desk.repository):
        if isinstance(fact, FileClaim):
            applies = (
                stands(fact, presences, now) and not is_own(fact, desk) and globs.covers(fact.globs, path)
            )
            level = "claimed" if applies else ""
        else:
            level = _level(desk, fact, presences.get(fact.conversation), fact.id in arrived, now)
        if level:
            action = _lowered(_action(desk, level, fact), staleness * fact.remote)
            found.append(Collision(path=path, level=level, action=action, fact=fact))
    heard = (each for each in found if each.is_hard() or not is_muted(mutes, path, each.fact))
    return sorted((each for each in heard if each.action != "off"), key=gravity)


def gravity(each: Collision) -> tuple[bool, int, int, float]:
    return not each.is_hard(), -ACTIONS.index(each.action), LEVELS.index(each.level), -each.fact.time


def _level(desk: Desk, touch: Touch, other: Presence | None, has_arrived: bool, now: float) -> str:
    age, is_here = now - touch.time, touch.worktree == desk.worktree
    if age > WARM_FOR or (touch.conversation == desk.conversation and (is_here or desk.conversation)):
        return ""
    if has_arrived and not is_here:
        return "sequential"
    if other and is_live(other, now) and now - other.time <= 30 * MINUTE:
        if touch.person != desk.person and age <= 15 * MINUTE:
            return "hot"
        if touch.person == desk.person and age <= 10 * MINUTE:
            return "same_dev"
    return "" if is_here else "warm"


def _action(desk: Desk, level: str, fact: Touch | FileClaim) -> str:
    if isinstance(fact, FileClaim) and fact.hard:
        return "deny"
    action = desk.settings.collision[level]
    on_my_branch = desk.branch and fact.branch == desk.branch and fact.worktree != desk.worktree
    return "ask" if (level, action) == ("hot", "context") and on_my_branch else action


def _lowered(action: str, steps: int) -> str:
    """What a hub said a while ago may have ended since. It is still told, but blocks nothing."""
    place = ACTIONS.index(action)
    return ACTIONS[max(place - steps, min(place, ACTIONS.index("context")))]
