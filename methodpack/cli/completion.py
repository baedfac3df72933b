"""The names that the shell offers. A broken config offers none, since the command itself will say why."""

from contextlib import suppress

from methodpack.cli import session
from methodpack.errors import Refusal
from methodpack.operations.queries import installed


def packs() -> list[str]:
    with suppress(Refusal, OSError):
        return sorted(
            {name for names in session.look(installed, recover=False)[1].values() for name in names}
        )
    return []


def hosts() -> list[str]:
    with suppress(Refusal, OSError):
        profiles = session.look(lambda plan: plan.catalog.values(), recover=False)[1]
        return sorted({name for each in profiles for name in (each.host, each.name)})
    return []
