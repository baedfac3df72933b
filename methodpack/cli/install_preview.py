"""What the user reads of an install before it is made: in a dry run, or above the question."""

from collections.abc import Sequence

from methodpack.cli import new_version
from methodpack.cli.output import count, printable, say
from methodpack.operations.cost import standing_cost, tokens
from methodpack.operations.upgrade import moved
from methodpack.storage import Plan
from methodpack.wanted import Install


def show(plan: Plan, installs: Sequence[Install]) -> set[str] | None:
    """Print the preview. If a pack moves to another version, return the files whose diffs are of no use."""
    new_version.show(plan, upgraded := list(moved(plan, installs)))
    _say_what_comes(plan, installs)
    return new_version.unread(plan, upgraded) if upgraded else None


def _say_what_comes(plan: Plan, installs: Sequence[Install]) -> None:
    """Print each pack's components by name, and its cost on the host where that is highest."""
    for install in installs:
        title = f"{install.name} {install.member.pin.version}: {install.pack.description}"
        say(printable(title.rstrip(": ")), "cyan")
        names: dict[str, list[str]] = {}
        for each in (*install.skills, *install.components):
            names.setdefault(each.kind, []).append(each.name)
        for kind, own in names.items():
            say(printable(f"  {count(len(own), kind)}: {', '.join(own)}"))
        mode = install.stored.name
        most = max(standing_cost(plan, install, host)[mode] for host in install.hosts)
        say(f"  Adds up to about {tokens(most):,} tokens to every conversation, in {mode} mode.")
