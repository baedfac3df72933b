"""Searching the marketplaces that the user has added, as they were when last fetched."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from methodpack.errors import Refusal
from methodpack.formats.address import strings_in
from methodpack.intent import marketplaces
from methodpack.operations.marketplaces import plugins_of
from methodpack.storage import Plan

SUGGESTED = ("anthropics/claude-plugins-official", "anthropics/skills", "wshobson/agents")


class Hit(NamedTuple):
    name: str
    marketplace: str
    description: str


def search(plan: Plan, words: Sequence[str]) -> list[Hit]:
    """Return the plugins that mention every word, those with the words in their names first."""
    wanted, hits = " ".join(words).casefold().replace("-", " ").split(), []
    for name, source in marketplaces.read(plan.draft).items():
        try:
            offered = plugins_of(plan, name)
        except Refusal as error:
            again = shlex.join(["methodpack", "marketplace", "add", source, "--name", name])
            plan.note(f"{name} was not searched: {error}. `{again}` fetches it.")
            continue
        for each in offered:
            labels = strings_in([each.fields.get(key) for key in ("category", "keywords", "tags")])
            text = " ".join([each.name, each.description, *labels]).casefold()
            if all(word in text for word in wanted):
                hits.append(Hit(each.name, name, " ".join(each.description.split())))
    return sorted(hits, key=lambda hit: (-sum(word in hit.name.casefold() for word in wanted), hit))
