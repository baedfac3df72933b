"""Which packs have newer versions. Nothing is changed, not even the cache."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from methodpack.errors import Refusal
from methodpack.intent.choices import Choice, read_choices
from methodpack.intent.lockfile import Pin, read_pins
from methodpack.intent.members import from_source
from methodpack.intent.refs import git_address, spelled
from methodpack.intent.requirements import install_command
from methodpack.operations.queries import installed
from methodpack.operations.upgrade import newest
from methodpack.storage import Plan


class Versions(NamedTuple):
    name: str
    scope: str
    source: str
    installed: str
    wanted: str = ""  # What `upgrade` would bring.
    latest: str = ""  # The newest that the repository has, whatever branch, tag or range the source names.
    way_to_latest: str = ""  # The command that installs it, if `upgrade` does not.
    outdated: bool = False  # `upgrade` would change it.
    problem: str = ""


def outdated(plan: Plan, pack: str | None, scope: str | None) -> Iterator[Versions]:
    for each, names in installed(plan, pack, scope).items():
        choices, pins = read_choices(plan.draft, each), read_pins(plan.draft, each)
        for name in names:
            choice, pin = choices[name], pins.get(name, Pin("", ""))
            known = Versions(name, each, choice.source, pin.label)
            try:
                wanted = newest(plan, each, name, choice).pin
            except Refusal as error:
                yield known._replace(problem=f"{error}. {error.hint}".strip())
                continue
            latest = _latest(plan, each, name, choice) or wanted
            command = install_command(each, name, replace(choice, source=latest.source, hosts=()))
            yield known._replace(
                wanted=wanted.label,
                latest=latest.label,
                way_to_latest=command if latest.hash != wanted.hash else "",
                outdated=wanted.hash != pin.hash,
            )


def _latest(plan: Plan, scope: str, name: str, choice: Choice) -> Pin | None:
    """Return the pin of a pinned source's newest tag or, if it has none, of its default branch."""
    address = git_address(plan.places, scope, choice.source)
    if not (address and address.ref):
        return None
    for ref in ("*", ""):
        source = spelled(replace(address, ref=ref))
        with suppress(Refusal):  # The repository was just reached, so it only lacks such a version.
            options = plan.options._replace(sources=[source])
            pin = from_source(plan.draft, options, scope, name, replace(choice, source=source)).pin
            return replace(pin, source=spelled(replace(address, ref=pin.version))) if ref else pin
    return None
