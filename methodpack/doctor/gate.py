"""Checks of the gate: registered once, really run, and its output right."""

import json
import os
import subprocess
from collections.abc import Iterator

from methodpack.doctor.check import AUTOMATIC, Check
from methodpack.errors import naming
from methodpack.formats import parts
from methodpack.formats.address import strings_in
from methodpack.hosts.host import Host
from methodpack.intent.choices import read_choices
from methodpack.operations.enforcement import in_subfolders
from methodpack.operations.queries import resolved
from methodpack.runtime import GATE_ONLY, gate
from methodpack.runtime.placeholders import fill
from methodpack.storage import Disk
from methodpack.wanted import Install, WantedFile, launcher, shells
from methodpack.wanted.wiring import wire


def registered_once(disk: Disk, install: Install, host: Host) -> Iterator[Check]:
    wired = (thing.part for thing in wire(disk, install, host, []) if not isinstance(thing, WantedFile))
    for part in (each for each in wired if each.address.tag.endswith(f"{install.scope} {install.name}")):
        with naming(part.path):
            parts.check(text := disk.text(part.path) or "", part)
            times = len(parts.read(text, part))
        what = f"the {part.address.tag.split()[0]} hook of {install.name}"
        if times == 1:
            yield Check("gate", "ok", f"{what} is registered once in {part.path}")
        else:
            copies = " If you edited one of the copies, remove the others yourself." if times else ""
            detail = f"{what} is registered {times} times in {part.path}"
            yield Check("gate", "error", detail, AUTOMATIC + copies)


def suits_windows(disk: Disk, install: Install, host: Host) -> Iterator[Check]:
    needs_more = host.profile.windows != "sh" and launcher.is_windows(disk.places) and install.events(host)
    if needs_more and not shells.speaks_powershell(install, host):
        detail = f"the hooks of {install.name} are for sh, which {host.name} does not use on Windows"
        fix = f"Run `methodpack upgrade {install.name}`, and commit the result."
        if host.profile.windows == "shell-key":
            fix = f"Start `{host.profile.program}` from Git Bash, or install the pack at user scope instead."
        yield Check("windows", "warning", detail, fix)


def runs(disk: Disk, install: Install, host: Host) -> Iterator[Check]:
    name, places = install.name, disk.places
    delivering = gate.delivering_scope(gate.read_cards(places, name), host.name)
    if not install.has_gate(host) or delivering not in (None, install.scope):
        return
    decision, settings = resolved(disk.places, install)
    try:
        text = _run(disk, install, host)
    except (subprocess.SubprocessError, ValueError) as error:
        yield Check("gate-output", "error", f"the gate of {name} fails: {error}", AUTOMATIC)
        return
    active = decision.value == "auto"
    opening = install.bootstrap(disk, host).rpartition("/SKILL.md; ")[2][:300]
    if opening and text.count(opening) != active:
        detail = (
            f"the gate gives the bootstrap of {name} {text.count(opening)} times in {decision.value} mode"
        )
        yield Check("gate-output", "error", detail, AUTOMATIC)
    elif (active or text) and not text.endswith(gate.fixed_line(name, decision.value, settings)):
        yield Check(
            "gate-output", "error", f"the gate does not say that {name} is {decision.value}", AUTOMATIC
        )
    else:
        yield Check(
            "gate-output", "ok", f"{len(text)} characters for {name}, as is right in {decision.value} mode"
        )


def _run(disk: Disk, install: Install, host: Host) -> str:
    """Return the gate's text, as a GUI launcher would get it.

    The command is our own, since the one in the settings may be a stranger's.
    """
    places, tag = disk.places, f"start {host.name} {install.scope} {install.name}"
    with_sh = ["sh", "-c", launcher.command(places, install.scope, tag)]
    command = launcher.without_sh(places, tag) if launcher.is_windows(places) else with_sh
    env = {**disk.places.env, "PATH": os.defpath, GATE_ONLY: "1"}
    done = subprocess.run(command, input=b"{}", capture_output=True, env=env, timeout=30)
    if done.returncode or done.stderr:
        raise ValueError(
            done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"exit {done.returncode}"
        )
    if not done.stdout.strip():
        return ""
    hooks, reply = host.profile.hooks, json.loads(done.stdout)
    text = max(strings_in(reply), key=len, default="")
    if reply != fill(hooks.context, {"text": text, "event": hooks.events["start"].name}):
        raise ValueError("its reply is not in the shape that the host reads")
    return text


def works_in_subfolders(disk: Disk, install: Install, host: Host) -> Iterator[Check]:
    """Report hooks that a host skips in a subfolder, unless the pack is at user scope too."""
    if (gap := in_subfolders(disk, install, host)) and install.name not in read_choices(disk, "user"):
        detail = f"in a subfolder it skips the hooks of {install.name}: {gap.why}"
        yield Check("subfolders", "warning", detail, gap.fix)


def bootstrap_fits(disk: Disk, install: Install, host: Host) -> Iterator[Check]:
    if install.has_gate(host) and gate.CUT in gate.fit("", "", text := install.bootstrap(disk, host), ""):
        detail = (
            f"the bootstrap of {install.name} is {gate.size(text)} bytes, over the cap of {gate.MAX_BYTES}"
        )
        yield Check("bootstrap-size", "warning", detail, f"Shorten {install.entry_file(host)}.")
