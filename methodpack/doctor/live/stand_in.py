"""The home and project that a host is started in: what decides its first request, and nothing else."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from methodpack.doctor.live import components, ours, settings, texts
from methodpack.doctor.live.causes import EVERYTHING, Suspect
from methodpack.doctor.live.mirror import Mirror
from methodpack.doctor.live.ours import Ours
from methodpack.errors import Refusal
from methodpack.formats import jsonc
from methodpack.hosts.host import Host
from methodpack.hosts.probe import Key, Probe
from methodpack.hosts.reading import named_in
from methodpack.runtime import GATE_ONLY, activation, gate
from methodpack.runtime.files import BOM, decode
from methodpack.runtime.places import FOLDER_VARIABLES, SCOPES, Places, git_root, inside
from methodpack.wanted import Install


@dataclass
class StandIn:
    mirror: Mirror
    cwd: str
    env: dict[str, str]
    suspects: list[Suspect] = field(default_factory=list)  # Settings that could explain a failure.
    edited: list[str] = field(default_factory=list)  # Files with wiring of ours that had to stay behind.


def empty(root: str, host: Host, probe: Probe, installs: Sequence[Install]) -> StandIn:
    """Return the folders and the environment of a user who has set nothing up."""
    mirror, places = Mirror(root), host.places
    for folder in (places.home, places.cwd, host.home):
        mirror.folder(folder)
    if git_root(places.cwd):
        # The least that git takes for a repository. The real one's config can hold tokens and commands.
        mirror.write(f"{places.project}/.git/HEAD", b"ref: refs/heads/main\n")
        mirror.folder(f"{places.project}/.git/objects")
        mirror.folder(f"{places.project}/.git/refs")
    return StandIn(mirror, mirror.path(places.cwd), _environment(mirror, host, probe, installs))


def _environment(mirror: Mirror, host: Host, probe: Probe, installs: Sequence[Install]) -> dict[str, str]:
    places = host.places
    modes = [name for each in installs for name in activation.all_variables(each.name, each.pack.settings)]
    folders = (
        *FOLDER_VARIABLES,
        host.profile.home.variable,
        host.profile.home.override,
        *probe.folder_variables,
    )
    return {
        **{name: places.env[name] for name in ("PATH", *modes, *probe.variables) if name in places.env},
        **{name: mirror.path(places.expand(places.env[name])) for name in folders if places.env.get(name)},
        "HOME": mirror.path(places.home),
        "LANG": "C.UTF-8",
        GATE_ONLY: "1",
    }


def furnish(stand_in: StandIn, host: Host, probe: Probe, installs: Sequence[Install], own: Ours) -> None:
    mirror, profile = stand_in.mirror, host.profile
    layouts = (profile.user, profile.project)
    instructions = [file for layout in layouts for file in layout.instructions]
    names = [name for file in instructions for name in (file.path, *file.unless, *file.unless_filled)]
    for pattern in (*names, *probe.copy):
        for path in texts.matches(host, pattern):
            texts.copy_text(mirror, host, path)
    roots = [root for layout in layouts for root in (*layout.skills, *layout.other_skills)]
    for pattern in {root.replace("{pack}", install.name) for root in roots for install in installs}:
        for folder in texts.locations(host, pattern):
            texts.copy_skills(mirror, host, folder)

    for path, data in own.files.items():
        mirror.write(path, data)
    stand_in.edited += own.edited
    components.copy_plugins(mirror, host, installs)
    components.copy_converted(mirror, host, probe, own.unedited)
    _copy_runtime(mirror, host.places, [install.name for install in installs])

    files: dict[str, tuple[str, Sequence[Key]]] = {part.path: (part.format, ()) for part in own.parts}
    for each in probe.settings:
        found = (path for pattern in each.paths for path in texts.locations(host, pattern))
        files |= dict.fromkeys(found, (each.format, each.keys))
    # Links can give one file two names, and the name that has keys must have the last word.
    for path, (format, keys) in sorted(files.items(), key=lambda item: bool(item[1][1])):
        if os.path.isfile(path) and os.access(path, os.R_OK):
            _filter(stand_in, host, path, format, keys, own)


def _copy_runtime(mirror: Mirror, places: Places, packs: Sequence[str]) -> None:
    """Copy the gate and all that it goes by. Packs' own code stays behind."""
    modules = [path.as_posix() for path in Path(places.data, "lib").rglob("*.py")]
    cards = [places.card_file(scope, pack) for pack in packs for scope in gate.read_cards(places, pack)]
    for path in (f"{places.data}/hook", f"{places.data}/interpreters", *modules, *cards):
        mirror.copy(path)
    for path in (*map(places.config_file, SCOPES), *places.own_configs.values()):
        if os.path.isfile(path):
            mirror.write(path, _without_sources(Path(path).read_bytes()))
    if os.path.isfile(marker := places.marker_file()):
        moved = places._replace(project=mirror.path(places.project))
        mirror.write(moved.marker_file(), Path(marker).read_bytes())


