"""The launcher's commands as the first release spelt them, which stay wherever they still work.

Codex revokes a hook's approval when its command changes, and a change in a tracked file is a chore.
"""

import json
import re
import shlex
from collections.abc import Callable, Iterable
from contextlib import suppress

from msgspec.structs import replace

from methodpack.errors import Refusal
from methodpack.formats import parts
from methodpack.formats.address import strings_in
from methodpack.formats.endings import same
from methodpack.hosts.host import Host
from methodpack.runtime.places import Places
from methodpack.storage import Disk
from methodpack.wanted import launcher, shells
from methodpack.wanted.install import Install
from methodpack.wanted.model import Thing, Values, WantedFile, WantedPart

USUAL_DATA = ".local/share/methodpack"


def data_folder(places: Places, scope: str) -> str | None:
    """Return the folder for a shim, or None where the shim can look it up on any machine."""
    is_usual = places.data == f"{places.home}/{USUAL_DATA}"
    return None if scope != "user" or is_usual else places.data


def first_command(data: str, arguments: str) -> str:
    path = shlex.quote(f"{data}/hook")
    return f"[ ! -f {path} ] || sh {path} {arguments}"


def as_found(
    disk: Disk, install: Install, host: Host, values: Values, render: Callable[[Values], Thing]
) -> Thing:
    """Return the thing that these values give, in the older spelling if that is what the disk has."""
    thing, older = render(values), _older(install, host, values, disk.places.data)
    keeps = not install.renews_commands or ("tag" in values and host.profile.hooks.approval is not None)
    if older == values:
        return thing
    if isinstance(thing, WantedFile):
        if not (found := disk.read(thing.path)) or same(found, thing.data):
            return thing
        if keeps and isinstance(old := render(older), WantedFile) and same(found, old.data):
            return old
        # Dotfiles can bring a shim from another home. That is no edit, so it is replaced.
        data = _data_folder_in(found)
        if data and isinstance(old := render(_older(install, host, values, data)), WantedFile):
            return thing._replace(variant=old.data)
        return thing
    if not ("tag" in values or "argv" in values):
        return thing
    with suppress(Refusal):  # The judge reports a file that does not parse.
        words = list(strings_in(parts.read(disk.text(thing.part.path) or "", thing.part)))
        if keeps and _is_spelt_so(words, older):
            return render(older)
        if host.profile.hooks.approval and not install.renews_commands and (home := other_home(disk, words)):
            return render(_older(install, host, values, f"{home}/{USUAL_DATA}"))
        # Dotfiles can bring a server's entry from another home. That is no edit, so it is replaced.
        for data in (each.removesuffix("/hook") for each in words if each.endswith("/methodpack/hook")):
            if isinstance(old := render(_older(install, host, values, data)), WantedPart):
                return thing._replace(variants=(old.part.value,))
    return thing


def _data_folder_in(shim: bytes) -> str:
    """Return the data folder that a shim of the first release names, if any."""
    named = re.search(rf'"(?:[^"\\]|\\.)*/{USUAL_DATA}"', shim.decode(errors="replace"))
    with suppress(ValueError):  # The user has edited it.
        return str(json.loads(named[0])) if named else ""
    return ""


def or_former(disk: Disk, install: Install, thing: WantedPart, former: object) -> WantedPart:
    """Return the entry with its former value, if that is what the disk has."""
    with suppress(Refusal):  # The judge reports a file that does not parse.
        if not install.renews_commands and former in parts.read(disk.text(thing.part.path) or "", thing.part):
            return thing._replace(part=replace(thing.part, value=former))
    return thing


def other_home(disk: Disk, commands: Iterable[str]) -> str:
    """Return the home of the machine that a hook's command was written for, unless that is this one."""
    for found in filter(None, (re.match(r"\[ ! -f (.+?) \] \|\| sh \1 ", each) for each in commands)):
        with suppress(ValueError):  # The user has left a quote open.
            home, is_usual, _ = shlex.split(found[1])[0].partition(f"/{USUAL_DATA}/hook")
            if is_usual and home.startswith("/") and disk.real(home) != disk.real(disk.places.home):
                return home
    return ""


def _is_spelt_so(words: list[str], values: Values) -> bool:
    """Tell whether an entry with these strings has the values' command, even inside a user's wrapper."""
    if "argv" in values:
        return all(each in words for each in values["argv"])
    return any(values["command"] in each for each in words)


def _older(install: Install, host: Host, values: Values, data: str) -> Values:
    places, scope = host.places, install.scope
    older = values | {"data": data} if scope == "user" else dict(values)
    is_for_sh = values.get("powershell") or not shells.speaks_powershell(install, host)
    if scope == "user" and "tag" in values and is_for_sh:
        older["command"] = shells.in_project_folder(host, first_command(data, values["tag"]))
    if served := re.search(r" (serve( [^\s;]+){4})", values.get("argv", [""])[-1]):
        argv = ["sh", "-c", launcher.command(places, scope, served[1])]
        argv = ["sh", f"{data}/hook", *served[1].split()] if scope == "user" else argv
        older |= {"argv": argv, "arguments": argv[1:]}
    return older
