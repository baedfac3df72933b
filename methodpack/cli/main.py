"""The `methodpack` program."""

import gc
import importlib
import sys
from collections.abc import Iterable

import typer

from methodpack.cli.boundary import guarded
from methodpack.cli.options import Version
from methodpack.cli.output import refusal

# The groups of --help. In each, the modules of this package with their commands.
GROUPS: dict[str, dict[str, tuple[str, ...]]] = {
    "Find and install": {
        "browse": ("search", "info", "list"),
        "marketplace": ("marketplace",),
        "install": ("install",),
        "uninstall": ("uninstall",),
        "importing": ("import",),
    },
    "Keep up to date": {
        "upgrade": ("outdated", "upgrade"),
        "sync": ("sync",),
        "overlay": ("overlay",),
        "history": ("diff", "resolve", "undo", "history"),
    },
    "Switch on and off": {
        "activation": ("activation-mode", "standalone", "attach", "detach", "gate-check"),
        "switches": ("disable", "enable", "skill"),
    },
    "Check": {
        "status": ("status",),
        "doctor": ("doctor",),
        "review": ("review",),
        "profiles": ("profile",),
        "authoring": ("pack",),
    },
    "Optional packs": {
        "handoff": ("handoff",),
        "brake": ("brake",),
        "budget": ("budget",),
        "audit": ("audit",),
        "team": ("team",),
        "task": ("task",),
        "hub": ("hub",),
    },
}
# Only the module that is called for gets imported.
COMMANDS = {module: commands for modules in GROUPS.values() for module, commands in modules.items()}
OTHER_NAMES = {"add": "install", "remove": "uninstall", "rm": "uninstall", "update": "upgrade", "ls": "list"}


def build(modules: Iterable[str] = COMMANDS, *, completion: bool = True) -> typer.Typer:
    app = typer.Typer(
        help="Install method packs into AI coding agents, switch their mode, and check what the model gets.",
        epilog="Start with: methodpack install",
        no_args_is_help=True,
        add_completion=completion,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    @app.callback()
    def options(version: Version = False) -> None:
        pass

    for name in modules:
        part = importlib.import_module(f"methodpack.cli.{name}").app
        for command in (*part.registered_commands, *part.registered_groups):
            command.rich_help_panel = next(title for title, group in GROUPS.items() if name in group)
        app.add_typer(part)
    return app


def main() -> None:
    arguments = [*(OTHER_NAMES.get(each, each) for each in sys.argv[1:2]), *sys.argv[2:]]
    word = "".join(arguments[:1])
    called = [module for module, commands in COMMANDS.items() if word in commands]
    app = build(called, completion=False) if called or word == "--version" else build()
    gc.freeze()
    gc.set_threshold(50_000)  # A plan is many small objects, and hardly any of them is garbage.
    gc.enable()
    guarded(lambda: app(arguments, prog_name="methodpack"), refusal)
