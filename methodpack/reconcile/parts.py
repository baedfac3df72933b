"""Judging our parts of shared files."""

import json
from collections.abc import Collection, Sequence
from typing import Any

from msgspec.structs import replace

from methodpack.errors import naming
from methodpack.formats import blocks, parts
from methodpack.formats.parts import Part
from methodpack.intent.predecessors import old_markers, split_block
from methodpack.reconcile.case import Case
from methodpack.reconcile.merge import additions, builds_on_new, merge
from methodpack.reconcile.shared_files import SharedFiles
from methodpack.runtime.gate import fixed_line
from methodpack.storage import Deviation, Kind, Side
from methodpack.wanted import WantedPart
from methodpack.wanted.block_text import state_of

Key = tuple[str, tuple[str, ...], str]


class PartJudge:
    def __init__(self, case: Case) -> None:
        self.draft, self.scope, self.policy, self.last, self.leaves, self.notes, self.deviations = case
        self.records: list[Part] = []  # For the new receipt, as are `shared.records`.
        self.shared = SharedFiles(case.draft, case.scope, case.last.shared)
        self._last = {self._key(part): part for part in case.last.parts}  # Those not yet judged.

    def settle(self, wanted: Sequence[WantedPart]) -> None:
        unique = {self._key(each.part): each for each in wanted}
        known = {key: self._last.pop(key) for key in unique if key in self._last}
        for key, each in unique.items():
            self.shared.preambles[key[0]] = each.preamble
            if not self.leaves(each.part.pack, each.part.path):
                with naming(each.part.path):
                    self.records.append(self._judge(each, known.get(key) or self._follow_move(each.part)))
            elif key in known or each.part.pack in self.policy.adopt:
                self.records.append(known.get(key, each.part))

    def remove_the_rest(self, strict: Collection[str]) -> None:
        for part in self._last.values():
            if self.leaves(part.pack, part.path):
                self.records.append(part)
                continue
            with naming(part.path):
                self._drop(part, hiding=part.format == "block" and part.pack in strict)
        self.shared.give_back({self._key(part)[0] for part in self.records})

    def _judge(self, wanted: WantedPart, last: Part | None) -> Part:
        part, policy = wanted.part, self.policy
        parts.check(text := self._text(part), part)
        found = parts.read(text, part)
        mine = found[0] if found else None
        restoring = last is None or not part.pack or part.pack in policy.restore or self._side(part) == "new"
        if wanted.wraps and (found or restoring):
            return self._put(part, part.value, found)
        if last:
            part = replace(part, previous=last.previous)
        else:
            part, last = self._first_sight(wanted, mine)

        if own := _own_copy(found, part, last) if self._side(part) != "new" else None:
            self._report("edited", part, own)
            return last or part
        if part.format == "ignore" and mine:
            self._rescue_lines(part, mine, last)
        if mine is None and not restoring:
            self._report("missing", part, "")
            return part
        if _alike(part, mine, part.value):
            return self._put(part, mine, found)
        ours = (None, *wanted.variants, last and last.value)
        if (
            any(_alike(part, mine, each) for each in ours)
            or self._side(part) == "new"
            or part.format == "ignore"
        ):
            return self._put(part, part.value, found)
        if self._side(part) == "mine" or (last and last.value == part.value):
            self._report("edited", part, mine)
            return self._put(part, mine, found)
        if part.format in parts.TEXT_FORMATS and (record := self._merge(wanted, part, last, str(mine))):
            return record
        self._report("conflict", part, mine)
        return last or replace(part, value=None)

    def _rescue_lines(self, part: Part, mine: str, last: Part | None) -> None:
        """Copy the user's lines from inside our block of ignored paths to below it."""
        ours = {*part.value.splitlines(), *(last.value if last else mine).splitlines()}
        if own := "".join(f"{line}\n" for line in mine.splitlines() if line.strip() and line not in ours):
            text = blocks.add_below(self._text(part), parts.markers_of(part), own)
            self.shared.write(part.path, text, only_ours=False)

    def _first_sight(self, wanted: WantedPart, mine: Any) -> tuple[Part, Part | None]:
        """Return a part that no receipt knows with what it displaces, and what counts as last written."""
        part = wanted.part
        adopting = part.pack in self.policy.adopt or (not part.pack and bool(self.policy.adopt))
        if adopting and mine is not None:
            self.shared.adopt(part.path)
        if part.format in parts.TEXT_FORMATS:
            old = self._older_block(part) if part.format == "block" and mine is None else None
            verified = adopting and part.pack not in self.policy.unverified
            return replace(part, previous=old), part if verified else None
        # An entry with our tag or mark is an old one of ours. A key or word that was there is the user's.
        if (part.address.tag and not isinstance(mine, str)) or (wanted.claim and not adopting):
            return part, part if _holds_ours(mine, part.value) else replace(part, value=mine)
        return (part, part) if adopting else (replace(part, previous=mine), replace(part, value=mine))

    def _older_block(self, part: Part) -> str | None:
        """Return the text of another installer's block that ours replaces, moving the user's lines out."""
        markers, text = old_markers(part.pack), self._text(part)
        if not markers or (body := blocks.read(text, markers)) is None:
            return None
        self.notes.append(
            f"The older {part.pack} block in {part.path} is replaced; uninstalling puts it back."
        )
        theirs, own = split_block(part.pack, body)
        if own:
            self.shared.write(part.path, blocks.add_below(blocks.put(text, markers, theirs), markers, own))
            self.notes.append(f"Lines of yours stood inside that block; they now follow it in {part.path}.")
        return theirs

    def _merge(self, wanted: WantedPart, part: Part, last: Part | None, mine: str) -> Part | None:
        """Merge the user's edit of a block, and return the record to keep, or None on a conflict."""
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
            merged = merge(base.encode(), mine.encode(), new.encode(), self.draft.places.env)
        if merged is None:
            if (added := additions(mine, wanted.variants if base is None else [base])) is None:
                return None
            merged = (new + added).encode()
        self._report("merged", part, merged.decode())
        return self._put(part, merged.decode(), [mine])

    def _follow_move(self, part: Part) -> Part | None:
        """Take the user's edits along when a block goes to another file, and return its last record."""
        if part.format != "block" or parts.read(self._text(part), part):
            return None
        for key, old in self._last.items():
            moved = (old.format, old.address) == ("block", part.address)
            if moved and (found := parts.read(self._text(old), old)) and found[0] != old.value:
                self._put(part, found[0], [])
                self._last[key] = replace(old, value=found[0])
                return replace(old, path=part.path, previous=None)
        return None

    def _drop(self, part: Part, hiding: bool) -> None:
        if not (found := parts.read(text := self._text(part), part)):
            return
        mine, side = _own_copy(found, part, None) or found[0], self._side(part)
        if part.format == "ignore":
            self._rescue_lines(part, mine, part)
            text = self._text(part)
        unedited = _alike(part, mine, part.value) or _differs_in_numbers(mine, part.value)
        if unedited or part.format == "ignore" or side == "new":
            if hiding and part.previous is not None:
                # Holds the place of the older block, which must not return yet.
                stub = replace(part, value=f"{fixed_line(part.pack, 'explicit', {})}\n")
                self.records.append(self._put(stub, stub.value, found))
            else:
                original = self.shared.original(part.path)
                self.shared.write(part.path, parts.drop(text, part, original, old_markers(part.pack)))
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
        self.deviations.append(Deviation("released", part.pack, part.path))

    def _put(self, part: Part, value: Any, found: Sequence[Any]) -> Part:
        if found != [value]:
            text = parts.put(self._text(part), part, value, old_markers(part.pack))
            self.shared.write(part.path, text, only_ours=value == part.value)
        return part

    def _text(self, part: Part) -> str:
        if part.format != "ignore":  # That one is git's own file, and git named it.
            self.draft.confine(self.scope, part.path)
        text = self.draft.text(part.path)
        return self.shared.preambles.get(self._key(part)[0], "") if text is None else text

    def _key(self, part: Part) -> Key:
        return self.draft.real(part.path), part.address.keys, part.address.tag

    def _side(self, part: Part) -> Side | None:
        return self.policy.resolve.get((self._key(part)[0], part.pack))

    def _report(self, kind: Kind, part: Part, mine: Any) -> None:
        self.deviations.append(Deviation(kind, part.pack, part.path, _shown(mine), _shown(part.value)))


