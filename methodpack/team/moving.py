"""Keeping a project's facts when it gets its first remote, and with that a new name."""

from methodpack.team import roster
from methodpack.team.desk import Desk
from methodpack.team.facts import KINDS, Presence
from methodpack.team.history import GitHistory
from methodpack.team.local_facts import KnownWorktree, Mute
from methodpack.team.store import FactStore


def carry_over(store: FactStore, git: GitHistory, desk: Desk, known: KnownWorktree, now: float) -> None:
    former = known.repository
    had_no_remote = "#" in former and "#" not in desk.repository
    if not had_no_remote or desk.project != desk.repository:
        return
    if known.examined_at and not git.resolve(known.examined_at):  # Another repository has taken the folder.
        return
    with store:
        for each in roster.live(store, former, now):  # Its next event brings it back, under another id.
            roster.end(store, each, "end")
        for _, fact in store.outgoing(set(KINDS.values()) - {Presence}, former):
            store.put(fact.but(project=desk.project, repository=desk.repository))
        for worktree in store.all(KnownWorktree, former):
            store.put(worktree.but(project=desk.project))
        for mute in store.all(Mute, former):
            store.remove(mute)
            store.put(mute.but(id=f"{desk.project} {mute.target}", project=desk.project))
