"""Turning the brakes that were put on at the hub into this machine's own."""

import time
from collections.abc import Sequence
from typing import Any

from methodpack.brake import brakes, conversations
from methodpack.brake.brakes import Brake
from methodpack.runtime import audit
from methodpack.runtime.places import Places
from methodpack.team import contact, identity, roster, wording
from methodpack.team.express import Shortcut
from methodpack.team.hub_facts import BrakeAnswer, RemoteBrake
from methodpack.team.joins import Join
from methodpack.team.link import brake_scopes
from methodpack.team.local_facts import Seat
from methodpack.team.store import FactStore


def obey(store: FactStore, places: Places, join: Join) -> None:
    """Put each brake on once, so that `brake off` still has the last word here, and lift it with the hub."""
    ours = (each for each in store.all(RemoteBrake, join.project) if each.person in (join.person, "all"))
    standing = [each for each in ours if not each.conversation or store.get(Seat, each.conversation)]
    wanted = {
        (one.project, one.session, one.reason): one for each in standing for one in _as_local(store, each)
    }
    applied = set(map(tuple, contact.of(store, join.project, join.machine).brakes))
    if wanted.keys() != applied:
        lifted = [Brake(root, session, reason, "") for root, session, reason in applied - wanted.keys()]
        _swap(places, lifted, [each for key, each in wanted.items() if key not in applied])
        with store:
            contact.note(store, join.project, join.machine, time.time(), brakes=sorted(wanted))
            for shortcut in store.all(Shortcut, ""):  # The quick way before an edit knows of no brake.
                store.remove(shortcut)
    if standing:
        _answer(store, places, join, standing)


def _answer(store: FactStore, places: Places, join: Join, standing: Sequence[RemoteBrake]) -> None:
    """Tell the hub how each brake holds here, whenever that changes."""
    held, now = {each.reason for each in brakes.read(places)}, time.time()
    released = sorted({one.reason for each in standing for one in _as_local(store, each)} - held)
    if released != list(contact.of(store, join.project, join.machine).released):
        contact.note(store, join.project, join.machine, now, released=released)
    for brake in standing:
        problem = shortfall(store, places, join.project, brake.conversation)
        if _reason(brake) in released:
            problem = "it was released on its machine with `methodpack brake off`"
        old = store.get(BrakeAnswer, name := identity.digest(join.machine, brake.id))
        if not old or (old.of_version, old.problem) != (brake.version, problem):
            whose: dict[str, Any] = {"project": join.project, "person": join.person}
            store.put(
                BrakeAnswer(
                    id=name, time=now, of=brake.id, of_version=brake.version, problem=problem, **whose
                )
            )


def shortfall(store: FactStore, places: Places, project: str, conversation: str = "") -> str:
    """Return why a brake may not stop every call of this machine's conversations, or of one."""
    seats = [
        (each, seat)
        for each in roster.live(store, project, time.time())
        if conversation in ("", each.id) and (seat := store.get(Seat, each.id))
    ]
    if hosts := sorted(
        {each.host for each, seat in seats if brake_scopes.lacks_pack(places, seat, each.host)}
    ):
        command = f"methodpack install brake --host {' --host '.join(hosts)}"
        return f"the brake pack is not installed for {', '.join(hosts)} (run `{command}` on its machine)"
    seen = {each.session for each in conversations.recent(places)}
    if names := sorted(each.name for each, seat in seats if brake_scopes.is_unseen(each, seat, seen)):
        remedy = "restart the host, and approve the hooks if it asks"
        return f"{brake_scopes.UNSEEN} in {wording.one_line(', '.join(names), 200)} ({remedy})"
    return ""


def _reason(brake: RemoteBrake) -> str:
    # Its version is the hub's time in milliseconds. So a brake that is put on again is a new one.
    when = time.strftime(audit.TIME_FORMAT, time.gmtime(min(brake.version // 1000, 2**33)))
    return wording.one_line(
        f"put on by {brake.by} at the hub, {when}" + f': "{brake.reason}"' * bool(brake.reason)
    )


def _as_local(store: FactStore, brake: RemoteBrake) -> list[Brake]:
    scopes = brake_scopes.of_target(store, brake.project, brake.conversation)
    return [Brake(each.project, each.session, _reason(brake), audit.now(), each.worktrees) for each in scopes]


def _swap(places: Places, gone: Sequence[Brake], new: Sequence[Brake]) -> None:
    from methodpack.brake import changes, urgent  # With the installer's journal, and seldom needed.

    urgent.run(
        places, "brakes from the team's hub", lambda plan: changes.swap(plan, gone, new), dry_run=False
    )
    for prefix, each in (*(("released at the hub: ", one) for one in gone), *(("", one) for one in new)):
        detail = prefix + (each.target if prefix else each.description)
        audit.record(places, "brake", detail, project=each.project, session=each.session)
