"""Checks of the gate: registered once, really run, and its output right."""

import json
import os
import subprocess
from collections.abc import Iterator

from methodpack.doctor.check import AUTOMATIC, Check
from methodpack.formats.address import strings_in
from methodpack.hosts.host import Host
from methodpack.reconcile import editors, launcher
from methodpack.reconcile.files import File
from methodpack.reconcile.installs import Install
from methodpack.reconcile.overview import resolved
from methodpack.reconcile.plan import Plan
from methodpack.reconcile.shared import naming
from methodpack.reconcile.wiring import wire
from methodpack.runtime import gate
from methodpack.runtime.placeholders import fill


def registered_once(plan: Plan, install: Install, host: Host) -> Iterator[Check]:
    for thing in wire(plan, install, host, []):
        if not isinstance(thing, File) and thing.part.address.tag.endswith(f"{install.scope} {install.name}"):
            part = thing.part
            with naming(part.path):
                editors.check(text := plan.draft.text(part.path) or "", part)
                times = len(editors.read(text, part))
            what = f"the {part.address.tag.split()[0]} hook of {install.name}"
            if times == 1:
                yield Check("gate", "ok", f"{what} is registered once in {part.path}")
            else:
                yield Check("gate", "error", f"{what} is registered {times} times in {part.path}", AUTOMATIC)


def runs(plan: Plan, install: Install, host: Host) -> Iterator[Check]:
    name, places = install.name, plan.places
    delivering = gate.delivering_scope(gate.read_cards(places, name), host.name)
    if not install.has_gate(host) or delivering not in (None, install.scope):
        return
    decision, settings = resolved(plan, install)
    try:
        text = _run(plan, install, host)
    except (subprocess.SubprocessError, ValueError) as error:
        yield Check("gate-output", "error", f"the gate of {name} fails: {error}", AUTOMATIC)
        return
    active = decision.value == "auto"
    opening = install.bootstrap(plan, host).rpartition("/SKILL.md; ")[2][:300]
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


def _run(plan: Plan, install: Install, host: Host) -> str:
    """Our own command, as a GUI launcher would start it. What the settings hold may be a stranger's."""
    command = launcher.command(
        plan.places, install.scope, f"start {host.name} {install.scope} {install.name}"
    )
    env = {**plan.places.env, "PATH": os.defpath, "METHODPACK_GATE_ONLY": "1"}
    done = subprocess.run(["sh", "-c", command], input=b"{}", capture_output=True, env=env, timeout=30)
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


def bootstrap_fits(plan: Plan, install: Install, host: Host) -> Iterator[Check]:
    if install.has_gate(host) and gate.CUT in gate.fit("", "", text := install.bootstrap(plan, host), ""):
        detail = (
            f"the bootstrap of {install.name} is {gate.size(text)} bytes, over the cap of {gate.MAX_BYTES}"
        )
        yield Check("bootstrap-size", "warning", detail, f"Shorten {install.entry_file(host)}.")
