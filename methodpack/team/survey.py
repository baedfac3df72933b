"""Bringing the facts of one worktree in line with git: shell edits, commits, reverts and interfaces."""

import os
from collections.abc import Mapping, Sequence

from methodpack.handoff.reflog import OwnCommit
from methodpack.runtime.places import Places
from methodpack.runtime.redaction import excerpt
from methodpack.runtime.repositories import main_of
from methodpack.team import (
    DAY,
    MINUTE,
    activity,
    checkouts,
    following,
    identity,
    interfaces,
    marks,
    moving,
    roster,
)
from methodpack.team.board import Board
from methodpack.team.desk import Desk
from methodpack.team.facts import InterfaceChange, Presence, Touch
from methodpack.team.history import MAX_SUBJECT, GitBlob, GitHistory
from methodpack.team.interfaces import Difference
from methodpack.team.local_facts import Errand, KnownWorktree

MAX_FILES = 300  # Of the uncommitted ones, and of each commit.
MAX_DEPENDENTS = 50  # They serve only until the worker has looked in the reader's own worktree.
ONE_SET = 30 * MINUTE  # Changes that are less far apart belong together.


class Survey:
    """One pass. Without `errand.discover` it only commits or withdraws the facts that are there."""

    def __init__(self, board: Board, places: Places, errand: Errand, known: KnownWorktree) -> None:
        self.store, self.desk, self.now = board
        self.state, self.errand, self.known = places.state, errand, known
        self.git = GitHistory(self.desk.root, places.env)
        asker = self.store.get(Presence, errand.conversation)
        # Since it asked, the worktree may have joined a hub, in another project and under another name.
        self.asker = asker if asker and asker.project == self.desk.project else None
        self.others = [
            each for each in board.changes() if each.commit and each.worktree != self.desk.worktree
        ]

    def run(self) -> KnownWorktree:
        """Return how far it has got."""
        moving.carry_over(self.store, self.git, self.desk, self.known, self.now)
        self.known = self.known.but(
            project=self.desk.project, repository=self.desk.repository, main=main_of(self.desk.root)
        )
        if not self.desk.branch and checkouts.is_combining(self.desk.root):  # A rebase hides the branch.
            return self.known
        # In this order, a file that is committed meanwhile is in both lists and never in neither.
        dirty, head = self.git.dirty(), self.git.head()
        read = self._read_commits()
        examined = self.known.examined if head == self.known.examined_at else {}
        if not checkouts.is_combining(self.desk.root):
            examined = self._uncommitted(dirty, head, examined)
            self._withdraw_all_but(set(dirty))
            self.known = following.follow(self.store, self.git, head, self.known, self.now)
        return self.known.but(commits=read, examined=examined, examined_at=head)

    def _read_commits(self) -> list[str]:
        """Return those that need not be read again."""
        commits = [each for each in self.git.own_commits(self.desk.branch) if each.time > self.now - 7 * DAY]
        unread, since = [each for each in commits if each.id not in self.known.commits], int(self.known.since)
        earlier = self.git.ancestors(self.known.head) if any(each.time == since for each in unread) else {}
        news = [each for each in unread if each.time >= since and each.id not in earlier]
        for commit in unread:
            self._committed(commit, self.errand.discover and commit in news)
        return [each.id for each in commits if self.errand.discover or each not in news]

    def _touches(self, path: str = "") -> list[Touch]:
        found = self.store.about(Touch, self.desk.project, path or f"@{self.desk.worktree}")
        return [each for each in found if each.worktree == self.desk.worktree]

    def _changes(self) -> list[InterfaceChange]:
        return self.store.about(InterfaceChange, self.desk.project, f"@{self.desk.worktree}")

    def _committed(self, commit: OwnCommit, is_news: bool) -> None:
        subject, branch = excerpt(commit.subject, MAX_SUBJECT), excerpt(commit.branch, 100)
        changes = [each for each in self._changes() if each.commit and each.branch == branch]
        pending = [each for each in self._touches() if not each.commit]
        known = {each.path for each in pending}
        if not (is_news or known):
            return
        paths = [each for each in self.git.files_of(commit.id) if is_news or each in known][:MAX_FILES]
        olds, news = (self.git.blobs([f"{commit.id}{side}:{path}" for path in paths]) for side in ("^", ""))
        changed = []
        for path, old, new in zip(paths, olds, news, strict=True):
            mark = marks.of_content(new.data)
            # A commit's time is in whole seconds, so within its second only the content can tell.
            taken = [
                each
                for each in pending
                if each.path == path and (each.time < commit.time or each.mark == mark)
            ]
            for touch in taken:
                self._commit_touch(touch, commit=commit.id, subject=subject, branch=branch, mark=mark)
            if not taken:
                if not is_news or self._is_copy(path, mark):
                    continue
                if all((each.commit, each.mark) != (commit.id, mark) for each in self._touches(path)):
                    activity.touched(self._board(commit.time, branch), path, mark, commit.id, subject)
            self._withdraw_undone([each for each in changes if each.path == path], new.data)
            if found := self._difference(path, old.data, new.data):
                changed.append((path, old, mark, found))
        self._record(changed, commit._replace(branch=branch))

    def _commit_touch(self, touch: Touch, **fields: str) -> None:
        """Store it under an id of its own, so that it outlasts a later edit that is taken back."""
        made = touch.but(**fields)
        name = activity.touch_id(made.project, made.worktree, made.conversation, made.path, made.commit)
        with self.store:
            self.store.revise(touch, withdrawn=True)
            self.store.put(made.but(id=name))

    def _withdraw_undone(self, earlier: Sequence[InterfaceChange], content: bytes | None) -> None:
        """The revert is a change too, which concerns only those who have what it takes back."""
        for each, base in zip(earlier, self.git.blobs([one.base for one in earlier]), strict=True):
            if each.status != "merged" and interfaces.is_undone(each, base.data, content):
                self.store.put(each.but(withdrawn=True))

    def _uncommitted(self, dirty: Sequence[str], head: str, examined: Mapping[str, str]) -> dict[str, str]:
        """Return the mark of each file that has been looked at."""
        recent = sorted((each for each in dirty if self._modified(each) > self.now - DAY), key=self._modified)
        contents = {path: marks.content(f"{self.desk.root}/{path}") for path in recent[-MAX_FILES:]}
        now = {path: marks.of_content(data) for path, data in contents.items()}
        fresh = [path for path in now if examined.get(path) != now[path]]
        pending = {each.path: each for each in self._changes() if not each.commit}
        changed = []
        olds = self.git.blobs([f"{head or 'HEAD'}:{path}" for path in fresh])
        for path, old in zip(fresh, olds, strict=True):
            is_ours = self.errand.discover and self._attribute(path, now[path])
            found = self._difference(path, old.data, contents[path]) if is_ours or path in pending else None
            if found and is_ours:
                changed.append((path, old, now[path], found))
            elif not found and path in pending:
                self.store.put(pending[path].but(withdrawn=True))
        self._record(changed, None)
        return {path: mark for path, mark in now.items() if self.errand.discover or path not in fresh}

    def _attribute(self, path: str, mark: str) -> bool:
        """Record an edit that no hook saw. Return False for a copy of someone else's work."""
        with self.store:
            if any(each.mark == mark and not each.commit for each in self._touches(path)):
                return True
            if self._is_copy(path, mark):
                return False
            activity.touched(self._board(self._modified(path), self.desk.branch), path, mark)
        return True

    def _is_copy(self, path: str, mark: str) -> bool:
        """Tell whether a file is as another worktree left it, as after `git merge --squash`."""
        touches = self.store.about(Touch, self.desk.project, path, 30) if mark != marks.GONE else []
        marked = {each.worktree for each in touches if each.mark == mark}
        return bool(marked) and self.desk.worktree not in marked

    def _difference(self, path: str, before: bytes | None, after: bytes | None) -> Difference | None:
        """Return the file's interface change, unless all of it has come from other worktrees."""
        found = interfaces.between(self.desk.settings, path, before, after)
        theirs = [one for each in self.others if each.path == path for one in each.symbols]
        return None if found and found.symbols and all(each in theirs for each in found.symbols) else found

    def _record(
        self, changed: Sequence[tuple[str, GitBlob, str, Difference]], commit: OwnCommit | None
    ) -> None:
        users = self._dependents({path: found for path, _, _, found in changed}, is_final=bool(commit))
        for path, base, mark, found in changed:
            changes, time = self._changes(), commit.time if commit else self._modified(path)
            same = (
                each
                for each in changes
                if each.path == path
                and (not each.commit or (commit and each.revision == found.revision and each.base == base.id))
            )
            branch = commit.branch if commit else self.desk.branch
            old, author = next(same, None), self._author(path, time, branch)
            together = (
                each.set
                for each in changes
                if (each.conversation, each.branch) == (author.conversation, author.branch)
                and abs(time - each.time) < ONE_SET
            )
            self.store.put(
                InterfaceChange(
                    id=old.id if old else identity.new_id() + identity.new_id(),
                    set=old.set if old else next(together, identity.new_id()),
                    path=path,
                    status="committed" if commit else "uncommitted",
                    commit=commit.id if commit else "",
                    mark=mark,
                    base=base.id,
                    dependents=users[path][:MAX_DEPENDENTS],
                    **found._asdict(),
                    **author.signed(old.time if old and old.revision == found.revision else time),
                )
            )

    def _dependents(self, changed: Mapping[str, Difference], is_final: bool) -> dict[str, Sequence[str]]:
        """Until a file is committed, an edit that changes no further symbol starts no further search."""
        pending = (each for each in self._changes() if not (is_final or each.commit) and each.path in changed)
        known = {each.path: each.dependents for each in pending if each.symbols == changed[each.path].symbols}
        wanted = {path: interfaces.as_changes(path, changed[path].symbols) for path in changed.keys() - known}
        users = interfaces.dependents(self.desk.root, self.state, list(wanted.values()))
        return known | dict(zip(wanted, users, strict=True))

    def _withdraw_all_but(self, dirty: set[str]) -> None:
        facts: list[Touch | InterfaceChange] = [*self._touches(), *self._changes()]
        for each in facts:
            if not each.commit and each.path not in dirty and each.time <= self.now:
                self.store.revise(each, withdrawn=True)

    def _author(self, path: str, time: float, branch: str) -> Desk:
        """Return the desk of whoever touched the file last."""
        if last := max(self._touches(path), key=lambda each: each.time, default=None):
            return self.desk.but(
                person=last.person, conversation=last.conversation, name=last.name, branch=branch
            )
        return self._board(time, branch).desk

    def _board(self, time: float, branch: str) -> Board:
        """Work from before the conversation that asked is its worktree's, and not its own."""
        desk = (roster.seated(self.desk, self.asker) if self.asker else self.desk).but(branch=branch)
        is_its_own = self.asker and time >= int(self.asker.started) - 0.05
        return Board(self.store, desk if is_its_own else desk.but(conversation="", name=""), time)

    def _modified(self, path: str) -> float:
        try:
            return min(os.lstat(f"{self.desk.root}/{path}").st_mtime, self.now)
        except OSError:
            return self.now
