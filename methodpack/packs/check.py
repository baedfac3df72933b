"""Everything wrong with a pack, at once, for its author."""

import itertools
from typing import Literal, NamedTuple

from methodpack.formats import blocks
from methodpack.packs import plugins
from methodpack.packs.declarations import MAX_COMBINATIONS
from methodpack.packs.load import read_pack
from methodpack.packs.manifest import Manifest
from methodpack.packs.model import Pack, Skill
from methodpack.packs.paths import unresolved
from methodpack.packs.reading import Finding, Reading
from methodpack.packs.sandbox import render
from methodpack.packs.support import template_paths
from methodpack.packs.templating import MAX_SLIM, combinations, context_of, slim_fits
from methodpack.packs.tree import Tree
from methodpack.runtime import gate


class Problem(NamedTuple):
    severity: Literal["error", "warning"]
    path: str
    line: int | None
    cause: str
    hint: str


def check(tree: Tree, fallback_name: str) -> list[Problem]:
    """Return a pack's problems, or those of each plugin of a marketplace."""
    market = Reading(tree)
    findings: list[Finding] = []
    with market.carrying_on():
        listed = [] if market.is_file("pack.toml") else plugins.offered(market)
        several = [plugin.name for plugin in listed if plugin.root is not None] if len(listed) > 1 else []
        for plugin in several or [""]:
            reading = _read(tree, fallback_name, plugin)
            # What one plugin leaves out is, as a rule, another's.
            findings += (
                found for found in reading.findings if not (several and found.cause == plugins.UNLISTED)
            )
    problems = {
        Problem("error" if level in ("fatal", "flaw") else "warning", path, line, cause, hint)
        for level, path, line, cause, hint in market.findings + findings
    }
    return sorted(problems, key=lambda problem: (problem.path, problem.line or 0, problem.cause))


def _read(tree: Tree, fallback_name: str, plugin: str) -> Reading:
    reading = Reading(tree)
    with reading.carrying_on():
        pack, manifest = read_pack(reading, fallback_name, plugin=plugin)
        _try_templates(reading, pack, manifest)
        for where, path in unresolved(pack, pack.all_components):
            cause = f"{path}, which is named in {where}, is not in the pack"
            reading.report("advice", manifest.root, cause, "Add the file, or mend the path.")
        if pack.entry and _is_cut(pack, pack.entry):
            cause = f"the entry skill '{pack.entry.name}' does not fit the {gate.MAX_BYTES:,} bytes of a hook"
            reading.report("advice", "", cause, "Move detail into other skills.")
    return reading


def _is_cut(pack: Pack, entry: Skill) -> bool:
    bootstrap = gate.bootstrap_text(f"{entry.folder}/SKILL.md", pack.bootstrap)
    defaults = {name: setting.default for name, setting in pack.settings.items()}
    return gate.CUT in gate.fit("", "", bootstrap, gate.closing(pack.name, False, defaults))


def _try_templates(reading: Reading, pack: Pack, manifest: Manifest) -> None:
    context = context_of(pack, pack.skills, pack.entry)
    for kind, source in pack.templates.items():
        path = manifest.locate(f"templates.{kind}", template_paths(manifest)[kind])
        for settings in itertools.islice(combinations(pack), MAX_COMBINATIONS):
            with reading.carrying_on():
                text = render(source, {**context, "settings": settings}, path)
                if kind == "slim" and not slim_fits(pack.name, blocks.as_text(text).strip(), settings):
                    cause = f"with its mode line, the slim block is over {MAX_SLIM} characters"
                    reading.report("fatal", path, cause, "Shorten it.")
