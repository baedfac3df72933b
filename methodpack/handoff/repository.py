"""What git knows of the project. Without git, or outside a repository, every answer is empty."""

import hashlib
import os
import subprocess
from collections.abc import Collection

from methodpack.handoff import reflog
from methodpack.handoff.reflog import OwnCommit
from methodpack.runtime.git import run_git
from methodpack.runtime.places import Places
from methodpack.runtime.repositories import address

SECONDS = 2  # A host is waiting, and a handoff that lacks a detail is better than none.


def branch(places: Places) -> str:
    return _git(places, "symbolic-ref", "--quiet", "--short", "HEAD").strip()


def commit(places: Places) -> str:
    return _git(places, "rev-parse", "--quiet", "--verify", "HEAD").strip()


def uncommitted(places: Places) -> list[str]:
    status = _git(places, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    return [line[3:] for line in status.split("\0") if line]


def own_commits(places: Places, since: float) -> list[OwnCommit]:
    """The commits made here since then, oldest first, with the ids that they have now."""
    log = _git(places, "log", f"--since=@{since // 1:.0f}", "-n50", "--format=%h%x00%ct%x00%at%x00%s")
    rows = (line.split("\0") for line in log.split("\n") if line)
    found = [OwnCommit(name, int(time), int(authored), subject) for name, time, authored, subject in rows]
    if found and (entries := _git(places, *reflog.ARGUMENTS)):
        made = reflog.own_commits(entries, reflog.WRITTEN + reflog.TAKEN_IN)
        own = {(each.authored, each.subject) for each in made}
        found = [each for each in found if (each.authored, each.subject) in own]
    return found[::-1]


def files_of(places: Places, commits: Collection[OwnCommit]) -> list[str]:
    ids = [each.id for each in commits]
    names = _git(places, "log", "--no-walk", "-z", "--name-only", "--format=", *ids, "--") if ids else ""
    return [name for name in names.split("\0") if name]


def line_counts(places: Places, since: float) -> dict[str, tuple[int, int]]:
    """The lines added and removed in each tracked file, since the last commit before that time."""
    base = _git(places, "rev-list", "-1", f"--before=@{since // 1:.0f}", "HEAD").strip() if since else ""
    output = _git(places, "diff", "--numstat", "-z", "--no-renames", "--no-textconv", base or "HEAD", "--")
    rows = (row.split("\t", 2) for row in output.split("\0") if row[:1].isdigit())
    return {path: (int(added), int(removed)) for added, removed, path in rows}


def untracked(places: Places) -> list[str]:
    names = _git(places, "ls-files", "-z", "--others", "--exclude-standard")
    return [name for name in names.split("\0") if name]


def identity(places: Places) -> tuple[str, ...]:
    """What a teammate's checkout has too. A fork shares the first commit, and a shallow clone the remote."""
    return tuple(sorted(_remotes(places) | _first_commit(places) or _name(places)))


def is_project(places: Places, marks: Collection[str]) -> bool:
    # In order of cost: finding the first commit walks the whole history.
    return any(not own(places).isdisjoint(marks) for own in (_name, _remotes, _first_commit))


def _name(places: Places) -> set[str]:
    return {_mark("name", os.path.basename(places.project))}


def _first_commit(places: Places) -> set[str]:
    roots = _git(places, "rev-list", "--first-parent", "--max-parents=0", "HEAD").split()
    return {_mark("commit", root) for root in roots}


def _remotes(places: Places) -> set[str]:
    lines = _git(places, "config", "--get-regexp", r"^remote\.(origin|upstream)\.url$").splitlines()
    return {_mark("remote", address(line.partition(" ")[2])) for line in lines}


def _mark(kind: str, value: str) -> str:
    return hashlib.sha256(os.fsencode(f"{kind}:{value}")).hexdigest()[:32]


def _git(places: Places, *arguments: str) -> str:
    path = os.pathsep.join(filter(None, (places.env.get("PATH"), os.defpath)))  # A GUI launcher's is bare.
    # Without the lock, so that the agent's own git commands never trip over ours.
    options = ("--no-optional-locks", "-c", "log.showSignature=false")
    try:
        done = run_git([*options, *arguments], places.project, {**places.env, "PATH": path}, timeout=SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return os.fsdecode(done.stdout) if done and done.returncode == 0 else ""
