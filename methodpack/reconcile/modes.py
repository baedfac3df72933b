"""A scope's stored mode and settings."""

from collections.abc import Mapping
from typing import NamedTuple

from methodpack.packs.model import Setting
from methodpack.reconcile import config
from methodpack.reconcile.plan import Plan
from methodpack.runtime import activation
from methodpack.runtime.activation import MODE, Table


class Stored(NamedTuple):
    """What a scope's files are rendered from: its own config, never the environment or the marker."""

    mode: str
    strict: bool
    settings: Mapping[str, str]


def tables(plan: Plan, scope: str, pack: str) -> list[Table]:
    places = activation.table_places(plan.places, scope, pack)
    return [activation.table_in(config.read(plan, path), path, keys) for path, keys in places]


def stored(plan: Plan, scope: str, pack: str, settings: Mapping[str, Setting]) -> Stored:
    own = tables(plan, scope, pack)
    mode = activation.decide(activation.file_tiers(MODE, own)).value
    deciding = next((table.values for table in own if activation.word(table.values.get(MODE, ""))), {})
    return Stored(
        mode,
        mode == "explicit" and activation.word(deciding.get("strict")) == "true",
        {
            key: activation.decide(activation.file_tiers(key, own), setting.values, setting.default).value
            for key, setting in settings.items()
        },
    )


def set_mode(plan: Plan, scope: str, pack: str | None, mode: str, strict: bool = False) -> None:
    """Without a pack: set the top level, and bring the entries of single packs into line."""
    if pack is not None:
        chosen = tables(plan, scope, pack)[:1]
    else:
        path = plan.places.config_file(scope)
        document = config.read(plan, path)
        names = {*activation.table_in(document, path, ("packs",)).values, *plan.places.own_configs}
        entries = [tables(plan, scope, name)[0] for name in sorted(names)]
        chosen = [Table(path, (), document), *(table for table in entries if MODE in table.values)]
    for table in chosen:
        if activation.word(table.values.get(MODE, "")) != mode:
            config.put(plan, scope, table.path, (*table.keys, MODE), mode)
        config.put(plan, scope, table.path, (*table.keys, "strict"), strict or None)


def set_setting(plan: Plan, scope: str, pack: str, key: str, value: str | None) -> None:
    table = tables(plan, scope, pack)[0]
    config.put(plan, scope, table.path, (*table.keys, key), value)


def forget(plan: Plan, scope: str, pack: str) -> None:
    """Remove the pack's mode and settings. In a file of its own, other keys are another installer's."""
    table = tables(plan, scope, pack)[0]
    for key in table.values:
        if table.keys or key == "strict" or key.endswith("_mode"):
            config.put(plan, scope, table.path, (*table.keys, key), None)
