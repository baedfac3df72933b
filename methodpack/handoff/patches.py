"""Uncommitted work as a patch: making one for `export`, and applying one for `import`."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from methodpack.errors import Refusal
from methodpack.handoff import envelope, files, keys, repository
from methodpack.handoff.envelope import Verified
from methodpack.handoff.record import Patch, Record
from methodpack.runtime.git import run_git
from methodpack.runtime.places import Places, inside
from methodpack.runtime.redaction import redact
from methodpack.storage import Plan

MAX_BYTES = 8 * 2**20
MAX_READ = 8 * MAX_BYTES  # Of new files, which take little room in a patch if they were only moved.
# Whatever the user's configuration says, so that any git can apply the result.
_DIFF = "diff --binary --no-color --no-ext-diff --no-textconv --find-renames --unified=3 --ignore-submodules"
_PREFIXES = ("--src-prefix=a/", "--dst-prefix=b/")
_ADD = "--literal-pathspecs add --intent-to-add --pathspec-from-file=- --pathspec-file-nul"
# Code gives names such as `key` the value of an expression, which is no secret.
_EXPRESSION = r"(?: :?= [A-Za-z_]|[:=] ?(?=[A-Za-z_][\w.]*(?:[(\[,;)]| [=|])))[\w.]*"
_TOO_LARGE = f"the uncommitted work is over {MAX_BYTES // 2**20} MB"
_AS_A_COMMIT = "Commit it and push it instead, or have git ignore it."


def attach(places: Places, record: Record, allow_secrets: bool, dry_run: bool, output: str) -> Verified:
    """Return the handoff with the uncommitted work but for the `output` file, signed under a new id."""
    if not (base := repository.commit(places)):
        raise Refusal("a patch needs a git repository with a commit", "Commit once, or leave out --patch.")
    diff = _uncommitted(places, output)
    if not diff:
        raise Refusal("there is no uncommitted work here", "Leave out --patch.")
    if len(diff) > MAX_BYTES:
        raise Refusal(_TOO_LARGE, _AS_A_COMMIT)
    if not allow_secrets and (suspects := list(_secret_lines(diff))):
        hint = "A patch cannot be redacted. Take them out, or pass --allow-secrets if they are harmless."
        raise Refusal(f"these lines seem to hold secrets: {', '.join(suspects[:10])}", hint)
    current = tuple(
        files.describe(places, each.path) if files.in_project(places, each.path) else each
        for each in record.files
    )
    patched = replace(record, id=secrets.token_hex(6), files=current, patch=Patch(base, diff))
    return envelope.sign(patched, keys.signing_key(places, dry_run))


def _uncommitted(places: Places, output: str) -> bytes:
    """Return the diff from the last commit. Git sees a move once new files are in a copy of the index."""
    project, new = places.project, _new_files(places, output)
    found = _git(places, project, "rev-parse", "--git-path", "index", "--git-path", "objects").splitlines()
    index, objects = (Path(project, os.fsdecode(each)) for each in found)
    with TemporaryDirectory() as scratch:
        if index.exists():
            shutil.copy2(index, scratch)  # With its time, by which git knows which files to read again.
        Path(scratch, "info").mkdir()
        Path(scratch, "info/alternates").write_bytes(bytes(objects))
        aimed = {"GIT_INDEX_FILE": f"{scratch}/index", "GIT_OBJECT_DIRECTORY": scratch}
        git = partial(_git, places, project, "-c", "core.splitIndex=false", aimed=aimed)
        if new:
            git(*_ADD.split(), feed=b"\0".join(new))
        # The patch of a plain renaming has no mode, so it would not tell that a link was moved.
        _refuse_links(git("diff", "--raw", "--ignore-submodules", "HEAD", "--"))
        return git(*_DIFF.split(), *_PREFIXES, "HEAD", "--")


def _new_files(places: Places, output: str) -> list[bytes]:
    listed = _git(places, places.project, "ls-files", "-z", "--others", "--exclude-standard").split(b"\0")
    found, size = [], 0
    for path in filter(None, listed):
        if (full := f"{places.project}/{os.fsdecode(path)}") == output or _is_ours(places, full):
            continue
        if os.path.isdir(full) or os.lstat(full).st_size > MAX_BYTES:
            raise Refusal("this is too much for a patch", _AS_A_COMMIT, path=full)
        if (size := size + os.lstat(full).st_size) > MAX_READ:
            raise Refusal(_TOO_LARGE, _AS_A_COMMIT)
        found.append(path)
    return found


def apply(plan: Plan, patch: Patch) -> list[str]:
    """Plan the patch and return its paths, or none if it is applied already.

    Git works on copies, so that the change goes through the draft: whole or not at all, and open to `undo`.
    """
    places, draft = plan.places, plan.draft
    _refuse_links(patch.diff)
    with TemporaryDirectory() as temporary:
        scratch = os.path.realpath(temporary)
        paths = _paths(places, scratch, patch)
        for path in paths:
            if (
                os.path.isabs(path)
                or ".." in Path(path).parts
                or not draft.is_projects(draft.real(f"{places.project}/{path}"))
            ):
                raise Refusal(
                    f"the patch names {path!r}, which is outside the project's files", "Ask its sender."
                )
        # A patch has the repository's line ends, and git needs its settings to convert the checkout's.
        attributes = {str(folder / ".gitattributes") for path in paths for folder in Path(path).parents}
        for path in {*paths, *attributes}:
            full = f"{places.project}/{path}"
            if os.path.isfile(full) and (entry := draft.entry(full)):
                (copy := Path(scratch, path)).parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(entry.data)
                copy.chmod(entry.mode & 0o777 | 0o600)
        if not _patch_copies(places, scratch, patch):
            return []
        _plan_copies(plan, scratch, paths)
    return paths


def _paths(places: Places, scratch: str, patch: Patch) -> list[str]:
    """Return the paths that a patch names. Git lists a renamed file's old name only in reverse."""
    listings = (
        _git(places, scratch, "apply", "--numstat", "-z", *way, feed=patch.diff) for way in ((), ("-R",))
    )
    rows = b"".join(listings).split(b"\0")
    return list(dict.fromkeys(os.fsdecode(row.split(b"\t", 2)[-1]) for row in rows if row))


