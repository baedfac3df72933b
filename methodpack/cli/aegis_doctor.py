"""The `aegis-doctor` program: the commands, flags and JSON keys of Aegis's script, on our engine."""

import shlex
import sys
from enum import StrEnum
from typing import Annotated, Any

import typer

from methodpack.cli import changes, session
from methodpack.cli.boundary import guarded
from methodpack.cli.options import DryRun, Json, Version, Yes
from methodpack.cli.output import as_json, say
from methodpack.doctor import aegis
from methodpack.doctor.aegis import PACK
from methodpack.doctor.examine import examine
from methodpack.errors import Refusal
from methodpack.hosts.host import host_at
from methodpack.reconcile import modes, receipt, switches
from methodpack.reconcile.instructions import block_state
from methodpack.reconcile.plan import Plan
from methodpack.reconcile.takeover import old_state
from methodpack.runtime.activation import MODES, word
from methodpack.runtime.places import Places

app = typer.Typer(pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]})

RESTART = "Restart or start a new host session for the change to take effect."
Report = tuple[dict[str, Any], list[str]]  # As JSON, and as text.


class Command(StrEnum):
    check = "check"
    helper_path = "helper-path"
    activation_mode = "activation-mode"
    tdd_mode = "tdd-mode"


def _path(help: str) -> Any:
    return typer.Option(metavar="PATH", help=help)


@app.command(epilog="Example: aegis-doctor activation-mode explicit")
def aegis_doctor(
    command: Annotated[
        Command, typer.Argument(metavar="[COMMAND]", help="check, helper-path, activation-mode or tdd-mode.")
    ] = Command.check,
    mode: Annotated[str | None, typer.Argument(help="auto or explicit; for tdd-mode, auto or off.")] = None,
    json: Json = False,
    config: Annotated[str | None, _path("Default: ~/.config/aegis/config.toml.")] = None,
    write_config: Annotated[
        bool, typer.Option("--write-config", help="Fill in the config if all is well.")
    ] = False,
    discovery_root: Annotated[str | None, _path("Also verify this skill folder.")] = None,
    discovery_name_prefix: Annotated[
        str, typer.Option(metavar="TEXT", help="The prefix of its folders.")
    ] = "",
    agents_md: Annotated[str | None, _path("Also put the block in this file.")] = None,
    agents_md_state: Annotated[str | None, _path("Accepted and unused: receipts replace it.")] = None,
    no_agents_md: Annotated[bool, typer.Option("--no-agents-md", help="Change the config only.")] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    version: Version = False,
) -> None:
    """Check the aegis pack, or set its activation mode or TDD mode."""
    places = session.here()
    if config:
        places = places._replace(own_configs={PACK: places.expand(config)})
    if no_agents_md and (agents_md or agents_md_state):
        raise Refusal("--no-agents-md cannot go with --agents-md or --agents-md-state")
    if command in (Command.activation_mode, Command.tdd_mode):
        report, lines = _switch(places, command, mode, agents_md, no_agents_md, dry_run)
    elif mode is not None or agents_md or agents_md_state or no_agents_md:
        raise Refusal("a mode and the agents-md flags go only with activation-mode and tdd-mode")
    elif command is Command.helper_path:
        report, lines = _helper_path(places)
    else:
        report, lines = _check(places, write_config, discovery_root, discovery_name_prefix, dry_run)
    if json:
        as_json({"ok": True, "command": command, "configPath": places.own_configs[PACK], **report})
    else:
        say("\n".join(lines))


