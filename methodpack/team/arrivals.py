"""Working out how other worktrees' work stands in this one: whether it has arrived, and who uses it here."""

import os
from collections.abc import Iterator, Sequence
from functools import cache

from methodpack.runtime.places import Places
from methodpack.team import identity, interfaces, lookup, marks
from methodpack.team.board import Board
from methodpack.team.facts import InterfaceChange, Touch
from methodpack.team.history import MAX_REWRITTEN, GitHistory
from methodpack.team.local_facts import KnownWorktree, Sighting
from methodpack.team.rules.collisions import WARM_FOR
from methodpack.team.settings import TeamSettings
from methodpack.team.store import FactStore

MAX_DEPENDENTS = 300
MAX_VERSIONS = 10  # Of one file, in which work is looked for.

FileWork = Touch | InterfaceChange


def look(board: Board, places: Places, known: KnownWorktree) -> KnownWorktree:
    """Record the sightings, unless nothing that they come from has changed."""
    store, desk, now = board
    changes = [each for each in board.changes() if each.worktree != desk.worktree]
    work: list[FileWork] = [*store.all(Touch, desk.project, since=now - WARM_FOR), *changes]
    work = [each for each in work if each.worktree != desk.worktree and each.repository == desk.repository]
    versions = [each.version for each in (*work, *changes)]
    if (inputs := identity.digest(known.examined_at, known.examined, versions)) == known.sighted:
        return known
    git = GitHistory(desk.root, places.env)
    arrived = set(_merged(store, git, known.examined_at, work)) if work else set()
    arrived.update(_held(git, [each for each in changes if each.repository == desk.repository], arrived))
    with store:
        for fact in (each for each in work if each.id in arrived or isinstance(each, Touch)):
            _note(board, fact, fact.id in arrived)
    _find_dependents(board, places, known, [each for each in changes if each.id not in arrived])
    return known.but(sighted=inputs)


def _find_dependents(
    board: Board, places: Places, known: KnownWorktree, changes: Sequence[InterfaceChange]
) -> None:
    """Search again only after a commit, or an edit of a file that has a word to do with the change."""
    store, desk, _ = board
    texts = {path: marks.content(f"{desk.root}/{path}") or b"" for path in known.examined if changes}
    outdated = []
    for change in changes:
        words = interfaces.words_of(change, marks.content(f"{desk.root}/{change.path}"))
        related = [pair for pair in known.examined.items() if any(each in texts[pair[0]] for each in words)]
        seen = store.get(Sighting, lookup.sighting_id(desk, change))
        basis = identity.digest(known.examined_at, change.mark, change.revision, related)
        if not seen or seen.basis != basis:
            outdated.append((change, basis))
    wanted = [interfaces.as_changes(each.path, each.symbols) for each, _ in outdated]
    users = interfaces.dependents(desk.root, places.state, wanted)
    edited = {each.path for each in store.about(Touch, desk.project, f"@{desk.worktree}")}
    for (change, basis), paths in zip(outdated, users, strict=True):
        _note(board, change, False, _foremost(paths, edited, desk.settings), basis)


def _merged(store: FactStore, git: GitHistory, head: str, work: Sequence[FileWork]) -> Iterator[str]:
    """Yield the ids of the work that the branch has taken in, be it merged, rebased or squashed.

    A file that has arrived brings all that was done to it before on its branch.
    """
    ancestors = git.ancestors(head)
    yield from (each.id for each in work if each.commit in ancestors)
    if not (work := [each for each in work if each.commit not in ancestors]):
        return
    history = {each.path: list[tuple[str, int]]() for each in work}
    for path, blob, time in git.versions(head):
        history.get(path, []).append((blob, time))
    in_head = dict(zip(history, git.blobs([f"HEAD:{path}" for path in history]), strict=True))

    @cache
    def forked(worktree: str, commit: str) -> tuple[GitHistory, str]:
        """Return a clone that has the commit, and the last commit before it that this branch has too."""
        known = store.get(KnownWorktree, worktree)
        source = git._replace(root=known.root) if known and os.path.exists(f"{known.root}/.git") else git
        return source, next(
            (each for each in source.ancestors(commit, MAX_REWRITTEN) if each in ancestors), ""
        )

    def has_arrived(fact: FileWork) -> bool:
        since = [blob for blob, time in history[fact.path] if time >= int(fact.time)][-MAX_VERSIONS:]
        files = [each.data for each in (in_head[fact.path], *git.blobs(since))]
        if fact.mark in map(marks.of_content, files):
            return True
        source, fork = forked(fact.worktree, fact.commit) if since else (git, "")
        if not fork:
            return False
        before, after = source.blobs([f"{commit}:{fact.path}" for commit in (fork, fact.commit)])
        return any(interfaces.has_lines(before.data, after.data, each) for each in files)

    whole = set()
    for fact in sorted(work, key=lambda each: (each.time, each.version), reverse=True):
        if (line := _line(fact)) in whole or has_arrived(fact):
            whole.add(line)
            yield fact.id


def _held(git: GitHistory, changes: Sequence[InterfaceChange], merged: set[str]) -> Iterator[str]:
    """Yield the ids of the other changes that the files here hold, committed or not."""
    changes = sorted(changes, key=lambda each: (each.time, each.version), reverse=True)
    changes = [each for each in changes if each.id not in merged]
    redone: dict[tuple[str, ...], set[str]] = {}  # The symbols that are here in a later form.
    for change, base in zip(changes, git.blobs([each.base for each in changes]), strict=True):
        later = redone.setdefault(_line(change), set())
        left = [each for each in change.symbols if each["symbol"] not in later]
        content = marks.content(f"{git.root}/{change.path}")
        if (change.symbols and not left) or interfaces.is_in(change.but(symbols=left), base.data, content):
            later.update(each["symbol"] for each in change.symbols)
            yield change.id


def _foremost(paths: Sequence[str], edited: set[str], settings: TeamSettings) -> list[str]:
    """Return the dependents to keep: first those that were edited here, and one of each area."""
    first = {settings.area_of(path): path for path in reversed(paths)}
    wanted = {*edited, *first.values()}
    return sorted(paths, key=lambda path: path not in wanted)[:MAX_DEPENDENTS]


def _line(fact: FileWork) -> tuple[str, ...]:
    return type(fact).__name__, fact.worktree, fact.branch, fact.path


def _note(board: Board, fact: FileWork, arrived: bool, users: Sequence[str] = (), basis: str = "") -> None:
    store, desk, now = board
    old = store.get(Sighting, name := lookup.sighting_id(desk, fact))
    is_usual = old is None and isinstance(fact, Touch) and not arrived
    if not is_usual and (old and (old.mark, old.arrived, old.basis)) != (fact.mark, arrived, basis):
        store.put(
            Sighting(
                id=name,
                time=now,
                of=fact.id,
                mark=fact.mark,
                arrived=arrived,
                dependents=users,
                basis=basis,
                project=desk.project,
                worktree=desk.worktree,
            )
        )
