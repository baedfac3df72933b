"""Keeping the local scope out of git's sight."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence

from methodpack.errors import Refusal
from methodpack.formats import blocks
from methodpack.formats.address import Address
from methodpack.reconcile import intent
from methodpack.reconcile.parts import Wanted
from methodpack.reconcile.plan import Plan
from methodpack.reconcile.receipt import PackRecord, Part, Receipt, skill_folders
from methodpack.runtime.git import run_git
from methodpack.runtime.places import Places, ancestors, git_root, slashed


def tracked_files(places: Places) -> set[str]:
    names = _git(places, "ls-files", "-z").split("\0") if git_root(places.project) else []
    return {f"{places.project}/{name}" for name in names}


def ignore_block(
    plan: Plan,
    packs: Mapping[str, PackRecord],
    files: Iterable[str],
    wanted: Sequence[Wanted],
    last: Receipt,
    adopting: bool,
) -> list[Wanted]:
    """For what the local scope adds to the checkout. A file that has the user's own text stays in sight."""
    places, draft = plan.places, plan.draft
    made = {path for path, shared in last.shared.items() if shared.original is None}

    def only_ours(part: Part) -> bool:
        text = draft.text(part.path)
        if part.format == "block":
            return not blocks.without_blocks(text or "").strip()
        return text is None or draft.real(part.path) in made or adopting

    folders = skill_folders(packs)
    paths = {
        *folders,
        *(path for path in files if folders.isdisjoint(ancestors(path))),
        *(each.part.path for each in wanted if only_ours(each.part)),
        *(places.card_file("local", name) for name in packs),
        *([intent.lock_file(places, "local")] if packs else []),
        *(path for path in [places.config_file("local")] if draft.entry(path)),
    }
    return _ignoring(plan, paths)


def _ignoring(plan: Plan, paths: Iterable[str]) -> list[Wanted]:
    places = plan.places
    relative = sorted({slashed(os.path.relpath(plan.draft.real(path), places.project)) for path in paths})
    if not relative or not git_root(places.project):
        return []
    exclude, own = _git(places, "rev-parse", "--git-path", "info/exclude", "--git-dir").splitlines()
    # All worktrees of a repository share the file, so each has a block of its own.
    name = "local" if own == ".git" else "local-" + re.sub(r"[^a-z0-9]+", "-", os.path.basename(own).lower())
    body = "".join("/" + re.sub(r"([][*?\\ ])", r"\\\1", path) + "\n" for path in relative)
    path = slashed(os.path.normpath(os.path.join(places.project, exclude)))
    return [Wanted(Part("", path, "ignore", Address(tag=name), body))]


def _git(places: Places, *arguments: str) -> str:
    done = run_git(arguments, places.project, places.env)
    if done is None:
        raise Refusal(
            "git is needed to keep the local scope out of this repository's commits",
            "Install git, or use another --scope.",
        )
    if done.returncode:
        raise Refusal(f"git failed: {os.fsdecode(done.stderr).strip()}", path=places.project)
    return os.fsdecode(done.stdout)
