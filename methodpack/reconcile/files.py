"""Whole files of ours, each judged from three states: wanted, last written and on disk."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from methodpack.errors import Refusal
from methodpack.reconcile import config
from methodpack.reconcile.disk import digest
from methodpack.reconcile.merge import builds_on_new, has_the_change, merge, same, with_endings_of
from methodpack.reconcile.plan import Deviation, Kind, Plan, Policy
from methodpack.reconcile.receipt import FileRecord, Receipt, skill_folders
from methodpack.runtime.places import ancestors

WAY_OUT = "Install with --prefix to rename the pack's skills, choose others with --skill, or move yours away."


class File(NamedTuple):
    pack: str
    path: str
    data: bytes
    executable: bool = False
    in_skill: bool = False


class Files:
    """`settle` each wanted file, then `drop_rest`. `records` is then the new receipt's."""

    def __init__(self, plan: Plan, scope: str, policy: Policy, last: Receipt) -> None:
        self.plan, self.scope, self.policy = plan, scope, policy
        self.records: dict[str, FileRecord] = {}
        self._last = {plan.draft.real(path): (path, record) for path, record in last.files.items()}
        self._skill_folders = skill_folders(last.packs)
        self._settled: dict[str, str] = {}

    def make_way(self, wanted: Sequence[File]) -> None:
        """Remove first those of our files that are a folder upstream now, or whose folder is a file."""
        real = self.plan.draft.real
        paths = {real(file.path) for file in wanted}
        if not (leaving := self._last.keys() - paths):
            return
        folders = {folder for path in paths - self._last.keys() for folder in ancestors(path)}
        for path in sorted(leaving):
            blocked = next(
                (each for each in ancestors(path) if each in paths), path if path in folders else None
            )
            if blocked and not self._is_edited(*self._last[path]):
                config.confine(self.plan, self.scope, self._last.pop(path)[0])
                self.plan.draft.delete_first(path, up_to=blocked)

    def settle(self, file: File) -> None:
        config.confine(self.plan, self.scope, file.path)
        real = self.plan.draft.real(file.path)
        if real in self._settled:
            if (other := self._settled[real]) != file.pack:
                raise Refusal(f"both {other} and {file.pack} want this file", WAY_OUT, path=file.path)
            return
        self._settled[real] = file.pack
        _, last = self._last.pop(real, ("", None))
        self.records[file.path] = self._judge(file, last)

    def _judge(self, file: File, last: FileRecord | None) -> FileRecord:
        draft, mine = self.plan.draft, self.plan.draft.read(file.path)
        record = FileRecord(file.pack, draft.keep(file.data), last.found if last else "")
        side = self.policy.resolve.get((draft.real(file.path), file.pack))
        adopting = file.pack in self.policy.adopt

        if side == "new" or (mine is None and (last is None or file.pack in self.policy.restore)):
            draft.write(file.path, file.data, file.executable)
            return record
        if mine is None:
            self._report("missing", file, b"")
            return record
        if same(mine, file.data):
            if file.executable:
                draft.write(file.path, mine, executable=True)
            return record if last or adopting else FileRecord(file.pack, record.digest, draft.keep(mine))
        last = last or self._first_sight(file, record)
        if side == "mine" or last.digest == record.digest:
            self._report("edited", file, mine)
            return record

        base = self._base(last, mine)
        if base is not None and same(mine, base):
            draft.write(file.path, with_endings_of(mine, base, file.data), file.executable)
            return record
        if base is not None and adopting and builds_on_new(base, mine, file.data):
            return record
        if base is not None and has_the_change(base, mine, file.data):
            self._report("edited", file, mine)
            return last
        merged = None if base is None else merge(base, mine, file.data, self.plan.places.env)
        if merged is None or (file.path.endswith("/SKILL.md") and not _has_sound_front_matter(merged)):
            self._report("conflict", file, mine)
            return last
        draft.write(file.path, merged, file.executable or None)
        self._report("merged", file, merged)
        return record

    def _first_sight(self, file: File, record: FileRecord) -> FileRecord:
        """What counts as last written, for a file with other content that no receipt knows."""
        no_base = FileRecord(file.pack, "")
        if file.pack in self.policy.adopt:
            # Wiring at user scope names this machine's paths, so one that differs came from another machine.
            trusted = file.pack not in self.policy.unverified and (file.in_skill or self.scope != "user")
            return record if trusted else no_base
        if self._skill_folders.isdisjoint(ancestors(file.path)):
            hint = WAY_OUT if file.in_skill else "Move it away and run again."
            raise Refusal(f"is yours, and {file.pack} has a file of that name", hint, path=file.path)
        return no_base

    def drop_rest(self, leaving: Collection[str]) -> None:
        """Of the `leaving` skill folders, one with an edit stays whole, as the user's own."""
        rest = list(self._last.values())
        units = {path: next((each for each in ancestors(path) if each in leaving), path) for path, _ in rest}
        kept = {units[path]: record.pack for path, record in rest if self._is_edited(path, record)}
        for path, record in (each for each in rest if units[each[0]] not in kept):
            config.confine(self.plan, self.scope, path)
            if not record.found:
                self.plan.draft.delete(path)
            elif (original := self.plan.blob(record.found)) is not None and self.plan.draft.entry(path):
                self.plan.draft.write(path, original)
        self.plan.deviations += [Deviation("released", pack, path) for path, pack in kept.items()]

    def _is_edited(self, path: str, record: FileRecord) -> bool:
        if (mine := self.plan.draft.read(path)) is None:
            return False
        base = self._base(record, mine)
        return base is None or not same(mine, base)

    def _base(self, last: FileRecord, mine: bytes) -> bytes | None:
        return mine if digest(mine) == last.digest else self.plan.blob(last.digest)

    def _report(self, kind: Kind, file: File, mine: bytes) -> None:
        self.plan.deviations.append(Deviation(kind, file.pack, file.path, mine, file.data))


def _has_sound_front_matter(data: bytes) -> bool:
    """Lines can merge cleanly and yet set one key twice, for which hosts drop a skill."""
    from methodpack.formats import frontmatter  # Slow to load, and merges are rare.

    try:
        frontmatter.parse(data.decode(errors="replace"))
    except Refusal:
        return False
    return True
