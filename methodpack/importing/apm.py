"""The packages that apm has installed, from its manifest and its lock file."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec
from msgspec import Struct
from yaml import safe_dump

from methodpack.errors import Refusal, naming
from methodpack.formats import yaml
from methodpack.formats.address import Address
from methodpack.formats.endings import lf
from methodpack.importing import apm_hooks
from methodpack.importing.found import Found, read_record
from methodpack.packs.tree import contained, join
from methodpack.storage import Disk, Draft, digest

_SECTIONS = ("dependencies", "devDependencies")
# The hosts that load what apm puts in each folder.
_HOSTS = {
    ".claude": "claude-code",
    ".codex": "codex",
    ".gemini": "gemini",
    ".cursor": "cursor",
    ".kiro": "kiro",
    **dict.fromkeys((".github", ".copilot"), "copilot"),
    **dict.fromkeys((".opencode", ".config/opencode"), "opencode"),
    **dict.fromkeys((".windsurf", ".codeium/windsurf"), "windsurf"),
}


class _Package(Struct, frozen=True):
    repo_url: str
    name: str = ""
    package_type: str = ""
    host: str = "github.com"
    port: int | None = None
    source: str = ""  # Its kind, where that is not git.
    local_path: str = ""
    virtual_path: str = ""
    resolved_commit: str = ""
    resolved_ref: str = ""
    constraint: str = ""
    resolved_by: str = ""  # The package that needs it.
    deployed_files: list[str] = []
    deployed_file_hashes: dict[str, str] = {}

    @property
    def key(self) -> str:
        return self.local_path or join(self.repo_url, self.virtual_path)

    @property
    def folder(self) -> str:
        return self.key.rstrip("/").rpartition("/")[2]

    @property
    def hook_owners(self) -> set[str]:
        """The names under which apm may have recorded its hooks."""
        names = (f"_local/{self.folder}",) if self.local_path else (self.key, f"{self.host}/{self.key}")
        return {each.lower() for each in (*names, self.folder)}

    def is_named_by(self, dependency: object) -> bool:
        """Tell whether an entry of the manifest, in any of its spellings, means this package."""
        table = dependency if isinstance(dependency, dict) else {"git": dependency}
        repository = re.sub(r"(\.git)?(#.*)?$", "", str(table.get("git", "")), count=1)
        written = join(repository, str(table.get("path", ""))).rstrip("/").lower()
        return re.search(rf"(^|[/:]){re.escape(self.key.rstrip('/').lower())}$", written) is not None


class _ApmLock(Struct, frozen=True):
    dependencies: list[_Package] = []
    mcp_config_provenance: dict[str, str] = {}  # The name of the package that each server comes with.


def find(disk: Disk, scope: str, loose: Mapping[str, tuple[str, ...]]) -> Iterator[Found]:
    top = disk.places.home if scope == "user" else disk.places.project
    folder = f"{top}/.apm" if scope == "user" else top
    manifest, lock = f"{folder}/apm.yml", f"{folder}/apm.lock.yaml"
    document = read_record(disk, manifest, dict[str, Any], yaml.parse)
    locked = read_record(disk, lock, _ApmLock, yaml.parse)
    packages = locked.dependencies
    listed = [each for section in _SECTIONS for each in _dependencies(document, section)]
    for entry in (each for each in listed if not any(package.is_named_by(each) for package in packages)):
        problem = Refusal("is not in apm's lock file", "Run `apm install`, and import again.", path=manifest)
        yield Found("plugin", str(entry), "apm", problem=problem)
    for package in packages:
        hooks = apm_hooks.removals(disk, top, package.hook_owners)
        found = Found(
            "plugin",
            package.folder,
            "apm",
            _source(package),
            subs=("", "skills", ".apm/skills"),
            commit=package.resolved_commit,
            ties=frozenset(f"apm {each}" for each in (package.key, package.resolved_by) if each),
            records={manifest: partial(_unlist, package), lock: partial(_unlock, package), **hooks},
        )
        if package.source not in ("", "local", "git"):
            cause = f"its source is of the kind '{package.source}', not git or a folder"
            found = replace(found, problem=Refusal(cause, "Keep it with apm."))
        elif package.name in locked.mcp_config_provenance.values():
            command = f"methodpack install {shlex.quote(found.source)} --scope {scope}"
            hint = f"Uninstall it with apm, and then run `{command}`."
            cause = "it has MCP servers, which only apm can take out of your hosts' settings"
            found = replace(found, problem=Refusal(cause, hint))
        elif not (package.resolved_by or any(map(package.is_named_by, listed))):
            hint = "Write it there as OWNER/REPO, or run `apm prune`."
            found = replace(found, problem=Refusal(f"has no entry for {package.key}", hint, path=manifest))
        yield from _deployed(disk, top, found, package, loose)


def _source(package: _Package) -> str:
    if package.local_path:
        return package.local_path
    ref, port = package.constraint or package.resolved_ref, f":{package.port}" * bool(package.port)
    selectors = f"@{ref}" * bool(ref) + f"//{package.virtual_path}" * bool(package.virtual_path)
    return f"https://{package.host}{port}/{package.repo_url}{selectors}"


def _deployed(
    disk: Disk, top: str, found: Found, package: _Package, loose: Mapping[str, tuple[str, ...]]
) -> Iterator[Found]:
    """Yield each skill of a package that has only skills, or else the package as a whole."""
    inside = [each for each in package.deployed_files if contained("", each) == each.rstrip("/")]
    matches = [(each, re.match(r"(.*?/skills/)([^/]+)", each)) for each in inside]
    skills: dict[str, dict[str, None]] = {}
    for match in (match for _, match in matches if match):
        path = disk.unfollowed(f"{top}/{match[0]}")
        skills.setdefault(match[2], {}).update({path: None} if path in loose.get(match[2], ()) else {})
    files = tuple(disk.unfollowed(f"{top}/{each}") for each, match in matches if not match)
    hashes = {disk.real(f"{top}/{each}"): package.deployed_file_hashes.get(each, "") for each in inside}
    found = replace(
        found, untouched=frozenset(path for path in hashes if _has_hash(disk, path, hashes[path]))
    )
    paths = [*(f"{top}/{each}" for each, match in matches if not match), *found.records]
    hosts = tuple(_HOSTS[each] for each in _HOSTS if any(path.startswith(f"{top}/{each}/") for path in paths))
    # The instructions of apm's own layout leave no file for a host that has no rules.
    if files or hosts or not skills or package.package_type == "apm_package":
        copies = sum(map(tuple, skills.values()), ())
        yield replace(found, subs=("",), files=files, copies=copies, hosts=hosts)
    else:
        yield from (replace(found, kind="skill", name=name, copies=tuple(skills[name])) for name in skills)


def _has_hash(disk: Disk, path: str, recorded: str) -> bool:
    data = disk.read(path) if os.path.isfile(path) else None
    return data is not None and recorded.removeprefix("sha256:") in (digest(data), digest(lf(data)))


def _dependencies(manifest: Mapping[str, Any], section: str) -> list[Any]:
    listed = manifest[section].get("apm") if isinstance(manifest.get(section), dict) else None
    return listed if isinstance(listed, list) else []


def _unlist(package: _Package, draft: Draft, path: str) -> None:
    """Take the package out of the manifest, which is the user's own text."""
    text = draft.text(path) or ""
    for section in _SECTIONS:
        listed = _dependencies(yaml.parse(text) or {}, section)
        if (kept := [each for each in listed if not package.is_named_by(each)]) == listed:
            continue
        entry, keys = next(filter(package.is_named_by, listed)), (section, "apm")
        tag = entry if isinstance(entry, str) else str(entry.get("path") or entry.get("git"))
        shorter = text
        with suppress(Refusal):
            shorter = yaml.drop(text, Address(keys, tag))
        # Writing the list anew is the last resort, since the comments inside it go.
        is_right = (yaml.parse(shorter) or {}).get(section) == yaml.parse(text)[section] | {"apm": kept}
        with naming(path):
            text = shorter if is_right else yaml.put(text, Address(keys), kept)
        draft.write(path, text.encode())


def _unlock(package: _Package, draft: Draft, path: str) -> None:
    """Take the package out of the lock file, or apm's next run would delete the files that are ours now."""
    lock = yaml.parse(draft.text(path) or "")
    others = [each for each in lock["dependencies"] if msgspec.convert(each, _Package).key != package.key]
    lock["dependencies"] = others
    if isinstance(rows := lock.get("deployments"), list):
        gone = package.deployed_files
        lock["deployments"] = [
            each for each in rows if not isinstance(each, dict) or each.get("value") not in gone
        ]
    draft.write(path, safe_dump(lock, sort_keys=False, allow_unicode=True).encode())
