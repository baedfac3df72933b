"""Noticing that a checkout has dropped out of its join, as it does when its remote's address changes.

It does not go on sharing by itself, because another repository may have taken its folder.
"""

import os
import time
from typing import NamedTuple

from methodpack.runtime.places import Places
from methodpack.runtime.repositories import main_of
from methodpack.team import DAY, identity, joins
from methodpack.team.desk import Desk
from methodpack.team.joins import Join
from methodpack.team.local_facts import KnownWorktree, LocalFact
from methodpack.team.store import FactStore

FIX = "If it is the same project, run `methodpack team join`. If not, run `methodpack team leave`."


class SharedCheckout(LocalFact):
    """Its id is the folder of a main checkout that has been in a joined project."""

    KEPT_FOR = 3650 * DAY

    repository: str  # Its name at the hub.


class Lapse(NamedTuple):
    join: Join
    checkout: SharedCheckout

    def __str__(self) -> str:
        return (
            f"this checkout no longer shares {self.join.hub_project} with {self.join.url},"
            " since its remote has changed"
        )


def remember(store: FactStore, places: Places, join: Join) -> None:
    for folder in {main_of(each.root) for each in store.all(KnownWorktree, join.project)}:
        old = store.get(SharedCheckout, folder)
        if not (old and old.project == join.project) and (name := _name_in(places, join, folder)):
            store.put(SharedCheckout(id=folder, time=time.time(), project=join.project, repository=name))


def forget(store: FactStore, join: Join) -> None:
    for each in store.all(SharedCheckout, join.project):
        store.remove(each)


def of(store: FactStore, places: Places, desk: Desk) -> Lapse | None:
    checkout = store.get(SharedCheckout, main_of(desk.root))
    if checkout is None or checkout.project == desk.project:
        return None
    join = joins.of_project(places, checkout.project)
    return join and Lapse(join, checkout)


def is_stranded(store: FactStore, places: Places, join: Join) -> bool:
    """Tell whether all of a join's checkouts have dropped out, moved or gone."""
    return not any(_name_in(places, join, each.id) for each in store.all(SharedCheckout, join.project))


def _name_in(places: Places, join: Join, folder: str) -> str:
    """Return the hub's name for a folder's repository, or nothing if it is not in the join."""
    if not os.path.isdir(folder):
        return ""
    return join.repositories.get(identity.desk_at(places, folder).repository, "")
