"""Merging two branches' choices and pins, pack by pack and key by key."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec

from methodpack.errors import Refusal
from methodpack.formats import conflicts, toml
from methodpack.formats.address import Address
from methodpack.intent.choices import choices_file, sync_command
from methodpack.intent.lockfile import Lock, Pin, encode, lock_file
from methodpack.intent.refs import git_address, url_of
from methodpack.operations.merging import Take
from methodpack.operations.merging.checkout import Conflict, Sides, T
from methodpack.operations.merging.remerging import remerge
from methodpack.packs.ranges import parse_version
from methodpack.runtime.activation import table_in
from methodpack.runtime.files import BOM, parse_toml
from methodpack.sources.history import subjects
from methodpack.storage import Plan

Table = dict[str, Any]
OURS, THEIRS = 0, 2  # Indexes of `Sides`.
_NARROWING = ("skills", "pulled-in")


class Undecided(Exception):
    """Both sides changed one thing, and only the user can say which change counts."""


class IntentMerge:
    def __init__(self, plan: Plan, scope: str, take: Take | None, lock: Conflict | None) -> None:
        self.plan, self.scope, self.take, self.lock = plan, scope, take, lock
        self.config_path, self.lock_path = choices_file(plan.places, scope), lock_file(plan.places, scope)
        self.pins = Sides(*map(self._pins, lock.exact)) if lock else Sides[dict[str, Pin]]({}, {}, {})
        self.labels = lock.hunks[0].labels if lock else ("", "", "")

    def config(self, conflict: Conflict) -> bytes:
        """Return the config with its packs' tables merged. Any other conflict in it is the user's."""
        self.labels = conflict.hunks[0].labels
        try:
            merged = self._sides(conflict.marked)  # These have what was mended by hand.
        except Refusal:
            merged = self._sides(conflict.exact)
        names = dict.fromkeys([*merged.ours, *merged.theirs])
        tables = {name: self._table(name, Sides(*(each.get(name) for each in merged))) for name in names}
        data = remerge(conflict, partial(_with_tables, tables), self.plan.places.env)
        left = conflicts.hunks(data)
        ours, theirs = (conflicts.side(data, left, index) for index in (OURS, THEIRS))
        # Going on with one side's packs would uninstall the other's.
        if left and self._tables(ours) != self._tables(theirs):
            hint = f"Resolve this file by hand, and then run `{sync_command(self.scope)}` for the others."
            cause = "the packs' tables cannot be merged"
            raise Refusal(cause, hint, path=self.config_path, line=left[0].line)
        return data

    def locked(self, sources: Mapping[str, str]) -> bytes:
        """Return the lock file for the packs that the merged config has, given their sources."""
        pins = {name: self._pin(name, source) for name, source in sources.items()}
        for name in sorted({*self.pins.ours, *self.pins.theirs} - sources.keys()):
            if any(each.get(name) not in (None, self.pins.base.get(name)) for each in self.pins[::2]):
                self.plan.note(f"One side removed {name} and the other changed its version; it goes.")
        return encode({name: pin for name, pin in pins.items() if pin})

    def _table(self, name: str, tables: Sides[Table | None]) -> Table | None:
        ours, base, theirs = tables
        if ours is None or theirs is None:
            try:
                return _three_way(tables)
            except Undecided:
                shown = Sides(*("removed it" if each is None else "changed it" for each in tables))
                return tables[self._asked(f"the pack {name}", shown, self.config_path)]
        keys = dict.fromkeys([*ours, *theirs])
        if base is None:  # Each side installed it, so what either of them asked for in full stays so.
            keys = {key: None for key in keys if key not in _NARROWING or (key in ours and key in theirs)}
        values = (Sides(ours.get(key), (base or {}).get(key), theirs.get(key)) for key in keys)
        merged = {key: self._value(name, key, each) for key, each in zip(keys, values, strict=True)}
        return {key: value for key, value in merged.items() if value is not None}

    def _value(self, name: str, key: str, values: Sides[Any]) -> Any:
        with suppress(Undecided):
            return _three_way(values)
        if all(isinstance(each or [], list) for each in values):
            ours, base, theirs = (each or [] for each in values)
            if key == "skills" and not (ours and theirs):  # No list means all skills.
                return None
            kept = [each for each in ours if each in theirs or each not in base]
            return kept + [each for each in theirs if each not in ours and each not in base] or None
        if key == "source" and not self.take and (newer := self._newer(name)) is not None:
            return values[newer]
        shown = Sides(*("unset it" if each is None else f"has {each}" for each in values))
        return values[self._asked(f"{key} of {name}", shown, self.config_path)]

    def _pin(self, name: str, source: str) -> Pin | None:
        ours, base, theirs = pins = Sides(*(each.get(name) for each in self.pins))
        if not ours or not theirs:
            return ours or theirs
        with suppress(Undecided):
            return _three_way(pins)
        if ours.source != theirs.source:
            winner = theirs if theirs.source == source else ours
        elif self._is_folder(source) and not self.take:
            self.plan.note(f"Both sides changed {name}, so it is read anew from {source}.")
            return None
        else:
            newer = None if self.take else self._newer(name)
            shown = Sides(f"has {ours.label}", "", f"has {theirs.label}")
            index = self._asked(f"the version of {name}", shown, self.lock_path) if newer is None else newer
            winner = theirs if index == THEIRS else ours
        self.plan.note(
            f"Both sides moved {name}, to {ours.label} and {theirs.label}; it is at {winner.label}."
        )
        return winner

    def _newer(self, name: str) -> int | None:
        """Return the index of the side that went further along one line of versions, if that can be told."""
        ours, base, theirs = (each.get(name) for each in self.pins)
        if not (ours and theirs) or self._place(ours) != self._place(theirs):
            return None
        mine, old, other = (parse_version(each.version) if each else None for each in (ours, base, theirs))
        if mine and other and mine != other:
            if old and min(mine, other) < old:
                return None  # A step back is made for a reason, which the other side may not have known.
            return THEIRS if other > mine else OURS
        address = git_address(self.plan.places, self.scope, ours.source)
        if not (address and ours.commit and theirs.commit):
            return None
        url, env = url_of(self.plan.places, self.scope, address), self.plan.places.env
        with suppress(Refusal):
            only_ours = subjects(url, theirs.commit, ours.commit, "", env)
            only_theirs = subjects(url, ours.commit, theirs.commit, "", env)
            if bool(only_ours) != bool(only_theirs):
                return THEIRS if only_theirs else OURS
        return None

    def _place(self, pin: Pin) -> tuple[str, str]:
        address = git_address(self.plan.places, self.scope, pin.source)
        return (address.location, address.sub) if address else (pin.source, "")

    def _is_folder(self, source: str) -> bool:
        """Tell whether a source has no versions, so that only its present state can be had."""
        pins = (each for side in self.pins for each in side.values() if each.source == source)
        return not any(each.commit for each in pins)

    def _asked(self, what: str, shown: Sides[str], path: str) -> int:
        """Return the index of the side that the user chose, or else ask them to choose."""
        if self.take:
            return Sides._fields.index(self.take)
        ours, _, theirs = self.labels
        command = sync_command(self.scope)
        raise Refusal(
            f"both sides changed {what}: ours ({ours}) {shown.ours}, and theirs ({theirs}) {shown.theirs}",
            f"Run `{command} --take ours` or `{command} --take theirs`. All else is merged either way.",
            path=path,
        )

    def _sides(self, texts: Sides[bytes]) -> Sides[dict[str, Table]]:
        try:
            return Sides(self._tables(texts.ours), self._base(texts.base), self._tables(texts.theirs))
        except Refusal as error:  # Its line is that of a file without the markers.
            hint = "Mend it, or put git's own conflict back with `git checkout --merge` on this file."
            cause = f"one side of git's conflict is damaged: {error.cause}"
            raise Refusal(cause, hint, path=self.config_path) from None

    def _tables(self, data: bytes) -> dict[str, Table]:
        document = parse_toml(data.decode(errors="replace"), self.config_path)
        names = table_in(document, self.config_path, ("packs",)).values
        return {name: dict(table_in(document, self.config_path, ("packs", name)).values) for name in names}

    def _base(self, data: bytes) -> dict[str, Table]:
        with suppress(Refusal):  # One that git merged from several can have markers of its own.
            return self._tables(data)
        return {}

    def _pins(self, data: bytes) -> dict[str, Pin]:
        try:
            return msgspec.json.decode(data.removeprefix(BOM.encode()) or b"{}", type=Lock).packs
        except msgspec.DecodeError as error:
            if self.lock and data is self.lock.exact.base:
                return {}
            hint = "Put git's own version of the conflict back with `git checkout --merge` on this file."
            cause = f"one side of its conflict is damaged: {error}"
            raise Refusal(cause, hint, path=self.lock_path) from None


def _three_way(values: Sides[T]) -> T:
    if values.ours == values.base:
        return values.theirs
    if values.theirs in (values.base, values.ours):
        return values.ours
    raise Undecided


def _with_tables(tables: Mapping[str, Table | None], texts: Sides[str]) -> Sides[str]:
    """Return the sides with the same tables. A new one goes to the end of each, with its comments."""
    sections = {name: _section(texts.ours, name) or _section(texts.theirs, name) for name in tables}
    found = [toml.parse(text).get("packs", {}) for text in texts]
    new = [name for name in tables if not all(name in each for each in found)]

    def aligned(text: str) -> str:
        for name in new:
            text = toml.drop(text.replace(_section(text, name), "", 1), Address(("packs", name)))
        for name in (each for each in new if tables[each] is not None):
            ending = "\r\n" if "\r\n" in sections[name] else "\n"
            above = text.rstrip() + ending * 2 * bool(text.removeprefix(BOM).strip())
            text = above + sections[name].strip() + ending
        for name, table in tables.items():
            present = toml.parse(text).get("packs", {}).get(name, {})
            for key in dict.fromkeys([*present, *table]) if table else ():
                address, value = Address(("packs", name, key)), (table or {}).get(key)
                if present.get(key) != value:
                    text = toml.drop(text, address) if value is None else toml.put(text, address, value)
        return text

    return Sides(*map(aligned, texts))


def _section(text: str, name: str) -> str:
    """Return a pack's table as it is written, with the blank lines and comments right above it."""
    comments, header = r"(?:[ \t]*#.*\n)*", rf"""[ \t]*\[packs\.["']?{re.escape(name)}["']?\].*"""
    above, below = rf"(?:^[ \t]*\r?\n)*(?:^{comments})", rf"(?:\n(?!\s*{comments}[ \t]*\[|\s*\Z).*)*\n?"
    found = re.search(f"(?m){above}{header}{below}", text.removeprefix(BOM))
    return found[0] if found else ""
