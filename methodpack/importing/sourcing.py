"""Reading the pack that a plugin or a skill came from, at the installed version where that is known."""

import posixpath
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from methodpack.errors import Refusal
from methodpack.formats import frontmatter
from methodpack.importing.found import Found, NeedsFlags
from methodpack.intent import members, origins
from methodpack.intent.choices import Choice
from methodpack.intent.lockfile import Pin
from methodpack.packs import plugins
from methodpack.packs.layout import is_skill_file
from methodpack.packs.model import SKILLS_ONLY, Pack, Skill
from methodpack.packs.names import MAX_PACK_NAME, kebab, skill_name
from methodpack.packs.reading import Reading
from methodpack.sources.fetch import Fetched, is_repository
from methodpack.storage import Plan

# Loose skills stay loose, under their own names and without the hooks of a plugin that they are part of.
_ONLY_SKILLS = Pin("", "", loader=SKILLS_ONLY)
_VAGUE_NAMES = ("skills", "agent-skills", "claude-skills", "ai-skills")
_GONE = "To keep it as a skill of your own, delete its entry from the lock file and import again."


class Sourced(NamedTuple):
    fetched: Fetched
    pack: Pack
    is_exact: bool  # It is known to be the version that the tool installed.


class Sources:
    """Reads each pack once, however many skills come from it."""

    def __init__(self, plan: Plan, scope: str) -> None:
        self._plan, self._scope = plan, scope
        self._base = origins.base_of(plan.places, scope)
        self._read: dict[tuple[str, ...], Sourced | Refusal] = {}

    def of(self, found: Found) -> Sourced:
        """Return the first pack that has the thing, among the folders of its source."""
        disk, options = self._plan.draft, self._plan.options
        if origins.agreed_origin(disk, options, self._scope, "", Choice(found.source)) is None:
            cause = origins.not_agreed(disk, self._scope, found.source).cause
            hint = "If you agree to its being read, run `{command}`."
            raise NeedsFlags(cause, hint, "--allow-source", found.source)
        faults = []
        for sub in dict.fromkeys(found.subs):
            key = (found.kind, found.source + f"//{sub}" * bool(sub), found.plugin, found.commit)
            if key not in self._read:
                try:
                    self._read[key] = self._load(found, key[1])
                except Refusal as error:
                    self._read[key] = error
            if isinstance(sourced := self._read[key], Refusal):
                faults.append(sourced)
            elif found.kind == "plugin" or skill_in(sourced.pack, found.name):
                return sourced
            else:
                faults.insert(0, Refusal(f"{found.source} no longer has a skill {found.name}", _GONE))
        raise faults[0]

    def renamed(self, found: Found, sourced: Sourced) -> Sourced:
        """Return it with its pack named after its owner too, as in `anthropics-skills`."""
        words = re.split(r"[/:]", re.split(r"(?<!:)//|@(?!.*:)", sourced.fetched.source)[0])
        name = kebab(" ".join([*words[-2:-1], sourced.pack.name]), MAX_PACK_NAME)
        return sourced._replace(pack=self._pack(found, sourced.fetched, name))

    def _load(self, found: Found, source: str) -> Sourced:
        sourced = None
        if found.commit and is_repository(source, Path(self._base), self._plan.places.env):
            with suppress(Refusal):  # The commit may be gone, and the source as it is now still do.
                fetched = self._fetch(found, source, self._pin(found, source))
                sourced = Sourced(fetched, self._pack(found, fetched), is_exact=True)
        if sourced is None or (found.version and sourced.pack.version not in ("", found.version)):
            fetched = self._fetch(found, source, None)
            sourced = Sourced(fetched, self._pack(found, fetched), is_exact=False)
        is_vague = found.kind == "skill" and sourced.pack.name in _VAGUE_NAMES
        return self.renamed(found, sourced) if is_vague else sourced

    def _pin(self, found: Found, source: str) -> Pin:
        """Return the commit as a pin. For a plugin that is kept elsewhere, it is one of that repository."""
        if found.plugin:
            market = origins.fetch_source(self._plan.draft, self._plan.options, source, self._base)
            entries = plugins.offered(Reading(market.tree))
            if any(each.name == found.plugin and each.root is None for each in entries):
                return Pin("", "", plugin_commit=found.commit)
        return Pin("", "", commit=found.commit)

    def _fetch(self, found: Found, source: str, pin: Pin | None) -> Fetched:
        return origins.fetch_pack(self._plan.draft, self._plan.options, source, self._base, found.plugin, pin)

    def _pack(self, found: Found, fetched: Fetched, name: str = "") -> Pack:
        like = _ONLY_SKILLS if found.kind == "skill" else None
        return members.read_unless_known(
            self._plan.draft, self._scope, fetched, name, found.plugin, "", like
        )[0]


def skill_in(pack: Pack, name: str) -> Skill | None:
    """Return the skill that a tool knows by this name, which may be that of its folder."""
    folders = skill_folders(pack)
    named = (each for each in pack.skills if each.name == skill_name(name))
    placed = (each for each in pack.skills if posixpath.basename(folders.get(each.name, "")) == name)
    return next(named, None) or next(placed, None)


def skill_folders(pack: Pack) -> dict[str, str]:
    """Return the folder of each skill in the pack's source."""
    folders: dict[str, str] = {}
    for path in sorted(filter(is_skill_file, pack.sources), key=len, reverse=True):
        folder, declared = posixpath.dirname(path), ""
        with suppress(Refusal):
            declared = str(
                frontmatter.parse(pack.sources[path].data.decode(errors="replace"))[0].get("name", "")
            )
        folders |= dict.fromkeys(
            [skill_name(posixpath.basename(folder) or pack.name), skill_name(declared)], folder
        )
    return folders
