"""Following a worktree's committed work through pushes, merges, rebases and resets."""

import os
from collections.abc import Mapping, Sequence

from methodpack.runtime.redaction import excerpt
from methodpack.team import DAY, identity, interfaces
from methodpack.team.facts import InterfaceChange, Touch
from methodpack.team.history import MAX_REWRITTEN, MAX_SUBJECT, GitHistory
from methodpack.team.local_facts import KnownWorktree
from methodpack.team.store import FactStore


def follow(store: FactStore, git: GitHistory, head: str, known: KnownWorktree, now: float) -> KnownWorktree:
    """Revise the worktree's committed work, unless no ref has moved since the last time."""
    if (refs := identity.digest(head, git.refs())) != known.refs:
        subject = (known.project, f"@{known.id}")
        touches = [each for each in store.about(Touch, *subject) if each.commit and each.time > now - DAY]
        changes = [each for each in store.about(InterfaceChange, *subject) if each.commit]
        if touches or changes:
            ancestors = git.ancestors(head)
            _follow_touches(store, git, ancestors, touches)
            _follow_changes(store, git, ancestors, [each for each in changes if each.status != "merged"])
    return known.but(refs=refs)


def follow_removed(store: FactStore, env: Mapping[str, str], known: KnownWorktree, now: float) -> None:
    """Follow a removed worktree's commits from the main checkout, and forget it once none is left."""
    subject = (known.project, f"@{known.id}")
    if os.path.isdir(known.main):
        git = GitHistory(known.main, env)
        known = follow(store, git, git.head(), known, now)
        is_open = any(each.status != "merged" for each in store.about(InterfaceChange, *subject))
        if is_open or any(each.time > now - DAY for each in store.about(Touch, *subject)):
            store.put(known.but(surveyed=now))
            return
    store.remove(known)


def _follow_touches(
    store: FactStore, git: GitHistory, ancestors: dict[str, str], touches: Sequence[Touch]
) -> None:
    """Find the commits that were rebased, by their subjects, and withdraw those that were thrown away."""
    latest = list(ancestors.items())[:MAX_REWRITTEN]
    by_subject = {excerpt(subject, MAX_SUBJECT): name for name, subject in reversed(latest)}
    lost = {name for name in {each.commit for each in touches} - ancestors.keys() if not git.refs_with(name)}
    for each in (touch for touch in touches if touch.commit in lost):
        moved = by_subject.get(each.subject)
        store.revise(each, commit=moved or each.commit, withdrawn=not moved)


def _follow_changes(
    store: FactStore, git: GitHistory, ancestors: dict[str, str], changes: Sequence[InterfaceChange]
) -> None:
    """Note what is pushed or merged. A change whose commit is lost stays only if a branch still holds it."""
    defaults = git.default_branches() if changes else ()
    places = ["HEAD", *(f"refs/{kind}/{name}" for name in defaults for kind in ("heads", "remotes/origin"))]
    refs = {name: git.refs_with(name) for name in {each.commit for each in changes}}
    for each in changes:
        commit = each.commit
        if not refs[commit] and commit not in ancestors:
            if not (commit := _rewritten(git, each, places)):
                store.revise(each, withdrawn=True)
                continue
            refs[commit] = git.refs_with(commit)
        status = _status(each.branch, refs[commit], defaults)
        if (commit, status) != (each.commit, each.status):
            store.revise(each, commit=commit, status=status)


def _rewritten(git: GitHistory, change: InterfaceChange, places: Sequence[str]) -> str:
    """Return the commit that has the change now, from the first place that holds it."""
    base, made, *files = git.blobs([change.base, *(f"{at}:{change.path}" for at in (change.commit, *places))])
    for place, file in zip(places, files, strict=True):
        is_in = interfaces.is_in(change, base.data, file.data)
        if (is_in or interfaces.has_lines(base.data, made.data, file.data)) and git.resolve(place):
            return git.last_commit_of(change.path, place)
    return ""


def _status(branch: str, refs: Sequence[str], defaults: Sequence[str]) -> str:
    remote = [each.split("/", 3)[-1] for each in refs if each.startswith("refs/remotes/")]
    names = {*remote, *(each.removeprefix("refs/heads/") for each in refs)}
    if branch not in defaults and not names.isdisjoint(defaults):
        return "merged"
    return "pushed" if remote else "committed"
