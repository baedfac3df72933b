"""Who would be affected by a file, by a commit or by the uncommitted work: the answer of `impact-of`."""

import os
from collections.abc import Iterator, Mapping, Sequence

from methodpack import impact
from methodpack.errors import Refusal
from methodpack.runtime.places import Places
from methodpack.team import arguments, globs, interfaces, marks, wording
from methodpack.team.arguments import FileTarget
from methodpack.team.board import Board
from methodpack.team.consulting import TeamReport
from methodpack.team.desk import Desk
from methodpack.team.history import GitHistory

MAX_FILES = 300
MAX_NAMED = 20  # Dependents on a line. `--json` has them all.

Symbols = Sequence[Mapping[str, str]]


def impact_of(board: Board, places: Places, word: str = "", commit: str = "") -> TeamReport:
    desk, git = board.desk, GitHistory(board.desk.root, places.env)
    if not os.path.exists(f"{desk.root}/.git"):
        raise Refusal(f"{desk.root} is no git repository", "Run this in one, or run `git init`.")
    resolved = commit and git.resolve(commit.replace("\0", ""))
    if commit and not resolved:
        raise Refusal(f"there is no commit '{commit}'", "Give one that `git log` shows here.")
    target = arguments.target(desk, places, word) if word else None
    paths = _within(target, desk, git.files_of(resolved) if commit else git.dirty())
    changed = dict(_changed(git, desk, paths, resolved))
    if target and not changed and not commit:
        changed = dict.fromkeys(_within(target, desk, git.files()), ())
        if not changed:
            hint = "Name source or contract files of this worktree that git does not ignore."
            raise Refusal(f"there is no file {target.name}", hint)
    wanted = [interfaces.as_changes(*pair) for pair in changed.items()]
    lines, files = [], []
    for path, users in zip(changed, interfaces.dependents(desk.root, places.state, wanted), strict=True):
        areas = sorted({desk.settings.area_of(each) for each in users})
        owners = {name for area in areas for name in desk.settings.owners.get(area, ())}
        people = sorted(owners | {wording.author(each) for each in board.others() if each.area in areas})
        files.append(
            {"path": path, "symbols": changed[path], "dependents": users, "areas": areas, "people": people}
        )
        lines += [path, *(f" {each}" for each in wording.symbols(changed[path]))]
        lines.append(f" Dependents: {wording.some(users, MAX_NAMED) or 'none'}")
        lines += [f" Concerns: {', '.join(people)}"] * bool(people)
    return TeamReport(lines or ["No exported symbol and no contract has changed."], {"files": files})


def _within(target: FileTarget | None, desk: Desk, paths: Sequence[str]) -> list[str]:
    """Return those that others can depend on. A file that is named by itself always counts."""
    if target and target.name in paths:
        return [target.name]
    inside = (each for each in paths if not target or globs.covers(target.globs, each))
    found = [each for each in inside if impact.language_of(each) or desk.settings.is_contract(each)]
    if len(found) > MAX_FILES:
        raise Refusal(f"that is {len(found):,} files", f"Give a path or a glob for at most {MAX_FILES}.")
    return found


def _changed(git: GitHistory, desk: Desk, paths: Sequence[str], commit: str) -> Iterator[tuple[str, Symbols]]:
    """Yield each file whose interface a commit changed, or without one the uncommitted work."""
    olds = git.blobs([f"{commit}^:{path}" if commit else f"HEAD:{path}" for path in paths])
    if commit:
        news = [each.data for each in git.blobs([f"{commit}:{path}" for path in paths])]
    else:
        news = [marks.content(f"{desk.root}/{path}") for path in paths]
    for path, old, new in zip(paths, olds, news, strict=True):
        if found := interfaces.between(desk.settings, path, old.data, new):
            yield path, found.symbols
