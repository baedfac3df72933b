"""The pack that `aegis-doctor` speaks of, its config and its workspace helper."""

import os
from dataclasses import dataclass

from methodpack import bundled
from methodpack.errors import Refusal
from methodpack.hosts.host import host_at
from methodpack.intent import config, modes
from methodpack.intent.choices import Choice
from methodpack.intent.members import from_source
from methodpack.intent.origins import base_of
from methodpack.intent.predecessors import old_checkout
from methodpack.operations.queries import current_installs
from methodpack.runtime import activation
from methodpack.runtime.activation import MODE, MODES, word
from methodpack.runtime.places import Places, locate
from methodpack.storage import Disk, Plan, receipt
from methodpack.wanted.install import Install, work_out
from methodpack.wanted.plugin_folders import all_folders

PACK = "aegis"
TDD, TDD_MODES = "tdd_mode", ("off", "auto")
# Aegis's own keys with their values; empty where any will do.
KEYS = {TDD: TDD_MODES, "method_pack_root": (), "workspace_helper": ()}
HELPER = "scripts/aegis-workspace.py"
# Where a host that has the original as its own plugin keeps the whole repository.
MANAGED = {
    "kimi-code-auto": "{home}/plugins/managed/aegis",
    "claude-code": "{home}/plugins/marketplaces/aegis-dev",
}


@dataclass(frozen=True)
class Aegis:
    """The installed pack of that name, or else an original that is not adopted, or else the bundled one."""

    install: Install
    installed: bool
    root: str
    config: str

    @property
    def helper(self) -> str | None:
        return path if os.path.isfile(path := f"{self.root}/{HELPER}") else None

    @property
    def the_rest(self) -> str:
        """How to get the scripts and the TDD mode, for an original of which only the skills were taken."""
        if TDD in self.install.pack.settings:
            return ""
        return f"Run `methodpack upgrade {PACK} --whole --scope {self.install.scope}`."


def find(plan: Plan) -> Aegis:
    disk = plan.draft
    if install := next((each for each in current_installs(plan) if each.name == PACK), None):
        return Aegis(install, True, _root(plan, install), plan.places.own_configs[PACK])
    member = from_source(disk, plan.options, "user", PACK, Choice(_original(plan) or PACK), whole=True)
    install = work_out(disk, plan.catalog, "user", member, receipt.Receipt())
    return Aegis(install, False, _root(plan, install), plan.places.own_configs[PACK])


def _original(plan: Plan) -> str:
    """Return the folder of an original that its own installer or a host looks after, if there is one."""
    usual = Disk(usual_places(plan.places), plan.store)
    managed = (
        host_at(plan.catalog[host], plan.places, "user").path(pattern) for host, pattern in MANAGED.items()
    )
    return (
        old_checkout(plan.draft, PACK)
        or old_checkout(usual, PACK)
        or next((each for each in managed if os.path.isfile(f"{each}/{HELPER}")), "")
    )


def usual_places(places: Places) -> Places:
    """Return the places without any --config, as the hooks see them."""
    return places._replace(own_configs=locate(places.env, places.cwd).own_configs)


def _root(plan: Plan, install: Install) -> str:
    """Return the pack's checkout, or for a source that has none, the fullest installed copy."""
    source = install.member.choice.source
    if install.member.is_bundled:
        return (bundled.PACKS / source).as_posix()
    folder = plan.places._replace(cwd=base_of(plan.places, install.scope)).expand(source)
    if os.path.isdir(f"{folder}/skills"):
        return folder
    fallbacks = [*reversed(all_folders(install)), *filter(os.path.isdir, [folder]), *install.roots]
    return next(iter(fallbacks), source)


def tdd_mode(plan: Plan) -> str:
    return activation.resolve(plan.places, PACK, {TDD: {"values": TDD_MODES, "default": "off"}})[1][TDD]


def config_status(plan: Plan, aegis: Aegis) -> str:
    values = config.read(plan.draft, aegis.config)
    if not values.keys() & {MODE, *KEYS}:
        return "missing"
    valid = word(values.get(MODE)) in MODES and word(values.get(TDD, "off")) in TDD_MODES
    return "configured" if valid and not _stale_paths(plan, aegis) else "partial"


def write_config(plan: Plan, aegis: Aegis) -> None:
    """Fill in the modes that are unset, and point the paths at the pack."""
    values = config.read(plan.draft, aegis.config)
    stored = modes.stored(plan.draft, "user", PACK, aegis.install.pack.settings)
    if word(values.get(MODE)) not in MODES:
        modes.set_mode(plan.draft, "user", PACK, stored.mode, stored.strict)
    if word(values.get(TDD)) not in TDD_MODES:
        modes.set_setting(plan.draft, "user", PACK, TDD, stored.settings.get(TDD, "off"))
    # Paths that work are not given up for a pack without a helper, nor for one project's copy.
    takes_over = aegis.helper and aegis.install.scope == "user"
    if takes_over or not os.path.isdir(plan.places.expand(f"{values.get('method_pack_root')}/skills")):
        for key, path in _stale_paths(plan, aegis).items():
            modes.set_setting(plan.draft, "user", PACK, key, path)


def _stale_paths(plan: Plan, aegis: Aegis) -> dict[str, str]:
    """Return the right path for each key of the config that leads somewhere else."""
    values, real = config.read(plan.draft, aegis.config), plan.draft.real
    return {
        key: path
        for key, path in {"method_pack_root": aegis.root, "workspace_helper": aegis.helper}.items()
        if path and (key not in values or real(plan.places.expand(str(values[key]))) != real(path))
    }


def helper_path(plan: Plan, aegis: Aegis) -> tuple[str, str]:
    """Return the workspace helper, and what named it."""
    candidates = {
        "env": plan.places.env.get("AEGIS_WORKSPACE_HELPER"),
        "config": config.read(plan.draft, aegis.config).get("workspace_helper"),
        "installed-method-pack": aegis.helper,
        "current-repo": f"{plan.places.project}/{HELPER}",
    }
    for source, name in candidates.items():
        if name and os.path.isfile(path := plan.places.expand(str(name))):
            return path, source
    raise Refusal(
        f"the {'bundled ' * aegis.install.member.is_bundled}aegis pack has no workspace helper",
        aegis.the_rest or "If you have one, name it in AEGIS_WORKSPACE_HELPER.",
    )
