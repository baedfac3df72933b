"""What `aegis-doctor --host-profile` verifies: that Kimi Code gets the pack by exactly one route."""

from typing import Any

from methodpack.doctor.aegis import PACK, Aegis
from methodpack.doctor.skills import skills_under
from methodpack.errors import Refusal, naming
from methodpack.formats import jsonc
from methodpack.hosts.host import Host, home_of
from methodpack.hosts.profile import Profile
from methodpack.storage import Disk

Route = tuple[tuple[str, str], dict[str, Any]]  # The check that passed, and the report's further keys.
INSTALL = "Run `methodpack install --host kimi-code`."


def route(disk: Disk, aegis: Aegis, profile: Profile, home: str | None, root: str | None) -> Route:
    name = profile.name
    host = Host(
        profile, disk.places, "user", disk.places.expand(home) if home else home_of(profile, disk.places)
    )
    registry = host.path("{home}/plugins/installed.json")
    listed = _table(disk, registry).get("plugins")
    plugins = listed if isinstance(listed, list) else []
    records = [each for each in plugins if isinstance(each, dict) and each.get("id") == PACK]
    if profile.mode == "auto":
        if root:
            raise Refusal(f"--discovery-root cannot go with {name}", "The plugin holds the skills.")
        check, report = _by_plugin(disk, aegis, host, registry, records)
    elif not root:
        raise Refusal(f"{name} needs --discovery-root", f"Name {host.usable_roots(PACK)[0]}.")
    elif any(each.get("enabled") for each in records):
        raise Refusal(f"the {PACK} plugin is enabled", f"Run `methodpack profile use {name}`.", path=registry)
    else:
        check, report = _by_root(disk, aegis, host, disk.places.expand(root))
    return check, {"hostProfile": name, "duplicateExposureStatus": "none", "restartRequired": True, **report}


def _by_plugin(disk: Disk, aegis: Aegis, host: Host, registry: str, records: list[dict[str, Any]]) -> Route:
    if len(records) != 1:
        hint = "Remove the others under /plugins." if records else INSTALL
        raise Refusal(f"{len(records)} plugins are named {PACK}, and one should be", hint, path=registry)
    if _table(disk, registry).get("version") != 1:
        raise Refusal("its version is not 1", "Upgrade methodpack, or mend that value.", path=registry)
    record, entry = records[0], aegis.install.entry.folder if aegis.install.entry else None
    if record.get("enabled") is not True:
        raise Refusal(f"the {PACK} plugin is disabled", "Enable it under /plugins.", path=registry)
    root = str(record.get("root"))
    own = [host.usable_roots(PACK)[0], *([] if aegis.installed else [f"{aegis.root}/skills"])]
    if disk.real(f"{root}/skills") not in map(disk.real, own):
        raise Refusal(f"the {PACK} plugin is another copy, at {root}", f"Remove it. {INSTALL}", path=registry)
    path = f"{root}/kimi.plugin.json"
    manifest = _table(disk, path)
    version = aegis.install.member.pin.version or "0.0.0"
    wanted = {"name": PACK, "version": version, "skills": "./skills/", "sessionStart": {"skill": entry}}
    for key, value in wanted.items():
        if manifest.get(key) != value:
            raise Refusal(f"'{key}' is not {value}", "Run `methodpack doctor`.", path=path)
    _refuse_copies(disk, aegis, host, f"{root}/skills")
    plugin = {"id": PACK, "enabled": True, "source": record.get("source"), "root": root, "version": version}
    return ("kimi-plugin-auto-route", root), {"plugin": {**plugin, "sessionStartSkill": entry}}


def _by_root(disk: Disk, aegis: Aegis, host: Host, root: str) -> Route:
    if disk.real(root) not in map(disk.real, roots := host.all_roots(PACK)):
        raise Refusal("Kimi Code does not read this folder", f"Name {' or '.join(roots)}.", path=root)
    _refuse_copies(disk, aegis, host, root)
    explicit = {"mode": "explicit", "discoveryRoot": root, "pluginEnabled": False}
    return ("kimi-explicit-route", root), {"plugin": {"enabled": False}, "explicit": explicit}


def _refuse_copies(disk: Disk, aegis: Aegis, host: Host, root: str) -> None:
    others = (each for each in host.all_roots(PACK) if disk.real(each) != disk.real(root))
    for name, path in (found for other in others for found in skills_under(host, other)):
        if any(name == skill.folder for skill in aegis.install.skills):
            raise Refusal(f"exposes {name} a second time, beside {root}", "Remove this copy.", path=path)


def _table(disk: Disk, path: str) -> dict[str, Any]:
    with naming(path):
        document = jsonc.parse(disk.text(path) or "", strict=True)
    return document if isinstance(document, dict) else {}
