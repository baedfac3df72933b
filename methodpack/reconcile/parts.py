"""Our parts of shared files, each judged from three states: wanted, last written and on disk."""

import json
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from methodpack.formats import blocks
from methodpack.reconcile import config, editors
from methodpack.reconcile.merge import additions, builds_on_new, merge
from methodpack.reconcile.plan import Deviation, Kind, Plan, Policy, Side
from methodpack.reconcile.receipt import Part, Receipt
from methodpack.reconcile.shared import SharedFiles, naming
from methodpack.reconcile.texts import state_of
from methodpack.runtime.gate import fixed_line

Key = tuple[str, tuple[str, ...], str]


class Wanted(NamedTuple):
    part: Part
    variants: tuple[str, ...] = ()  # Other renderings of ours, which are no edit of the user's.
    preamble: str = ""  # What the file opens with if we make it.
    wraps: bool = False  # Built around what the user has there now, which `part.previous` holds.


class Parts:
    """After `reconcile`, `records` and `shared.records` are the new receipt's."""

    def __init__(self, plan: Plan, scope: str, policy: Policy, last: Receipt) -> None:
        self.plan, self.scope, self.policy = plan, scope, policy
        self.records: list[Part] = []
        self.shared = SharedFiles(plan, last.shared)
        self._last = {self._key(part): part for part in last.parts}

    def reconcile(self, wanted: Sequence[Wanted], strict: Collection[str]) -> None:
        """The `strict` packs stay installed, and want their blocks out of the model's sight."""
        unique = {self._key(each.part): each for each in wanted}
        leaving = [part for key, part in self._last.items() if key not in unique]
        for key, each in unique.items():
            with naming(each.part.path):
                self.shared.preambles[key[0]] = each.preamble
                if key not in self._last:
                    self._follow_move(each.part, leaving)
                self.records.append(self._judge(each, self._last.get(key)))
        for part in leaving:
            with naming(part.path):
                self._drop(part, hiding=part.format == "block" and part.pack in strict)
        self.shared.give_back({self._key(part)[0] for part in self.records})

    def _judge(self, wanted: Wanted, last: Part | None) -> Part:
        part, policy = wanted.part, self.policy
        editors.check(text := self._text(part), part)
        found = editors.read(text, part)
        mine = found[0] if found else None
        restoring = last is None or not part.pack or part.pack in policy.restore or self._side(part) == "new"
        if wanted.wraps and (found or restoring):
            return self._put(part, part.value, found)
        part, last = (replace(part, previous=last.previous), last) if last else self._first_sight(part, mine)

        if mine is None and not restoring:
            self._report("missing", part, "")
            return part
        ours = (None, part.value, *wanted.variants, last and last.value)
        if mine in ours or self._side(part) == "new" or part.format == "ignore":
            return self._put(part, part.value, found)
        if self._side(part) == "mine" or (last and last.value == part.value):
            self._report("edited", part, mine)
            return self._put(part, mine, found)
        if part.format in editors.TEXT_FORMATS and (record := self._merge(wanted, part, last, str(mine))):
            return record
        self._report("conflict", part, mine)
        return last or replace(part, value=None)

    def _first_sight(self, part: Part, mine: Any) -> tuple[Part, Part | None]:
        """For a part that no receipt knows: it with what it displaces, and what counts as last written."""
        adopting = part.pack in self.policy.adopt or (not part.pack and bool(self.policy.adopt))
        if adopting:
            self.shared.adopt(part.path)
        if part.format in editors.TEXT_FORMATS:
            if (old := editors.read_predecessor(self._text(part), part)) is not None:
                self.plan.note(
                    f"The older {part.pack} block in {part.path} is replaced; uninstalling puts it back."
                )
            return replace(
                part, previous=old
            ), part if adopting and part.pack not in self.policy.unverified else None
        # An entry with our tag is an old one of ours. A key or a word that was there first is the user's.
        if part.address.tag and not isinstance(mine, str):
            return part, part if _holds_ours(mine, part.value) else replace(part, value=mine)
        return (part, part) if adopting else (replace(part, previous=mine), replace(part, value=mine))

    def _merge(self, wanted: Wanted, part: Part, last: Part | None, mine: str) -> Part | None:
        """The record to keep, or None on a conflict."""
        base, new = None if last is None else last.value, part.value
        if base is not None:
            old_state, my_state, new_state = (state_of(text, part.pack) for text in (base, mine, new))
            if part.pack in self.policy.adopt and builds_on_new(base.encode(), mine.encode(), new.encode()):
                return part
            if my_state == new_state != old_state:  # The user kept theirs over the other mode's block.
                self._report("edited", part, mine)
                return last
        merged = None
        if base is not None and old_state == new_state:  # Slim and full share no line.
            merged = merge(base.encode(), mine.encode(), new.encode(), self.plan.places.env)
        if merged is None:
            if (added := additions(mine, wanted.variants if base is None else [base])) is None:
                return None
            merged = (new + added).encode()
        self._report("merged", part, merged.decode())
        return self._put(part, merged.decode(), [mine])

    def _follow_move(self, part: Part, leaving: list[Part]) -> None:
        """A block that goes to another file takes the user's edits along."""
        if part.format != "block" or editors.read(self._text(part), part):
            return
        old = next((each for each in leaving if (each.format, each.address) == ("block", part.address)), None)
        if old and (found := editors.read(self._text(old), old)) and found[0] != old.value:
            self._put(part, found[0], [])
            self._last[self._key(part)] = replace(old, path=part.path, previous=None)
            leaving[leaving.index(old)] = replace(old, value=found[0])

    def _drop(self, part: Part, hiding: bool) -> None:
        if not (found := editors.read(text := self._text(part), part)):
            return
        mine, side = found[0], self._side(part)
        if (
            mine == part.value
            or _differs_in_numbers(mine, part.value)
            or part.format == "ignore"
            or side == "new"
        ):
            if hiding and part.previous is not None:
                # Holds the place of the older block, which must not return yet.
                stub = replace(part, value=f"{fixed_line(part.pack, 'explicit', {})}\n")
                self.records.append(self._put(stub, stub.value, found))
            else:
                self.shared.write(part.path, editors.drop(text, part, self.shared.original(part.path)))
            return
        added = additions(mine, [part.value]) if part.format == "block" and part.value else None
        if added is not None:
            self.shared.write(
                part.path, blocks.dissolve(text, blocks.markers(part.address.tag), added), only_ours=False
            )
        elif hiding and side != "mine":
            self._report("conflict", replace(part, value=""), mine)
            self.records.append(part)
            return
        self.plan.deviations.append(Deviation("released", part.pack, part.path))

    def _put(self, part: Part, value: Any, found: Sequence[Any]) -> Part:
        if found != [value]:
            self.shared.write(
                part.path, editors.put(self._text(part), part, value), only_ours=value == part.value
            )
        return part

    def _text(self, part: Part) -> str:
        if part.format != "ignore":  # That one is git's own file, and git named it.
            config.confine(self.plan, self.scope, part.path)
        text = self.plan.draft.text(part.path)
        return self.shared.preambles.get(self._key(part)[0], "") if text is None else text

    def _key(self, part: Part) -> Key:
        return self.plan.draft.real(part.path), part.address.keys, part.address.tag

    def _side(self, part: Part) -> Side | None:
        return self.policy.resolve.get((self._key(part)[0], part.pack))

    def _report(self, kind: Kind, part: Part, mine: Any) -> None:
        self.plan.deviations.append(Deviation(kind, part.pack, part.path, _shown(mine), _shown(part.value)))


def _words(entry: Any) -> dict[str, str]:
    return (
        {key: item for key, item in entry.items() if isinstance(item, str)} if isinstance(entry, dict) else {}
    )


def _holds_ours(mine: Any, value: Any) -> bool:
    """As when the user has put a wrapper around our command."""
    return bool(ours := _words(value)) and all(
        item in _words(mine).get(key, "") for key, item in ours.items()
    )


def _differs_in_numbers(mine: Any, value: Any) -> bool:
    """A timeout of the user's means nothing without our hook."""
    if not (isinstance(mine, dict) and isinstance(value, dict)):
        return False
    return all(mine.get(key) == value.get(key) or type(mine.get(key)) is int for key in {*mine, *value})


def _shown(value: Any) -> bytes:
    return (value if isinstance(value, str) else json.dumps(value, indent=2, default=str) + "\n").encode()
