"""What a brake button means on this machine, be it pressed on the hub's page or on the local one."""

from collections.abc import Collection
from typing import NamedTuple

from methodpack.runtime import gate
from methodpack.runtime.places import Places
from methodpack.runtime.repositories import main_of
from methodpack.team.facts import Presence
from methodpack.team.local_facts import KnownWorktree, Seat
from methodpack.team.store import FactStore

UNSEEN = "the brake's hooks have not been seen to run"


class BrakeScope(NamedTuple):
    """The fields of a `Brake` that say what it covers."""

    project: str
    session: str = ""
    worktrees: bool = False


def of_seat(seat: Seat) -> BrakeScope:
    """Where the host gives no id, the worktree stands for the conversation."""
    return BrakeScope("", seat.session) if seat.session else BrakeScope(seat.root)


def of_target(store: FactStore, project: str, conversation: str = "") -> list[BrakeScope]:
    """Return the scope of a conversation that runs here, or without one those of the project's clones."""
    if conversation:
        return [of_seat(seat)] if (seat := store.get(Seat, conversation)) else []
    mains = {main_of(each.root) for each in store.all(KnownWorktree, project)}
    return [BrakeScope(each, worktrees=True) for each in sorted(mains)]


def lacks_pack(places: Places, seat: Seat, host: str) -> bool:
    return not gate.delivering_scope(gate.read_cards(places._replace(project=seat.root), "brake"), host)


def is_unseen(each: Presence, seat: Seat, seen: Collection[str]) -> bool:
    """Tell whether it has had a prompt without the brake's hooks, which have recorded the sessions `seen`."""
    return bool(seat.session and each.prompts and seat.session not in seen)
