"""The flags that several commands share."""

from enum import StrEnum
from typing import Annotated

import typer

from methodpack import __version__


class Scope(StrEnum):
    user = "user"
    project = "project"
    local = "local"
    global_ = "global"


class ModeScope(StrEnum):
    user = "user"
    project = "project"
    local = "local"
    both = "both"
    global_ = "global"


class Mode(StrEnum):
    auto = "auto"
    explicit = "explicit"


def scope_name(scope: StrEnum) -> str:
    return "user" if scope == "global" else scope.value


def scope_filter(scope: Scope | None) -> str | None:
    return None if scope is None else scope_name(scope)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"methodpack {__version__}")
        raise typer.Exit()


def _packs() -> list[str]:
    from methodpack.cli.completion import packs  # Commands that need no engine share this module.

    return packs()


def _hosts() -> list[str]:
    from methodpack.cli.completion import hosts

    return hosts()


Version = Annotated[
    bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the change as a diff and write nothing.")]
Verbose = Annotated[
    bool, typer.Option("--verbose", help="With --dry-run, show every copy of every file in full.")
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before writing.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
AllowHooks = Annotated[bool, typer.Option("--allow-hooks", help="Let hosts run the code of the packs named.")]
NoHooks = Annotated[bool, typer.Option("--no-hooks", help="Go on without the code that would need consent.")]
AllowSource = Annotated[
    list[str] | None,
    typer.Option("--allow-source", metavar="SOURCE", help="Let the project use this source from outside it."),
]
PackOption = Annotated[
    str | None, typer.Option("--pack", metavar="PACK", help="Only this pack.", autocompletion=_packs)
]


def _bare(name: str | None) -> str | None:
    """Take NAME@MARKETPLACE, as the pack was installed, for NAME."""
    return name and name.partition("@")[0]


OnePack = Annotated[str, typer.Argument(help="The pack's name.", autocompletion=_packs, callback=_bare)]
AnyPack = Annotated[
    str | None, typer.Argument(help="Default: every pack.", autocompletion=_packs, callback=_bare)
]
PackOrAll = Annotated[
    str | None, typer.Argument(help="The pack's name.", autocompletion=_packs, callback=_bare)
]
PackOrSource = Annotated[
    str, typer.Argument(help="An installed pack, or any source that `install` takes.", autocompletion=_packs)
]
Hosts = Annotated[
    list[str] | None,
    typer.Option("--host", metavar="HOST", help="A host or profile. Repeatable.", autocompletion=_hosts),
]
OnlyScope = Annotated[
    Scope | None,
    typer.Option("--scope", metavar="SCOPE", case_sensitive=False, help="Only user, project or local scope."),
]
