"""The doctor's checks of each join: the backlog, its age and the last error. They use no network."""

import os
import shlex
import time
from collections.abc import Iterator
from typing import Literal

from methodpack.doctor.check import Check
from methodpack.runtime.places import Places
from methodpack.team import DAY, MINUTE, contact, identity, joins, lapses, wording
from methodpack.team.joins import Join
from methodpack.team.link import outbox
from methodpack.team.store import FactStore

STUCK_AFTER = 10 * MINUTE
_SYNC = "Run `methodpack team sync` in the project, which tries again now."


def of_joins(places: Places) -> Iterator[Check]:
    joined = joins.read(places)
    desk = identity.desk_at(places) if os.path.exists(identity.identity_file(places)) else None
    if joined and os.name == "posix" and os.stat(path := joins.joins_file(places)).st_mode & 0o077:
        yield Check("team-hub", "warning", f"others can read the tokens in {path}", "Give it mode 600.")
    if desk and (named := identity.project_name(desk.settings.project) or desk.repository) != desk.project:
        if any(each.project == desk.project for each in joined):
            detail = f"this repository now names the project {named}, but shares with the one that it joined"
            yield Check("team-hub", "warning", detail, "Run `methodpack team leave`, and join again.")
        else:
            detail = f"this repository names the project {named}, but stays apart until it joins too"
            yield Check("team-hub", "warning", detail, "If you trust it, run `methodpack team join` here.")


def of_contacts(places: Places, store: FactStore) -> Iterator[Check]:
    joined = joins.read(places)
    if lapse := lapses.of(store, places, identity.desk_at(places)) if joined else None:
        yield Check("team-hub", "error", str(lapse), lapses.FIX)
    for join in joined:
        if lapse and lapse.join == join:
            continue
        if contact.of(store, join.project, join.machine).tried and lapses.is_stranded(store, places, join):
            detail = f"no checkout shares {join.hub_project} with {join.url} any longer"
            leave = f"methodpack team leave {shlex.quote(join.hub_project)}"
            yield Check("team-hub", "warning", detail, f"Run `methodpack team join` in one, or `{leave}`.")
        else:
            yield from _of_contact(store, join, time.time())


def _of_contact(store: FactStore, join: Join, now: float) -> Iterator[Check]:
    standing = contact.of(store, join.project, join.machine)
    # A version is the time of writing, in milliseconds.
    written = [each.version / 1000 for _, each in outbox.waiting(store, join, standing.sent)]
    age = now - min(written, default=now)
    parts = [
        f"{join.hub_project} is shared with {join.url} as {join.person}",
        f"{len(written):,} in the outbox, the oldest for {age / MINUTE:.0f} min"
        if written
        else "the outbox is empty",
        *[f"{len(standing.postponed)} put off until a task's former holder syncs"] * bool(standing.postponed),
        f"last heard at {wording.moment(standing.heard)}" if standing.heard else "never heard",
        *[f"last error at {wording.moment(standing.tried)}: {standing.error}"] * bool(standing.error),
    ]
    if standing.is_shut_out():
        yield Check("team-hub", "error", "; ".join(parts), standing.fix)
    elif standing.error or age > STUCK_AFTER:
        severity: Literal["error", "warning"] = "error" if age > STUCK_AFTER else "warning"
        yield Check("team-hub", severity, "; ".join(parts), f"{standing.fix} {_SYNC}".strip())
    else:
        yield Check("team-hub", "ok", "; ".join(parts))
    if now - standing.returned_at < DAY:
        detail = f"at {wording.moment(standing.returned_at)}, {standing.returned}"
        yield Check(
            "team-hub", "warning", detail, "Other facts still go. `methodpack doctor --fix` clears this note."
        )
