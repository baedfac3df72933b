"""Everything wrong with a pack, at once, for its author."""

import itertools
from collections.abc import Iterator
from typing import Literal, NamedTuple

from methodpack.packs import plugins
from methodpack.packs.load import read_pack
from methodpack.packs.manifest import MAX_COMBINATIONS, Manifest
from methodpack.packs.model import Pack
from methodpack.packs.reading import Finding, Reading
from methodpack.packs.sandbox import render
from methodpack.packs.support import template_paths
from methodpack.packs.tree import Tree
from methodpack.runtime.gate import fixed_line

_MAX_SLIM_CHARACTERS = 300
_MAX_GATE_BYTES = 9_000


class Problem(NamedTuple):
    severity: Literal["error", "warning"]
    path: str
    line: int | None
    cause: str
    hint: str


def check(tree: Tree, fallback_name: str) -> list[Problem]:
    """Each plugin of a marketplace is checked in turn."""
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
        if pack.entry and len(pack.bootstrap.encode()) > _MAX_GATE_BYTES:
            cause = (
                f"the entry skill '{pack.entry.name}' is over the {_MAX_GATE_BYTES:,} bytes that a hook gives"
            )
            reading.report("advice", "", cause, "Move detail into other skills.")
    return reading


def _try_templates(reading: Reading, pack: Pack, manifest: Manifest) -> None:
    for kind, source in pack.templates.items():
        path = manifest.locate(f"templates.{kind}", template_paths(manifest)[kind])
        for settings in itertools.islice(_combinations(pack), MAX_COMBINATIONS):
            with reading.carrying_on():
                text = render(source, _context(pack, settings), path)
                block = f"{text.strip()}\n{fixed_line(pack.name, 'explicit', settings)}\n"
                if kind == "slim" and len(block) > _MAX_SLIM_CHARACTERS:
                    cause = f"with its mode line, the slim block is over {_MAX_SLIM_CHARACTERS} characters"
                    reading.report("fatal", path, cause, "Shorten it.")


def _combinations(pack: Pack) -> Iterator[dict[str, str]]:
    for values in itertools.product(*(setting.values for setting in pack.settings.values())):
        yield dict(zip(pack.settings, values, strict=True))


def _context(pack: Pack, settings: dict[str, str]) -> dict[str, object]:
    prefixes = (skill.folder.removesuffix(skill.name) for skill in pack.skills if skill is not pack.entry)
    return {
        "prefix": next(prefixes, ""),
        "pack": {"name": pack.name, "version": pack.version, "description": pack.description},
        "settings": settings,
        "entry": pack.entry.folder if pack.entry else None,
        "skills": [
            {"name": skill.name, "folder": skill.folder, "description": skill.description}
            for skill in pack.skills
        ],
    }