def _without_sources(config: bytes) -> bytes:
    """Return a config without its packs' addresses, which can hold a token."""
    try:
        document = settings.parse(decode(config), "toml")
    except Refusal:
        return settings.UNPARSEABLE
    for route, _ in list(settings.select(document, ("packs", "*", "source"))):
        document = settings.put(document, route, "")
    return settings.render(document, "toml", "")


def _filter(stand_in: StandIn, host: Host, path: str, format: str, keys: Sequence[Key], own: Ours) -> None:
    parts = [part for part in own.parts if os.path.realpath(part.path) == os.path.realpath(path)]
    # Another host's file is here for our entries' sake, and its faults are not this host's concern.
    suspects = stand_in.suspects if keys or path in own.paths[host.name] else []
    try:
        text = decode(Path(path).read_bytes())
        document = settings.parse(text, format)
    except Refusal as error:
        suspects.append(Suspect(EVERYTHING, str(error.at(path)), error.hint))
        stand_in.mirror.write(path, settings.UNPARSEABLE)
        return
    suspects += _faults(path, text, format)

    kept: Any = type(document)() if isinstance(document, dict | list) else None
    for route, value in ours.entries(document, parts):
        kept = settings.put(kept, route, value)
    for key in keys:
        for place, value in settings.select(document, key.name.split(".")):
            kept = settings.put(kept, place, value)
            folders = [step for step in map(str, place) if step.startswith("/")]
            applies = all(inside(host.places.cwd, folder) for folder in folders)
            if key.affects and applies and value != key.harmless:
                name = ".".join(map(str, place))
                suspects.append(
                    Suspect(key.affects, f"{path} sets {name}", f"Change or remove {name} there.")
                )
            for named in settings.strings(value) if key.paths else ():
                _copy_named(stand_in.mirror, host, path, named)
    if ours.lost(document, kept, parts):
        stand_in.edited.append(path)
    stand_in.mirror.write(path, settings.render(settings.relocate(kept, stand_in.mirror.root), format, text))


def _faults(path: str, text: str, format: str) -> Iterator[Suspect]:
    found = ["a byte order mark"] * text.startswith(BOM)
    if format.startswith("json"):
        found += [each for each in jsonc.liberties(text) if format == "json" or each != "a comment"]
    for fault in found:
        yield Suspect(EVERYTHING, f"{path} has {fault}, for which a host may reject it", "Remove that.")


def _copy_named(mirror: Mirror, host: Host, settings_file: str, name: str) -> None:
    """Copy the texts that a setting names. Hosts differ on where a relative path starts, so try each."""
    for start in {os.path.dirname(settings_file), host.places.cwd, host.places.project}:
        for path in texts.matches(host, named_in(host, start, name)):
            texts.copy_text(mirror, host, path)
            texts.copy_skills(mirror, host, path)
