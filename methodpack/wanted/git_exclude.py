"""What git sees of a project, and keeping the local scope out of its sight."""

import os
import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from methodpack.errors import Refusal
from methodpack.formats import blocks, parts
from methodpack.formats.address import Address
from methodpack.formats.parts import Part
from methodpack.intent import overlays
from methodpack.intent.lockfile import lock_file
from methodpack.runtime.git import run_git
from methodpack.runtime.places import Places, git_root, inside, slashed
from methodpack.runtime.repositories import own_folder, shared_folder
from methodpack.storage import Disk, Policy, Receipt, receipt
from methodpack.wanted.install import Install
from methodpack.wanted.model import Wanted, WantedPart
from methodpack.wanted.plugin_folders import all_folders
from methodpack.wanted.skills import copies


def tracked_files(places: Places, among: Iterable[str] = ()) -> set[str]:
    listing = (
        _git(places, "--literal-pathspecs", "ls-files", "-z", "--", *among)
        if git_root(places.project)
        else ""
    )
    return {f"{places.project}/{name}" for name in listing.split("\0") if name}


def is_personal(path: str) -> bool:
    """Tell whether a file of the project scope's is one that git should not see."""
    return ".local." in os.path.basename(path) or path.endswith("/info/exclude")


def personal_block(disk: Disk, paths: Iterable[str]) -> list[WantedPart]:
    return _ignoring(disk, paths, (), keep=False, name="personal")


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


def ignore_block(
    disk: Disk, installs: Sequence[Install], wanted: Wanted, last: Receipt, policy: Policy
) -> list[WantedPart]:
    """Return the block that hides what the scope adds. A file with the user's own text stays in sight."""
    places = disk.places
    made = {path for path, shared in last.shared.items() if shared.original is None}

    in_project = receipt.read(disk, "project").shared

    def only_ours(part: Part) -> bool:
        if disk.real(part.path) in in_project:
            return is_personal(part.path)
        text = disk.text(part.path)
        if part.format == "block":
            return not blocks.without_blocks(text or "").strip()
        return text is None or disk.real(part.path) in made or bool(policy.adopt)

    paths = {
        *(folder for each in installs for folder in _folders(each)),
        *(file.path for file in wanted.files),
        *(each.part.path for each in wanted.parts if only_ours(each.part)),
        *(places.card_file("local", each.name) for each in installs),
        *([lock_file(places, "local")] if installs else []),
        *(folder for folder in [overlays.folder(places, "local")] if disk.files_below(folder)),
        *(
            path
            for path in [places.config_file("local")]
            if disk.entry(path) and (installs or not policy.held)
        ),
    }
    written = [part.value for part in last.parts if part.format == "ignore"]
    return _ignoring(disk, paths, written, keep=bool(policy.held))


def has_local_block(disk: Disk) -> bool:
    """Tell whether the local scope has written here. The block moves with the checkout, unlike a receipt."""
    return any(
        parts.read(disk.text(each.part.path) or "", each.part) for each in _ignoring(disk, ["x"], (), False)
    )


def _folders(install: Install) -> list[str]:
    whole = all_folders(install)
    return [
        *whole,
        *(each.folder for each in copies(install) if not any(inside(each.folder, one) for one in whole)),
    ]


def _ignoring(
    disk: Disk, paths: Iterable[str], written: Sequence[str], keep: bool, name: str = "local"
) -> list[WantedPart]:
    """Return the block with these paths. With `keep` the `written` lines stay, for a held pack."""
    places = disk.places
    relative = {slashed(os.path.relpath(disk.real(path), places.project)) for path in paths}
    if not (relative or keep) or not git_root(places.project):
        return []
    own, shared = own_folder(places.project), shared_folder(places.project)
    # All worktrees of a repository share the file, so each has a block of its own.
    name += (
        ""
        if own == f"{places.project}/.git"
        else "-" + re.sub(r"[^a-z0-9]+", "-", os.path.basename(own).lower())
    )
    part = Part("", f"{shared}/info/exclude", "ignore", Address(tag=name), "")
    lines = ["/" + re.sub(r"([][*?\\ ])", r"\\\1", path) + "\n" for path in sorted(relative)]
    for body in written or parts.read(disk.text(part.path) or "", part) if keep else ():
        lines = sorted({*lines, *body.splitlines(keepends=True)})
    return [WantedPart(replace(part, value="".join(lines)))] if lines else []


def _git(places: Places, *arguments: str) -> str:
    done = run_git(arguments, places.project, places.env)
    if done is None:
        hint = "Install git, or use another --scope."
        raise Refusal("git is needed to keep the local scope out of this repository's commits", hint)
    if done.returncode:
        raise Refusal(f"git failed: {os.fsdecode(done.stderr).strip()}", path=places.project)
    return os.fsdecode(done.stdout)
