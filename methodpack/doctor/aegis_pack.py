"""The checks that Aegis's script makes of the pack itself. None of the pack's code is run for them."""

import ast
import os
from collections.abc import Iterator
from contextlib import suppress

from methodpack.doctor.aegis import HELPER, PACK, Aegis
from methodpack.doctor.check import Check
from methodpack.errors import Refusal
from methodpack.packs.model import Pack, Skill

SCRIPT = "scripts/aegis-doctor.py"
BASELINE = "docs/current/AEGIS_TRIGGER_HEALTH_BASELINE.md"
# The steps at which Aegis has its users look when a skill does not start. They are a list, not a test.
TRIGGER_LAYERS = (
    "install/version",
    "host discovery",
    "activation/bootstrap",
    "using-aegis router entry",
    "task-to-skill routing",
    "skill execution depth",
    "context pressure and re-entry",
    "false-positive over-triggering",
)
RESTORE = "Restore it in the pack's source, for instance with `git restore .`."


def checks(aegis: Aegis) -> Iterator[Check]:
    """Yield the checks that pass or only warn, and refuse a pack that lacks what its own script expects."""
    pack, expected = aegis.install.pack, _expectations(aegis.install.pack)
    restore = RESTORE + f" Then run `methodpack upgrade {PACK}`." * aegis.installed
    origin = "bundled, not installed" if aegis.install.member.is_bundled else "not adopted"
    yield Check("method-pack-root", "ok", aegis.root + ("" if aegis.installed else f" ({origin})"))
    yield Check("skills-directory", "ok", f"{len(pack.skills)} skills")
    if missing := sorted({*expected.get("KEY_SKILLS", ())} - {each.name for each in pack.skills}):
        raise Refusal(f"the skill {missing[0]} is missing", restore, path=aegis.root)
    yield from (Check(f"skill:{each.name}", "ok", f"installs as {each.folder}") for each in pack.skills)
    if aegis.helper:
        yield Check("workspace-helper", "ok", aegis.helper)
    elif SCRIPT in pack.root:
        raise Refusal(f"{HELPER} is missing", restore, path=aegis.root)
    if pack.entry:
        if fault := _entry_fault(pack.entry, expected):
            raise Refusal(f"the hot path in {pack.entry.name} {fault}", restore, path=aegis.root)
        detail = f"has the wording that {SCRIPT} expects" if expected else "loads, at the pack's version"
        yield Check(f"{pack.entry.name}-hot-path-current", "ok", detail)
    if os.path.exists(workspace := f"{aegis.root}/docs/aegis"):
        yield Check("no-live-workspace-in-method-pack", "warning", f"the pack holds a workspace: {workspace}")
    else:
        yield Check("no-live-workspace-in-method-pack", "ok", "the pack has no docs/aegis")


def trigger_health(aegis: Aegis) -> dict[str, object]:
    return {
        "baseline": path if os.path.isfile(path := f"{aegis.root}/{BASELINE}") else "structural",
        "layers": list(TRIGGER_LAYERS),
        "note": "These are places to look, not results. `methodpack doctor --live` runs the hosts.",
    }


def _entry_fault(entry: Skill, expected: dict[str, list[str]]) -> str:
    text = entry.text.lower()
    for words in expected.get("REQUIRED_USING_AEGIS_PATTERNS", ()):
        if words.lower() not in text:
            return f"lacks '{words}'"
    for words in expected.get("STALE_USING_AEGIS_PATTERNS", ()):
        if words.lower() in text:
            return f"still has '{words}'"
    return ""


def _expectations(pack: Pack) -> dict[str, list[str]]:
    """Return the lists of words that the pack's own script defines, which change from version to version."""
    with suppress(KeyError, SyntaxError, ValueError, RecursionError, MemoryError):
        return {
            target.id: [str(each.value) for each in node.value.elts if isinstance(each, ast.Constant)]
            for node in ast.parse(pack.root[SCRIPT].data).body
            if isinstance(node, ast.Assign) and isinstance(node.value, ast.Tuple | ast.List)
            for target in node.targets
            if isinstance(target, ast.Name)
        }
    return {}