def _patch_copies(places: Places, scratch: str, patch: Patch) -> bool:
    """Apply the patch in the scratch folder. Return False if it is applied already."""
    git_dir = f"{places.project}/.git"
    command = [f"--git-dir={git_dir}", f"--work-tree={scratch}"] if os.path.exists(git_dir) else []
    command += ["apply", "--whitespace=nowarn"]
    try:
        _git(places, scratch, *command, feed=patch.diff)
    except Refusal as refusal:
        check = [*command, "--reverse", "--check"]
        done = run_git(check, scratch, _outside(places, scratch), feed=patch.diff)
        if done and done.returncode == 0:
            return False
        base = re.sub("[^0-9a-f]", "", patch.base)[:12]
        hint = f"It was made on commit {base}. Put your own changes aside, check that out, and retry."
        raise Refusal(f"the patch does not apply ({refusal.cause})", hint) from None
    return True


def _plan_copies(plan: Plan, scratch: str, paths: list[str]) -> None:
    """Plan for the project's files what became of their copies."""
    project, draft = plan.places.project, plan.draft
    kept = {Path(path) for path in paths if Path(scratch, path).is_file()}
    needed = {folder for path in kept for folder in path.parents}
    for path in sorted({*map(Path, paths)} - kept):
        # A file that makes way for a folder, or a folder for a file, must go before anything is written.
        if in_the_way := path if path in needed else next((up for up in path.parents if up in kept), None):
            draft.delete_first(draft.real(f"{project}/{path}"), draft.real(f"{project}/{in_the_way}"))
        else:
            draft.delete(f"{project}/{path}")
            draft.prune(f"{project}/{folder}" for folder in path.parents[:-1])
    for path in sorted(kept):
        copy = Path(scratch, path)
        draft.write(f"{project}/{path}", copy.read_bytes(), bool(copy.stat().st_mode & 0o100))


def _is_ours(places: Places, path: str) -> bool:
    """Return whether a new file is methodpack's state, or an earlier export left in the checkout."""
    if path.endswith(".json") and os.path.isfile(path) and os.access(path, os.R_OK):
        with open(path, "rb") as file:
            if re.match(rb'{\s*"format": \d+,\s*"record": {\s*"id"', file.read(80)):
                return True
    return inside(path, places.state)


def _refuse_links(diff: bytes) -> None:
    """Go by the modes in a patch, or in the lines of `git diff --raw`."""
    in_patch = rb"(?:(?:new|old|deleted) (?:file )?mode|index \S+) 1[26]0000$"
    if re.search(rb"(?m)^(?:%b|:(?:\d+ )?1[26]0000 )" % in_patch, diff):
        raise Refusal("a patch cannot carry a symbolic link or a submodule", _AS_A_COMMIT)


def _secret_lines(diff: bytes) -> Iterator[str]:
    path, number = "", 0
    for line in diff.decode(errors="replace").split("\n"):
        if line.startswith("+++ "):
            path = line[4:].strip('"\t').removeprefix("b/")
        elif hunk := re.match(r"@@ \S+ \+(\d+)", line):
            number = int(hunk[1])
        elif line.startswith(("+", " ")):
            if line[0] == "+" and redact(plain := re.sub(_EXPRESSION, " ", line[:2000])) != plain:
                yield f"{path}:{number}"
            number += 1


def _outside(places: Places, folder: str) -> dict[str, str]:
    """Return an environment in which git looks for no repository above the folder."""
    return {**places.env, "GIT_CEILING_DIRECTORIES": os.path.dirname(folder)}


def _git(
    places: Places, folder: str, *arguments: str, feed: bytes = b"", aimed: Mapping[str, str] = {}
) -> bytes:
    done = run_git(
        ["--no-optional-locks", *arguments], folder, _outside(places, folder), feed=feed, aimed=aimed
    )
    if done is None:
        raise Refusal("cannot find the program 'git'", "Install it, or add its folder to PATH.")
    if done.returncode:
        cause = " ".join(done.stderr.decode(errors="replace").replace("error: ", "").split())
        raise Refusal(f"git says: {''.join(filter(str.isprintable, cause[:300]))}", "Check `git status`.")
    return done.stdout
