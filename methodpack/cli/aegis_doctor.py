"""The `aegis-doctor` program: the commands, flags and JSON keys of Aegis's script, on our engine."""

import sys
from enum import StrEnum
from typing import Annotated, Any

import typer

from methodpack.cli import session
from methodpack.cli.aegis_check import Exposure, check, helper_path
from methodpack.cli.aegis_switch import switch
from methodpack.cli.boundary import guarded
from methodpack.cli.options import DryRun, Json, Version, Yes
from methodpack.cli.output import as_json, say
from methodpack.doctor.aegis import PACK
from methodpack.errors import Refusal

app = typer.Typer(pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]})


class Command(StrEnum):
    check = "check"
    helper_path = "helper-path"
    activation_mode = "activation-mode"
    tdd_mode = "tdd-mode"


class HostProfile(StrEnum):
    auto = "kimi-code-auto"
    explicit = "kimi-code-explicit"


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
    host_profile: Annotated[
        HostProfile | None,
        typer.Option(metavar="NAME", help="Also verify kimi-code-auto or kimi-code-explicit."),
    ] = None,
    kimi_home: Annotated[str | None, _path("Default: $KIMI_CODE_HOME, else ~/.kimi-code.")] = None,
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
    exposure = Exposure(discovery_root, discovery_name_prefix, host_profile and host_profile.value, kimi_home)
    if (host_profile or kimi_home) and command is not Command.check:
        raise Refusal("--host-profile and --kimi-home go only with check")
    if no_agents_md and (agents_md or agents_md_state):
        raise Refusal("--no-agents-md cannot go with --agents-md or --agents-md-state")
    if command in (Command.activation_mode, Command.tdd_mode):
        report, lines = switch(places, command, mode, agents_md, no_agents_md, dry_run)
    elif mode is not None or agents_md or agents_md_state or no_agents_md:
        raise Refusal("a mode and the agents-md flags go only with activation-mode and tdd-mode")
    elif command is Command.helper_path:
        report, lines = helper_path(places)
    else:
        report, lines = check(places, exposure, write_config, dry_run)
    if json:
        as_json({"ok": True, "command": command, "configPath": places.own_configs[PACK], **report})
    else:
        say("\n".join(lines))


def _fail(error: Refusal) -> None:
    message = f"{error}. {error.hint}".strip()
    if "--json" in sys.argv:
        as_json({"ok": False, "error": message})
    else:
        say(f"Aegis doctor check failed: {message}", err=True)


def main() -> None:
    guarded(lambda: app(prog_name="aegis-doctor"), _fail)
