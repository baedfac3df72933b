"""Joining a hub and leaving it."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress

from methodpack.errors import Refusal, unknown
from methodpack.runtime.places import Places
from methodpack.runtime.repositories import main_of
from methodpack.team import checkouts, contact, identity, joins, lapses, roster
from methodpack.team.facts import QueuedTask, TeamMessage
from methodpack.team.history import GitHistory
from methodpack.team.hub_facts import CARRIED_KINDS, SENT_KINDS, Teammate
from methodpack.team.joins import SHARES, Join
from methodpack.team.lapses import Lapse
from methodpack.team.link import client, consequences, tokens
from methodpack.team.link.wire import Done, HubRefusal
from methodpack.team.local_facts import KnownWorktree
from methodpack.team.store import FactStore

NO_SHARE = "none"
NOT_JOINED = Refusal(
    "this project has joined no hub", "Run `methodpack team join URL CODE` with an invitation."
)


def current(places: Places) -> Join:
    if (join := joins.of_project(places, identity.desk_at(places).project)) is None:
        raise NOT_JOINED
    return join


def named_join(places: Places, project: str) -> Join:
    known = {each.hub_project: each for each in joins.read(places)}
    if project not in known:
        raise unknown("joined project", project, list(known))
    return known[project]


def proposed(places: Places, shares: Sequence[str] = (), lapse: Lapse | None = None) -> Join:
    """Return the project's join, or the lapsed one, with this repository in it. A new one has no token."""
    if strange := [each for each in shares if each not in (*SHARES, NO_SHARE)]:
        raise unknown("record to share", strange[0], [*SHARES, NO_SHARE])
    desk = identity.desk_at(places)
    named = identity.project_name(desk.settings.project)
    old = joins.of_project(places, desk.project) or joins.of_project(places, named or desk.repository)
    shared = old and old.repositories.get(desk.repository)
    if lapse and old in (None, lapse.join):
        old, shared = lapse.join, lapse.checkout.repository
    shared = shared or _shared_name(places, desk.repository, named)
    # A repository without a remote has another name here once its folder is moved or copied.
    same = (each for each in joins.read(places) if each.hub_project == (named or shared))
    join = old or next(same, Join(desk.project, named or shared, {}))
    chosen = {*shares, *(() if NO_SHARE in shares else join.share)}
    return join._replace(
        repositories={**join.repositories, desk.repository: shared},
        share=[each for each in SHARES if each in chosen],
    )


def join(store: FactStore, places: Places, url: str, code: str, shares: Sequence[str]) -> Join:
    """Join with an invitation. Without one, add this repository to its project's join, with the shares."""
    before = identity.desk_at(places)
    lapse = lapses.of(store, places, before)
    # With an invitation, a project that goes by its address starts afresh under the new one.
    new = proposed(places, shares, lapse if before.settings.project or not code else None)
    old = joins.of_project(places, new.project)
    if not (code or old):
        raise NOT_JOINED
    if old and url not in ("", old.url) and before.repository not in old.repositories:
        cause = f"other repositories share the project {old.project} with {old.url}"
        raise Refusal(cause, "Give this one another `project` in methodpack.toml, or join in one of those.")
    with joins.edited(places) as saved:  # First, so that no invitation is spent on a home that is read-only.
        if code:
            saved[new.project] = new = tokens.obtain(places, new._replace(url=url), code)
        else:
            saved[new.project] = new = new._replace(token=saved[new.project].token)
    if old and code:
        with suppress(HubRefusal):  # Most often it has been revoked.
            client.call(old, "POST", "/v1/leave", None, Done)
        _forget(store, places, old)
    with store:
        desk = identity.desk_at(places)
        if lapse and before.project != desk.project:  # Or the worker would take this for a first remote.
            for each in store.all(KnownWorktree, before.project):
                store.put(each.but(repository=desk.repository))
        if not (known := store.get(KnownWorktree, desk.worktree)) or known.project != desk.project:
            roster.start_watching(store, desk, time.time())
        _rename(store, new.project, before.person, new.person)
        contact.note(store, new.project, new.machine, time.time(), sent=0, recorded=0)
    return new


def leave(store: FactStore, places: Places, old: Join) -> HubRefusal | None:
    """Leave, and return why the hub could not be told."""
    problem = None
    try:
        client.call(old, "POST", "/v1/leave", None, Done)
    except HubRefusal as refusal:
        problem = None if refusal.status == 401 else refusal
    with joins.edited(places) as saved:
        saved.pop(old.project, None)
    _forget(store, places, old)
    _rename(store, old.project, old.person, identity.desk_at(places).person)
    lapses.forget(store, old)
    return problem


def teammates(store: FactStore, joined: Join) -> list[str]:
    return sorted({each.person for each in store.all(Teammate, joined.project)} - {joined.person})


def left_out(store: FactStore, places: Places, joined: Join) -> list[str]:
    """Return the checkouts that were in the project until now, and stay apart until they join too."""
    roots = {main_of(each.root) for each in store.all(KnownWorktree, joined.project)}
    return sorted(
        each
        for each in roots
        if os.path.isdir(each) and identity.desk_at(places, each).project != joined.project
    )


def _shared_name(places: Places, repository: str, project: str) -> str:
    """Return a name that every clone has. Without a remote's address, it comes from the first commit."""
    if not os.path.isabs(origin := checkouts.origin(places.project)):
        return repository.rpartition("/")[2] if project else repository  # The same in a fork.
    git = GitHistory(places.project, places.env)
    if first := os.path.exists(f"{places.project}/.git") and git.first_commit():
        return f"repository#{first[:12]}"
    if project:
        return identity.project_name(os.path.basename(origin))
    hint = 'Run this in a repository with a remote or a commit, or put `project = "NAME"` in methodpack.toml.'
    raise Refusal("nothing here tells teammates' copies of this project from others", hint)


def _forget(store: FactStore, places: Places, old: Join) -> None:
    """Drop what came from the hub, and with that its brakes and its keys."""
    store.remove_merged(CARRIED_KINDS.values(), old.project)
    consequences.settle(store, places, old)
    store.remove(contact.of(store, old.project, old.machine))


def _rename(store: FactStore, project: str, former: str, name: str) -> None:
    """Put this machine's facts under one name, each as a later version than any that a hub has ended."""
    with store:
        for _, fact in store.outgoing(SENT_KINDS.values(), project):
            is_to_me = isinstance(fact, TeamMessage | QueuedTask) and fact.to == former
            store.put(fact.but(person=name, **({"to": name} if is_to_me else {})))