def _alike(part: Part, mine: Any, value: Any) -> bool:
    """Tell whether two values are the same. Formatters add blank lines to a block, which is no edit."""
    if part.format == "block" and mine and value:
        return [*filter(str.strip, mine.split("\n"))] == [*filter(str.strip, value.split("\n"))]
    return bool(mine == value)


def _own_copy(found: Sequence[Any], part: Part, last: Part | None) -> Any:
    """Return a copy that the user has built around our entry, if there are several. Others just piled up."""
    ours = [part.value, last.value if last else part.value]
    copies = (each for each in found if each not in ours and any(_holds_ours(each, one) for one in ours))
    return next(copies, None) if any(each != found[0] for each in found) else None


def _holds_ours(mine: Any, value: Any) -> bool:
    """Tell whether the entry contains ours, as when the user has put a wrapper around our command."""
    if not (isinstance(mine, dict) and isinstance(value, dict)):
        return False
    ours = {key: item for key, item in value.items() if isinstance(item, str)}
    return bool(ours) and all(item in str(mine.get(key, "")) for key, item in ours.items())


def _differs_in_numbers(mine: Any, value: Any) -> bool:
    """Tell whether the user changed only numbers, such as a timeout, which mean nothing without us."""
    if not (isinstance(mine, dict) and isinstance(value, dict)):
        return False
    return all(mine.get(key) == value.get(key) or type(mine.get(key)) is int for key in {*mine, *value})


def _shown(value: Any) -> bytes:
    return (value if isinstance(value, str) else json.dumps(value, indent=2, default=str) + "\n").encode()
