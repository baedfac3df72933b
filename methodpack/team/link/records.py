"""A project's token usage and audit as facts. They are sent only if the user chose so."""

import calendar
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from methodpack.brake import meter
from methodpack.runtime import audit as audit_log
from methodpack.runtime.places import Places, inside
from methodpack.runtime.redaction import excerpt
from methodpack.team import DAY, identity, joins
from methodpack.team.board import Board
from methodpack.team.facts import Presence
from methodpack.team.hub_facts import SharedAudit, SharedUsage
from methodpack.team.joins import Join
from methodpack.team.local_facts import KnownWorktree, Seat
from methodpack.team.store import FactStore

REACH = 7 * DAY
MAX_ENTRIES = 1000


def usage(board: Board, places: Places) -> list[SharedUsage]:
    return _usage(board.store, places, board.desk.project, board.desk.person)


def audit(board: Board, places: Places) -> list[SharedAudit]:
    return _audit(board.store, places, board.desk.project, board.desk.person)


def gather(store: FactStore, places: Places, join: Join) -> None:
    """Store what is new of the chosen records, which puts it in the outbox."""
    found: list[SharedUsage | SharedAudit] = [
        *(_usage(store, places, join.project, join.person) if "usage" in join.share else ()),
        *(_audit(store, places, join.project, join.person) if "audit" in join.share else ()),
    ]
    with store:
        for each in found:
            old = store.get(type(each), each.id)
            if old is None or vars(old).get("tokens") != vars(each).get("tokens"):
                store.put(each)


def _conversations(store: FactStore, places: Places, project: str) -> dict[str, Presence]:
    """Return the project's conversations on this machine by their sessions. A dormant one has no seat."""
    seated = ((seat, store.get(Presence, seat.id)) for seat in store.all(Seat, ""))
    found = {seat.session: each for seat, each in seated if seat.session and each and each.project == project}
    join = joins.of_project(places, project)
    return {session: each for session, each in found.items() if not _stays_apart(join, each)}


def _stays_apart(join: Join | None, fact: Presence | KnownWorktree) -> bool:
    """Tell whether it is of a repository that named the project before that was joined from another."""
    return join is not None and fact.repository not in ("", *join.repositories)


def _usage(store: FactStore, places: Places, project: str, person: str) -> list[SharedUsage]:
    known = _conversations(store, places, project)
    since = time.strftime("%Y-%m-%d", time.gmtime(time.time() - REACH))
    return [
        SharedUsage(
            id=identity.digest(each.id, share.last[:10]),
            project=project,
            person=person,
            time=_seconds(share.last),
            day=share.last[:10],
            host=each.host,
            conversation=each.id,
            tokens=share.tokens,
            requests=share.requests,
        )
        for share in (meter.daily_shares(places, since) if known else ())
        if (each := known.get(share.name))
    ]


def _audit(store: FactStore, places: Places, project: str, person: str) -> list[SharedAudit]:
    known, join = _conversations(store, places, project), joins.of_project(places, project)
    worktrees = (each for each in store.all(KnownWorktree, project) if not _stays_apart(join, each))
    roots, found, repeats = [each.root for each in worktrees], [], Counter[str]()
    for entry in audit_log.entries(places):
        each = known.get(entry.get("session", ""))
        is_ours = each or (not entry.get("session") and any(inside(entry["project"], root) for root in roots))
        if is_ours and (moment := _seconds(entry["time"])) > time.time() - REACH:
            repeats[name := identity.digest(person, entry)] += 1
            found.append(
                SharedAudit(
                    id=f"{name}-{repeats[name]}",
                    project=project,
                    person=person,
                    time=moment,
                    kind=entry["kind"],
                    host=entry.get("host", ""),
                    conversation=each.id if each else "",
                    tool=entry.get("tool", ""),
                    detail=_detail(entry, each.name if each else "", roots, places.home),
                )
            )
    return found[-MAX_ENTRIES:]


def _detail(entry: dict[str, str], name: str, roots: Sequence[str], home: str) -> str:
    """Return the entry's text without a call's input, and without this machine's folders."""
    if entry["kind"] == "live":
        return f"{entry.get('decision')} for {entry.get('systems')}"
    detail = entry["detail"].replace(entry["session"], name) if name else entry["detail"]
    for root in sorted(roots, key=len, reverse=True):
        detail = detail.replace(root, root.rpartition("/")[2])
    return excerpt(detail.replace(f"{home}/", "~/"), audit_log.MAX_FIELD)


def _seconds(moment: str) -> float:
    with suppress(ValueError):
        return calendar.timegm(time.strptime(moment[:19], "%Y-%m-%dT%H:%M:%S"))
    return 0
