"""Keeping track of the folders that we made, so that they go when we do."""

import os
from collections.abc import Iterable

from methodpack.reconcile import receipt
from methodpack.reconcile.plan import Plan
from methodpack.reconcile.receipt import Receipt

SIBLING = {"project": "local", "local": "project"}


def own_folders(plan: Plan, scope: str, last: Receipt, paths: Iterable[str], adopting: bool) -> list[str]:
    """Those that `paths` still need. The others are pruned."""
    draft = plan.draft
    needed: set[str] = set()
    for folder in map(draft.real, paths):
        while (folder := folder.rpartition("/")[0]) and folder not in needed:
            needed.add(folder)
    before = {
        draft.real(folder)
        for folder in last.folders
        if draft.real(folder) == folder or not os.path.islink(folder)
    }
    made = before | set(draft.new_folders())
    if scope in SIBLING:  # Whichever of the two leaves last removes the folders that they share.
        made |= set(receipt.read(plan, SIBLING[scope]).folders)
        if adopting:  # Git keeps no empty folder, so those in a clone are there for the files in them.
            made |= {folder for folder in needed if folder.startswith(f"{plan.places.project}/")}
    elif adopting:
        made |= {folder for folder in needed if draft.read(f"{folder}/SKILL.md") is not None}
    draft.prune(before - needed)
    return sorted(made & needed)
