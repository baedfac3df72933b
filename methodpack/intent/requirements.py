"""Which packs of a scope need which others, as their pins record it."""

import shlex
from collections.abc import Iterator, Mapping

from msgspec import Struct

from methodpack.intent.choices import Choice, sync_command
from methodpack.intent.lockfile import Pin
from methodpack.packs.model import Requirement


class Need(Struct, frozen=True):
    path: tuple[str, ...]  # From a pack that the user chose to the one that has the requirement.
    requirement: Requirement

    @property
    def user(self) -> str:
        return self.path[-1]

    @property
    def name(self) -> str:
        return self.requirement.name


def remedy(need: Need, scope: str) -> str:
    """Return what to do about a required pack that is not there."""
    if market := need.requirement.marketplace:
        return f"Add the marketplace {market}, and run `{sync_command(scope)}`."
    if need.requirement.source:
        return f"Run `{sync_command(scope)}`."
    return f"Install it with `methodpack install SOURCE --name {need.name} --scope {scope}`."


def install_command(scope: str, name: str, choice: Choice) -> str:
    words = ["methodpack", "install", choice.source, *["--plugin", choice.plugin] * bool(choice.plugin)]
    return shlex.join([*words, "--name", name, "--scope", scope, *(f"--host={one}" for one in choice.hosts)])


def needs(choices: Mapping[str, Choice], pins: Mapping[str, Pin]) -> list[Need]:
    """Return every requirement that follows from the packs that the user chose, once for each such pack."""

    def below(path: tuple[str, ...], seen: set[str]) -> Iterator[Need]:
        for requirement in pins[path[-1]].requires if path[-1] in pins else ():
            yield Need(path, requirement)
            if requirement.name not in seen and len(path) < 100:
                seen.add(requirement.name)
                yield from below((*path, requirement.name), seen)

    return [
        need for name, choice in choices.items() if not choice.pulled_in for need in below((name,), {name})
    ]
