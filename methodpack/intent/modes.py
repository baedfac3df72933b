"""A scope's stored mode and settings."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from methodpack.errors import Refusal
from methodpack.formats.schema import line_of
from methodpack.intent import config
from methodpack.intent.choices import read_choices
from methodpack.packs.model import Component, Setting
from methodpack.runtime import activation, free_text
from methodpack.runtime.activation import ENABLED, MODE, REQUIRED, Table
from methodpack.runtime.places import SCOPES
from methodpack.storage import Disk, Draft

HIDDEN = "disabled-skills"  # In a narrower scope than the pack's own.
NARROWEST_FIRST = ("local", "project", "user")


class StoredMode(NamedTuple):
    """What a scope's files are rendered from: its own config, never the environment or the marker."""

    mode: str
    strict: bool
    settings: Mapping[str, str]
    disabled: bool = False

    def in_effect(self) -> "StoredMode":
        """Return the mode to render. A disabled pack keeps its files, hidden as in strict mode."""
        return self._replace(mode="explicit", strict=True) if self.disabled else self

    @property
    def name(self) -> str:
        return "strict" if self.strict else self.mode


def and_wider(scope: str) -> tuple[str, ...]:
    """Return the scope, followed by those whose settings it overrules."""
    return NARROWEST_FIRST[NARROWEST_FIRST.index(scope) :]


def tables(disk: Disk, scope: str, pack: str) -> list[Table]:
    places = activation.table_places(disk.places, scope, pack)
    return [activation.table_in(config.read(disk, path), path, keys) for path, keys in places]


def stored(disk: Disk, scope: str, pack: str, settings: Mapping[str, Setting]) -> StoredMode:
    own = tables(disk, scope, pack)
    for key in (key for key, setting in settings.items() if not setting.values):
        _refuse_bad_text(disk, key, own)
    mode = activation.decide(activation.file_tiers(MODE, own)).value
    deciding = next((table.values for table in own if activation.word(table.values.get(MODE, ""))), {})
    return StoredMode(
        mode,
        mode == "explicit" and activation.word(deciding.get("strict")) == "true",
        {
            key: activation.decide_setting(pack, key, setting.values, setting.default, {}, own).value
            for key, setting in settings.items()
        },
        bool(activation.disabling(own)),
    )


class Narrowing(Struct, frozen=True):
    """What all the scopes together leave of a pack in this project."""

    disabled: bool = False
    hidden: frozenset[str] = frozenset()  # Names of components, or globs.

    def hides(self, part: Component) -> bool:
        return any(part.is_named(each) for each in self.hidden)


def narrowing(disk: Disk, pack: str) -> Narrowing:
    """Return what is left of a pack here. A file that does not parse says nothing, as for the gate."""
    found: list[Table] = []
    for scope in NARROWEST_FIRST:
        with suppress(Refusal):
            found += tables(disk, scope, pack)
    hidden = (name.removeprefix(f"{pack}:") for table in found for name in hidden_by(table))
    return Narrowing(bool(activation.disabling(found)), frozenset(hidden))


def hidden_by(table: Table) -> list[str]:
    names = table.values.get(HIDDEN, [])
    return [str(each) for each in names] if isinstance(names, list) else [str(names)]


def narrowed_packs(disk: Disk) -> list[tuple[str, str]]:
    """Return the scope and name of each pack that is to be otherwise here than its own files have it."""
    found = []
    for scope in SCOPES:
        with suppress(Refusal):
            found += [
                (scope, name)
                for name in read_choices(disk, scope)
                if narrowing(disk, name) != Narrowing(bool(activation.disabling(tables(disk, scope, name))))
            ]
    return found


def _refuse_bad_text(disk: Disk, key: str, own: list[Table]) -> None:
    for table in own:
        if fault := free_text.fault(table.values.get(key, "")):
            line = line_of(disk.text(table.path) or "", ".".join((*table.keys, key)))
            raise Refusal(f"{key} {fault}", free_text.HINT, path=table.path, line=line)


def set_mode(draft: Draft, scope: str, pack: str | None, mode: str, strict: bool = False) -> None:
    for table in _tables_to_set(draft, scope, pack, MODE):
        if activation.word(table.values.get(MODE, "")) != mode:
            config.put(draft, scope, table.path, (*table.keys, MODE), mode)
        config.put(draft, scope, table.path, (*table.keys, "strict"), strict or None)


def set_required(draft: Draft, pack: str | None, required: bool) -> None:
    for table in _tables_to_set(draft, "project", pack, REQUIRED):
        overrules = pack is not None and REQUIRED in tables(draft, "project", pack)[1].values
        config.put(
            draft, "project", table.path, (*table.keys, REQUIRED), required if overrules else required or None
        )


def _tables_to_set(disk: Disk, scope: str, pack: str | None, key: str) -> list[Table]:
    """Return a pack's table. Without a pack, the top level and each pack's table that has the key."""
    if pack is not None:
        return tables(disk, scope, pack)[:1]
    path = disk.places.config_file(scope)
    document = config.read(disk, path)
    names = {*activation.table_in(document, path, ("packs",)).values, *disk.places.own_configs}
    entries = [tables(disk, scope, name)[0] for name in sorted(names)]
    return [Table(path, (), document), *(table for table in entries if key in table.values)]


def set_setting(draft: Draft, scope: str, pack: str, key: str, value: object) -> None:
    table = tables(draft, scope, pack)[0]
    config.put(draft, scope, table.path, (*table.keys, key), value)


def forget(draft: Draft, scope: str, pack: str) -> None:
    """Remove the pack's mode and settings. In a file of its own, other keys are another installer's."""
    table = tables(draft, scope, pack)[0]
    for key in table.values:
        if table.keys or key in ("strict", ENABLED) or key.endswith("_mode"):
            config.put(draft, scope, table.path, (*table.keys, key), None)
