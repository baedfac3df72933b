"""`aegis-doctor activation-mode` and `tdd-mode`."""

import sys

from methodpack.cli import changes, session
from methodpack.cli.aegis_check import Report
from methodpack.doctor import aegis
from methodpack.doctor.aegis import PACK
from methodpack.errors import Refusal
from methodpack.formats import blocks
from methodpack.hosts.host import host_at
from methodpack.intent import modes
from methodpack.intent.predecessors import adoption, old_markers, old_state, split_block
from methodpack.operations.mode import restate_block, set_setting, switch_mode
from methodpack.runtime.activation import MODES, word
from methodpack.runtime.places import Places
from methodpack.storage import Plan, receipt
from methodpack.wanted.blocks import block_state

RESTART = "Restart or start a new host session for the change to take effect."
VERIFICATION = "In either TDD mode, verification-before-completion still applies."


def switch(
    places: Places,
    command: str,
    mode: str | None,
    agents_md: str | None,
    config_only: bool,
    dry_run: bool,
) -> Report:
    is_tdd = command == "tdd-mode"
    values, value = aegis.TDD_MODES if is_tdd else MODES, word(mode)
    if mode is None or value not in values:
        raise Refusal(
            f"{command} needs one of {', '.join(values)}", "`methodpack activation-mode` shows the mode."
        )

    def operation(plan: Plan) -> tuple[aegis.Aegis, str | None]:
        if is_tdd and config_only:
            modes.set_setting(plan.draft, "user", PACK, aegis.TDD, value)
        elif is_tdd:
            set_setting(plan, "user", PACK, aegis.TDD, value)
        elif config_only:
            modes.set_mode(plan.draft, "user", PACK, value)
        else:
            switch_mode(plan, ["user"], PACK, value, strict=False, paths=())
        found, usual = aegis.find(plan), aegis.usual_places(places).own_configs[PACK]
        if found.installed and found.config != usual:
            plan.note(f"Hooks and `methodpack sync` still go by {usual}.")
        return found, "disabled" if config_only else _agents_md(plan, found, agents_md)

    plan, (found, skipped) = session.write(operation, dry_run, places=places)
    if trouble := plan.troubles.get(("user", PACK)):
        raise Refusal(f"the mode is set, but the pack's files cannot follow: {trouble}", trouble.hint)
    if conflict := next(
        (each for each in plan.deviations if (each.kind, each.pack) == ("conflict", PACK)), None
    ):
        raise Refusal(
            "the mode is set, but your edit stays live", "See `methodpack diff`.", path=conflict.path
        )
    if is_tdd and found.the_rest:
        raise Refusal(
            "the mode is set, but only the pack's skills are installed, so no block says it", found.the_rest
        )
    report = {
        "tddMode" if is_tdd else "activationMode": value,
        "methodPackRoot": found.root,
        "workspaceHelper": found.helper,
        "agentsMd": "skipped" if skipped else "updated",
        "agentsMdReason": skipped,
        "agentsMdBackup": None,  # `methodpack undo` stands in for a backup file.
        "restartRequired": True,
        "note": " ".join([*plan.notes, RESTART]),
    }
    if dry_run:
        if "--json" not in sys.argv:
            changes.plan_diff(plan)
        return report, ["Dry run: nothing was written."]
    lines = [
        f"Aegis {'TDD' if is_tdd else 'activation'} mode set to {value}.",
        f"Config path: {found.config}",
    ]
    if not skipped:
        lines.append(f"Codex AGENTS.md {'TDD mode projection' if is_tdd else 'routing block'} updated.")
    elif not config_only:
        lines.append(f"AGENTS.md management skipped ({skipped}).")
    lines += [*plan.notes, RESTART, *([VERIFICATION] if is_tdd else [])]
    return report, lines


def _agents_md(plan: Plan, found: aegis.Aegis, named: str | None) -> str | None:
    """Return why Codex's file was skipped, or None if its block is now in step."""
    codex = host_at(plan.catalog["codex"], plan.places, "user")
    paths = (
        [plan.places.expand(named)]
        if named
        else [codex.path(file.path) for file in codex.layout.instructions]
    )
    carrying = [path for path in paths if named or block_state(plan.draft, path, PACK)]
    managed = {
        plan.draft.real(part.path) for part in receipt.read(plan.draft, "user").parts if part.pack == PACK
    }
    for path in carrying:
        if plan.draft.real(path) not in managed:
            _move_own_lines_out(plan, path)
            restate_block(plan.draft, path, found.install, modes.stored(plan.draft, "user", PACK, {}).mode)
    if carrying:
        return None
    if any(old_state(plan.draft, path, PACK) for path in paths):
        advice = "Install for codex as well" if found.installed else f"Run `{adoption(plan.draft, PACK)}`"
        plan.note(f"Codex still goes by the original's block. {advice} to bring that in step.")
        return "block-of-the-original-aegis"
    return "no-aegis-block" if any(map(plan.draft.entry, paths)) else "no-agents-md-file"


def _move_own_lines_out(plan: Plan, path: str) -> None:
    """Keep the user's lines from inside the original's markers, since our block is about to replace it."""
    text, markers = plan.draft.text(path) or "", old_markers(PACK)
    if markers and (body := blocks.read(text, markers)) and (own := split_block(PACK, body)[1]):
        plan.draft.write(path, blocks.add_below(text, markers, own).encode())
        plan.note(f"Lines of yours stood inside the older block; they now follow ours in {path}.")
