"""Attaching a workspace: its marker, and the text that takes effect inside a running conversation."""

import json
from collections.abc import Collection

from methodpack.errors import unknown
from methodpack.operations.queries import covered, current_installs, resolved
from methodpack.runtime import activation, gate
from methodpack.storage import Plan
from methodpack.wanted import Install


def attach(plan: Plan, pack: str | None, label: str | None) -> str:
    marker = _read_marker(plan) or {"packs": [], "label": ""}
    packs = None if pack is None or marker["packs"] is None else {*marker["packs"], pack}
    _write_marker(plan, packs, marker["label"] if label is None else label)
    texts = []
    for install in _installs(plan, pack):
        tables = activation.read_tables(plan.places, install.name)
        if activation.disabling(tables):
            plan.note(f"{install.name} is disabled here. `methodpack enable {install.name}` ends that.")
            continue
        settings = resolved(plan.places, install)[1]
        if install.has_rules:
            texts.append(gate.text_for(install.texts.rules, settings))
            texts.append(install.texts.index if install.needs_index(install.hosts) else "")
        texts.append(install.bootstrap(plan.draft, install.hosts[0]))
        texts.append(gate.closing(install.name, install.stored.strict, settings))
        plan.printed[install.name] = gate.Stance("auto", settings)
        tiers = activation.mode_tiers(install.name, plan.places.env, {"packs": None}, [])
        if (decision := activation.decide(tiers)).value != "auto":
            plan.note(f"New conversations stay {decision.reason}, which outranks `attach`.")
    return gate.join(texts) or "No pack with skills is installed and enabled."


def detach(plan: Plan, pack: str | None) -> str:
    marker = _read_marker(plan)
    if marker and pack and (left := set(marker["packs"] or covered(plan.draft, None)) - {pack}):
        _write_marker(plan, left, marker["label"])
    else:
        plan.draft.delete(plan.places.marker_file())
    lines = []
    for install in _installs(plan, pack):
        tables = activation.read_tables(plan.places, install.name)
        settings, required = resolved(plan.places, install)[1], activation.is_required(plan.places, tables)
        lines.append(gate.stand_down(install.name, settings, required))
        plan.printed[install.name] = gate.Stance("explicit", settings, required)
        decision = activation.decide(activation.mode_tiers(install.name, plan.places.env, None, tables))
        if decision.value == "auto":
            plan.note(f"{install.name} starts again in new conversations: {decision.reason}.")
    return "\n".join(lines) or "No pack with skills is installed."


def _installs(plan: Plan, pack: str | None) -> list[Install]:
    if pack is not None and pack not in covered(plan.draft, None):
        raise unknown("pack", pack, covered(plan.draft, None))
    by_name = {install.name: install for install in reversed(current_installs(plan))}
    for (_, name), error in plan.troubles.items():
        if name == pack and name not in by_name:
            raise error
    return [install for name, install in sorted(by_name.items()) if pack in (None, name) and install.skills]


def _read_marker(plan: Plan) -> activation.Marker | None:
    data = plan.draft.read(plan.places.marker_file())
    return None if data is None else activation.parse_marker(data)


def _write_marker(plan: Plan, packs: Collection[str] | None, label: str) -> None:
    marker = {"format": 1, "packs": None if packs is None else sorted(packs), "label": label}
    plan.draft.write(plan.places.marker_file(), json.dumps(marker).encode())
