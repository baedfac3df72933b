"""Our parts of shared files, each judged from three states: wanted, last written and on disk."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from msgspec.structs import replace

from methodpack.errors import Refusal
from methodpack.formats import blocks
from methodpack.reconcile import config, editors
from methodpack.reconcile.disk import digest
from methodpack.reconcile.merge import additions, merge
from methodpack.reconcile.plan import Deviation, Kind, Plan, Policy
from methodpack.reconcile.receipt import Part, Receipt, SharedFile
from methodpack.reconcile.texts import state_of
from methodpack.runtime.files import decode

Key = tuple[str, tuple[str, ...], str]


class Wanted(NamedTuple):
    part: Part
    variants: tuple[str, ...] = ()  # Other renderings of ours, which are no edit of the user's.
    preamble: str = ""  # What the file opens with if we make it.
    wraps: bool = False  # Built around what the user has there now, which `part.previous` holds.


@contextmanager
def naming(path: str) -> Iterator[None]:
    try:
        yield
    except Refusal as error:
        raise error.at(path) from None


class Parts:
    """After `reconcile`, `records` and `shared` are the new receipt's."""

    def __init__(self, plan: Plan, scope: str, policy: Policy, last: Receipt) -> None:
        self.plan, self.scope, self.policy = plan, scope, policy
        self.records: list[Part] = []
        self.shared = {plan.draft.real(path): shared for path, shared in last.shared.items()}
        self._last = {self._key(part): part for part in last.parts}
        self._preambles: dict[str, str] = {}

    def reconcile(self, wanted: Sequence[Wanted]) -> None:
        unique = {self._key(each.part): each for each in wanted}
        leaving = [part for key, part in self._last.items() if key not in unique]
        for key, each in unique.items():
            with naming(each.part.path):
                self._preambles[key[0]] = each.preamble
                if key not in self._last:
                    self._follow_move(each.part, leaving)
                self.records.append(self._judge(each, self._last.get(key)))
        for part in leaving:
            with naming(part.path):
                self._drop(part)
        for path in self.shared.keys() - {key[0] for key in unique}:
            self._give_back(path, self.shared.pop(path))

    def _judge(self, wanted: Wanted, last: Part | None) -> Part:
        part, real = wanted.part, self.plan.draft.real(wanted.part.path)
        text = self._text(part)
        editors.check(text, part)
        found = editors.read(text, part)
        mine = found[0] if found else None
        if wanted.wraps and (found or last is None or part.pack in self.policy.restore):
            return self._put(part, part.value, unchanged=found == [part.value])
        adopting = last is None and (
            part.pack in self.policy.adopt or (not part.pack and bool(self.policy.adopt))
        )
        if adopting:
            self.shared.setdefault(real, SharedFile(None, ""))
            last = replace(part, value=None) if part.pack in self.policy.unverified else part
        if last is None and part.format not in editors.TEXT_FORMATS:
            # A key or word that was there first is the user's; an entry with our tag is an old one of ours.
            if not part.address.tag or isinstance(mine, str):
                part = replace(part, previous=mine)
            if not _wraps(mine, part.value):
                return self._put(part, part.value)
            last = part
        elif last is not None:
            part = replace(part, previous=last.previous)

        side = self.policy.resolve.get((real, part.pack))
        if mine is None:
            if last is None or adopting or not part.pack or part.pack in self.policy.restore or side == "new":
                return self._put(part, part.value)
            self._report("missing", part, "")
            return part
        ours = (part.value, *wanted.variants, *([last.value] if last else []))
        if mine in ours or side == "new" or part.format == "ignore":
            return self._put(part, part.value, unchanged=found == [part.value])
        if side == "mine" or (last is not None and last.value == part.value):
            self._report("edited", part, mine)
            return self._put(part, mine, unchanged=len(found) == 1)
        if last is not None and _kept_state(last, mine, part):
            self._report("edited", part, mine)
            return last
        if part.format in editors.TEXT_FORMATS and (merged := self._merge(last, mine, wanted)) is not None:
            self._report("merged", part, merged)
            return self._put(part, merged)
        self._report("conflict", part, mine)
        return last or replace(part, value=None)

    def _merge(self, last: Part | None, mine: str, wanted: Wanted) -> str | None:
        pack, new = wanted.part.pack, wanted.part.value
        base = None if last is None else last.value
        if base is not None and state_of(base, pack) == state_of(new, pack):  # Slim and full share no line.
            merged = merge(base.encode(), mine.encode(), new.encode(), self.plan.places.env)
            if merged is not None:
                return merged.decode()
        added = additions(mine, wanted.variants if base is None else [base])
        return None if added is None else str(new + added)

    def _follow_move(self, part: Part, leaving: list[Part]) -> None:
        """A block that goes to another file takes the user's edits along."""
        if part.format != "block" or editors.read(self._text(part), part):
            return
        old = next((each for each in leaving if (each.format, each.address) == ("block", part.address)), None)
        if old is not None and (found := editors.read(self._text(old), old)):
            self._put(part, found[0])
            self._last[self._key(part)] = replace(old, path=part.path)
            leaving[leaving.index(old)] = replace(old, value=found[0])

    def _drop(self, part: Part) -> None:
        text = self._text(part)
        if not (found := editors.read(text, part)):
            return
        if found[0] != part.value and part.format != "ignore":
            self.plan.deviations.append(Deviation("released", part.pack, part.path))
            if part.format == "block" and (added := additions(found[0], [part.value or ""])) is not None:
                self._write(part, blocks.dissolve(text, blocks.markers(part.address.tag), added))
            return
        self._write(part, editors.drop(text, part, self._original(self.shared.get(self._key(part)[0]))))

    def _give_back(self, path: str, shared: SharedFile) -> None:
        """With our last part gone, a file that nobody else has edited is again exactly as we found it."""
        if (data := self.plan.draft.read(path)) is None:
            return
        untouched = digest(data) == shared.written
        if shared.original is None:
            if untouched or editors.is_empty(decode(data, path)):
                self.plan.draft.delete(path)
        elif untouched and (original := self.plan.blob(shared.original)) is not None:
            self.plan.draft.write(path, original)

    def _put(self, part: Part, value: Any, unchanged: bool = False) -> Part:
        if not unchanged:
            self._write(part, editors.put(self._text(part), part, value))
        return part

    def _write(self, part: Part, text: str) -> None:
        draft = self.plan.draft
        real, old, new = draft.real(part.path), draft.read(part.path), text.encode()
        shared = self.shared.get(real)
        if shared is None and self._key(part) in self._last:
            shared = SharedFile(draft.keep(old or b""), "")  # Its link has been pointed at another file.
        if shared is None or old is None:
            self.shared[real] = SharedFile(None if old is None else draft.keep(old), digest(new))
        else:
            self.shared[real] = SharedFile(
                shared.original, digest(new) if digest(old) == shared.written else ""
            )
        draft.write(part.path, new)

    def _text(self, part: Part) -> str:
        if part.format != "ignore":  # That one is git's own file, and git named it.
            config.confine(self.plan, self.scope, part.path)
        text = self.plan.draft.text(part.path)
        return self._preambles.get(self._key(part)[0], "") if text is None else text

    def _original(self, shared: SharedFile | None) -> str:
        return decode(self.plan.blob(shared.original) or b"") if shared and shared.original else ""

    def _key(self, part: Part) -> Key:
        return self.plan.draft.real(part.path), part.address.keys, part.address.tag

    def _report(self, kind: Kind, part: Part, mine: Any) -> None:
        self.plan.deviations.append(Deviation(kind, part.pack, part.path, _shown(mine), _shown(part.value)))


def _kept_state(last: Part, mine: Any, part: Part) -> bool:
    """Whether the user kept their edited block over the other mode's, which is no base for a merge."""
    if part.format != "block" or last.value is None:
        return False
    return state_of(mine, part.pack) == state_of(part.value, part.pack) != state_of(last.value, part.pack)


def _wraps(mine: Any, value: Any) -> bool:
    """Whether the user's entry holds all of ours, as when they have put a wrapper around our command."""
    if not (isinstance(mine, dict) and isinstance(value, dict)) or mine == value:
        return False
    return all(item in str(mine.get(key)) for key, item in value.items() if isinstance(item, str))


def _shown(value: Any) -> bytes:
    return (value if isinstance(value, str) else json.dumps(value, indent=2, default=str) + "\n").encode()
