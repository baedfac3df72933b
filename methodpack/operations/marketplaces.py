"""Adding, listing and removing marketplaces."""

import re
from typing import NamedTuple

from methodpack.errors import Refusal, unknown
from methodpack.intent import marketplaces
from methodpack.intent.origins import fetch_source, portable
from methodpack.packs import plugins
from methodpack.packs.reading import Reading
from methodpack.storage import Plan


class Marketplace(NamedTuple):
    name: str
    source: str
    plugins: list[str]
    problem: str = ""  # Why its plugins cannot be listed.


def add(plan: Plan, source: str, name: str = "") -> Marketplace:
    """Add a marketplace, under its own name unless one is given. Adding it again refreshes its list."""
    fetched = fetch_source(plan.draft, plan.options, source, plan.places.cwd)
    reading = Reading(fetched.tree)
    if not (offered := plugins.offered(reading)):
        hint = "If it is a single pack, install it with `methodpack install`."
        raise Refusal("lists no plugins in a marketplace.json", hint, path=fetched.source)
    name = name or plugins.marketplace_name(reading) or fetched.name
    if not re.fullmatch(marketplaces.NAME, name):
        raise Refusal(f"{name!r} cannot name a marketplace", "Give one word of your own with --name.")
    other = marketplaces.read(plan.draft).get(name)
    if other and _identity(marketplaces.source_of(plan.draft, name)) != _identity(fetched.source):
        hint = f"Give this one a name with --name, or run `methodpack marketplace remove {name}` first."
        raise Refusal(f"the marketplace {name} is added already, from {other}", hint)
    marketplaces.write(plan.draft, name, other or portable(plan.places, "user", fetched.source))
    plan.note(*fetched.notes)
    return Marketplace(name, fetched.source, [each.name for each in offered])


def _identity(source: str) -> str:
    return marketplaces.as_url(source).removesuffix(".git")


def remove(plan: Plan, name: str) -> None:
    """Forget a marketplace. Packs that came from it stay, since each records its own source."""
    if name not in (known := marketplaces.read(plan.draft)):
        raise unknown("marketplace", name, list(known))
    marketplaces.write(plan.draft, name, None)


def listed(plan: Plan) -> list[Marketplace]:
    """Return the marketplaces, with their plugins as they were when last fetched."""
    found = []
    for name, source in marketplaces.read(plan.draft).items():
        try:
            found.append(Marketplace(name, source, [each.name for each in plugins_of(plan, name)]))
        except Refusal as error:
            found.append(Marketplace(name, source, [], str(error)))
    return found


def plugins_of(plan: Plan, name: str) -> list[plugins.Plugin]:
    address = marketplaces.source_of(plan.draft, name)
    return plugins.offered(Reading(fetch_source(plan.draft, plan.options, address, plan.places.home).tree))