def _switch(
    places: Places,
    command: Command,
    mode: str | None,
    agents_md: str | None,
    config_only: bool,
    dry_run: bool,
) -> Report:
    is_tdd = command is Command.tdd_mode
    values, value = aegis.TDD_MODES if is_tdd else MODES, word(mode)
    if mode is None or value not in values:
        raise Refusal(
            f"{command} needs one of {', '.join(values)}", "`methodpack activation-mode` shows the mode."
        )

    def operation(plan: Plan) -> tuple[aegis.Aegis, str | None]:
        if is_tdd:
            (modes if config_only else switches).set_setting(plan, "user", PACK, aegis.TDD, value)
        elif config_only:
            modes.set_mode(plan, "user", PACK, value)
        else:
            switches.switch_mode(plan, ["user"], PACK, value, strict=False, paths=())
        found = aegis.find(plan)
        return found, "disabled" if config_only else _agents_md(plan, found, agents_md)

    plan, (found, skipped) = session.write(operation, dry_run, places=places)
    if conflict := next(
        (each for each in plan.deviations if (each.kind, each.pack) == ("conflict", PACK)), None
    ):
        raise Refusal(
            "the mode is set, but your edit stays live", "See `methodpack diff`.", path=conflict.path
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
    lines += [*plan.notes, RESTART, *(["Verification before completion still applies."] if is_tdd else [])]
    return report, lines


def _agents_md(plan: Plan, found: aegis.Aegis, named: str | None) -> str | None:
    """Why Codex's file was skipped, or None if its block is now in step."""
    codex = host_at(plan.catalog["codex"], plan.places, "user")
    paths = (
        [plan.places.expand(named)]
        if named
        else [codex.path(file.path) for file in codex.layout.instructions]
    )
    carrying = [path for path in paths if named or block_state(plan, path, PACK)]
    managed = {plan.draft.real(part.path) for part in receipt.read(plan, "user").parts if part.pack == PACK}
    for path in carrying:
        if plan.draft.real(path) not in managed:
            switches.restate_block(plan, path, found.install, modes.stored(plan, "user", PACK, {}).mode)
    if carrying:
        return None
    if any(old_state(plan, path, PACK) for path in paths):
        return "block-of-the-original-aegis"
    return "no-aegis-block" if any(map(plan.draft.entry, paths)) else "no-agents-md-file"


def _helper_path(places: Places) -> Report:
    _, (path, source) = session.write(
        lambda plan: aegis.helper_path(plan, aegis.find(plan)), True, places=places
    )
    argument = "--root <target-project-root>"
    report = {
        "workspaceHelper": path,
        "source": source,
        "targetProjectRootArgument": argument,
        "shellHint": f"python {shlex.quote(path)} check {argument}",
        "note": "The helper is part of the original Aegis; methodpack only finds it.",
    }
    return report, [path]


def _check(places: Places, write_config: bool, root: str | None, prefix: str, dry_run: bool) -> Report:
    findings = examine(places, (), PACK)
    if failure := next((each for each in findings if each.severity == "error"), None):
        raise Refusal(failure.detail, failure.fix)
    if prefix and not root:
        raise Refusal("--discovery-name-prefix goes only with --discovery-root")

    def operation(plan: Plan) -> dict[str, Any]:
        found = aegis.find(plan)
        passed = list(aegis.pack_checks(found))
        exposure = aegis.discovery(plan, found, places.expand(root), prefix) if root else {}
        if root:
            passed += [
                ("discovery-root-current", root),
                ("discovery-shape-status", exposure["expectedDiscoveryShape"]),
            ]
        if write_config:
            aegis.write_config(plan, found)
        passed += [(each.name, each.detail) for each in findings if each.severity == "ok"]
        return {
            "methodPackRoot": found.root,
            "workspaceSupport": "available" if found.helper else "unavailable",
            "configStatus": aegis.config_status(plan, found),
            "tddMode": aegis.tdd_mode(plan),
            "triggerHealth": {
                "baseline": "structural",
                "layers": list(dict.fromkeys(each.name for each in findings if each.severity == "ok")),
                "note": "Files and hooks were checked; `methodpack doctor --live` runs the hosts.",
            },
            "checks": [{"name": name, "ok": True, "detail": detail} for name, detail in passed],
            "warnings": [each.detail for each in findings if each.severity == "warning"],
            **exposure,
        }

    _, report = session.write(operation, dry_run or not write_config, places=places)
    return report, [
        "Aegis doctor check passed.",
        f"Method pack root: {report['methodPackRoot']}",
        f"Workspace support: {report['workspaceSupport']}",
        f"Config: {places.own_configs[PACK]} ({report['configStatus']})",
        *(f"Warning: {each}" for each in report["warnings"]),
        *dict.fromkeys(f"- {each['name']}: ok" for each in report["checks"]),
    ]


def _fail(error: Refusal) -> None:
    message = f"{error}. {error.hint}".strip()
    if "--json" in sys.argv:
        as_json({"ok": False, "error": message})
    else:
        say(f"Aegis doctor check failed: {message}", err=True)


def main() -> None:
    guarded(lambda: app(prog_name="aegis-doctor"), _fail)
