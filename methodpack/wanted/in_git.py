"""What git sees of a project: the files that it tracks, and those that it ignores."""

import os
from collections.abc import Iterable

from methodpack.errors import Refusal
from methodpack.formats import conflicts
from methodpack.intent.lockfile import lock_file
from methodpack.runtime.git import run_git
from methodpack.runtime.places import Places, git_root, inside
from methodpack.storage import Disk, receipt


def tracked_files(places: Places, among: Iterable[str] = ()) -> set[str]:
    if not git_root(places.project):
        return set()
    done = run_git(["--literal-pathspecs", "ls-files", "-z", "--", *among], places.project, places.env)
    if done is None:
        hint = "Install git, or use another --scope."
        raise Refusal("git is needed to keep the local scope out of this repository's commits", hint)
    if done.returncode:
        raise Refusal(f"git failed: {os.fsdecode(done.stderr).strip()}", path=places.project)
    return {f"{places.project}/{name}" for name in os.fsdecode(done.stdout).split("\0") if name}


def with_markers(places: Places) -> set[str]:
    """Return the tracked files that may have conflict markers, even if they were committed so."""
    # Hosts read a project's top folder and its dot folders, so a large tree need not be searched.
    search = ("grep", "-lIz", "--no-recurse-submodules", "-e", conflicts.OPENING.decode())
    done = run_git([*search, "--", ":(glob).*/**", ":(glob)*"], places.project, places.env)
    return {
        f"{places.project}/{name}" for name in os.fsdecode(done.stdout if done else b"").split("\0") if name
    }


def is_personal(path: str) -> bool:
    """Tell whether a file of the project scope's is one that git should not see."""
    return ".local." in os.path.basename(path) or path.endswith("/info/exclude")


def ignored(places: Places, paths: Iterable[str]) -> dict[str, str]:
    """Return those of the project's paths that git ignores, each with the rule that does it."""
    feed = b"\0".join(os.fsencode(path) for path in paths if inside(path, places.project))
    if not (feed and git_root(places.project)):
        return {}
    done = run_git(["check-ignore", "--stdin", "-z", "--verbose"], places.project, places.env, feed=feed)
    words = os.fsdecode(done.stdout if done else b"").split("\0")
    rows = zip(words[::4], words[1::4], words[2::4], words[3::4], strict=False)
    return {path: f"{file}:{line}: {rule}" for file, line, rule, path in rows if not rule.startswith("!")}


def ignored_by_rule(disk: Disk, scope: str) -> dict[str, list[str]]:
    """Return what the project scope has installed and git would not commit, under each rule that hides it."""
    if scope != "project" or not git_root(disk.places.project):
        return {}
    last, places = receipt.read(disk, scope), disk.places
    paths = [path for path in last.files if path.endswith("/SKILL.md") or "/skills/" not in path]
    paths += [*(part.path for part in last.parts), *(places.card_file(scope, name) for name in last.packs)]
    paths += [places.config_file(scope), lock_file(places, scope)] if last.packs else []
    paths = [path for path in paths if not is_personal(path)]
    found: dict[str, list[str]] = {}
    for path, rule in ignored(places, dict.fromkeys(map(disk.real, paths))).items():
        found.setdefault(rule, []).append(path)
    return found
