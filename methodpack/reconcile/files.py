"""Judging whole files of ours."""

import os
from collections.abc import Sequence
from functools import cached_property

from methodpack.errors import Refusal
from methodpack.formats.endings import same, with_endings_of
from methodpack.reconcile.case import Case
from methodpack.reconcile.clashes import WAY_OUT
from methodpack.reconcile.links import UserLinks
from methodpack.reconcile.merge import builds_on_new, has_the_change, merge, without_switches
from methodpack.runtime.places import ancestors
from methodpack.storage import Deviation, Kind, digest
from methodpack.storage.disk import files_in
from methodpack.storage.receipt import FileRecord, plugin_folders, skill_folders
from methodpack.wanted import SkillFolder, Wanted, WantedFile


class FileJudge:
    def __init__(self, case: Case) -> None:
        self.draft, self.scope, self.policy, self.last, self.leaves, self.notes, self.deviations = case
        self.records: dict[str, FileRecord] = {}  # For the new receipt.
        self._links = UserLinks(case.draft, case.scope, case.last)
        self._old_folders = skill_folders(case.last.packs)
        self._leaving = set(self._old_folders)
        self._settled: set[str] = set()
        self._plugins: set[str] = set()

    @cached_property
    def _last(self) -> dict[str, tuple[str, FileRecord]]:
        """The files that we last wrote and have yet to judge, by real path. Old links are gone by now."""
        return {
            self.draft.real(path): (path, record)
            for path, record in self.last.files.items()
            if not (self.leaves(record.pack, path) or self._links.on_the_way(path))
        }

    def settle(self, wanted: Wanted) -> None:
        folders, files = wanted.skills, wanted.files
        self._plugins |= wanted.plugins.keys()
        self._links.folders |= {folder.path for folder in folders} | self._plugins
        for file in (each for each in files if each.other_path and not self.leaves(each.pack, each.path)):
            if self.draft.real(file.other_path) in self._last:
                self._move_file(file.other_path, file.path)
        self._move_skills([folder for folder in folders if not self.leaves(folder.pack, folder.path)])
        self._leaving -= {folder.path for folder in folders}
        self._make_way(files)
        # A link above a folder can lead out and back in by its name.
        for path in {each.rpartition("/")[0] for each in (*(one.path for one in folders), *wanted.plugins)}:
            self.draft.confine(self.scope, path)
        linked = {file: link for file in files if (link := self._links.on_the_way(file.path))}
        stuck: tuple[str, ...] = ()
        for file in sorted(files, key=lambda each: not each.path.endswith("/SKILL.md")):
            if (
                self.leaves(file.pack, file.path)
                or (linked and file in linked)
                or file.path.startswith(stuck)
            ):
                if file.path in self.last.files or file.pack in self.policy.adopt:
                    record = FileRecord(file.pack, self.draft.keep(file.data))
                    self.records[file.path] = self.last.files.get(file.path, record)
                continue
            self.draft.confine(self.scope, file.path)
            if (real := self.draft.real(file.path)) not in self._settled:
                self._settled.add(real)
                self.records[file.path] = self._judge(file, self._last.pop(real, ("", None))[1])
                stuck += self._with_old_code(file)
        # A link to another host's copy of the same skill is no deviation: that copy has been judged.
        foreign = {
            link: one.pack for one, link in linked.items() if self.draft.real(one.path) not in self._settled
        }
        self.deviations += [Deviation("linked", pack, link) for link, pack in foreign.items()]

    def _with_old_code(self, file: WantedFile) -> tuple[str, ...]:
        """Return the folder of a SKILL.md in conflict, whose old commands must not run the new scripts."""
        last, pack = self.deviations[-1][:3] if self.deviations else None, self.last.packs.get(file.pack)
        in_conflict = file.path.endswith("/SKILL.md") and last == ("conflict", file.pack, file.path)
        return (file.path.removesuffix("SKILL.md"),) if in_conflict and pack and pack.skill_code else ()

    def _move_skills(self, folders: Sequence[SkillFolder]) -> None:
        """Move each skill that changes folder, so that the user's edits go with it."""
        real = self.draft.real
        taken = {(each.pack, each.skill, real(each.path)) for each in folders}
        for pack, skill, path, _ in folders:
            before = {real(folder): folder for folder in self.last.folders_of(pack, skill)}
            leaving = [key for key in before if (pack, skill, key) not in taken]
            if leaving and real(path) not in before and self.draft.read(f"{path}/SKILL.md") is None:
                taken.add((pack, skill, leaving[-1]))
                self._move(before[leaving[-1]], path)

    def _move(self, old: str, new: str) -> None:
        paths = sorted(files_in(old))
        found = any(self.last.files[path].found for path in paths if path in self.last.files)
        if found or self._links.on_the_way(f"{old}/SKILL.md") or self._links.on_the_way(f"{new}/SKILL.md"):
            return
        for path in paths:
            self._move_file(path, new + path.removeprefix(old))

    def _move_file(self, path: str, target: str) -> None:
        draft = self.draft
        if not os.path.islink(path) and draft.entry(path) and draft.read(target) is None:
            draft.confine(self.scope, path)
            draft.confine(self.scope, target)
            draft.move(path, target)
            if known := self._last.pop(draft.real(path), None):
                self._last[draft.real(target)] = target, known[1]

    def _make_way(self, wanted: Sequence[WantedFile]) -> None:
        """Remove first those of our files that are a folder upstream now, or whose folder is a file."""
        real = self.draft.real
        paths = {real(file.path) for file in wanted}
        if not self._last or not (new := paths - self._last.keys()):
            return
        folders = {folder for path in new for folder in ancestors(path)}
        for path in sorted(self._last.keys() - paths):
            blocked = next(
                (each for each in ancestors(path) if each in new), path if path in folders else None
            )
            if blocked and not self._is_edited(*self._last[path]):
                self.draft.confine(self.scope, self._last.pop(path)[0])
                self.draft.delete_first(path, up_to=blocked)

    def _judge(self, file: WantedFile, last: FileRecord | None) -> FileRecord:
        draft, mine = self.draft, self.draft.read(file.path)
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
            ours = last or adopting or draft.real(file.path) in draft.leftovers
            return record if ours else FileRecord(file.pack, record.digest, draft.keep(mine))
        if file.variant is not None and same(mine, file.variant):
            draft.write(file.path, file.data, file.executable)
            return record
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
        merged = None if base is None else merge(base, mine, file.data, self.draft.places.env)
        if merged is None or (file.path.endswith("/SKILL.md") and not _has_sound_front_matter(merged)):
            self._report("conflict", file, mine)
            return last
        draft.write(file.path, merged, file.executable or None)
        self._report("merged", file, merged)
        return record

    def _first_sight(self, file: WantedFile, record: FileRecord) -> FileRecord:
        """Return what counts as last written, for a file with other content that no receipt knows."""
        no_base = FileRecord(file.pack, "")
        if file.pack in self.policy.adopt:
            # Wiring at user scope names this machine's paths, so one that differs came from another machine.
            trusted = file.pack not in self.policy.unverified and (file.in_skill or self.scope != "user")
            return record if trusted else no_base
        if written := self.draft.leftovers.get(self.draft.real(file.path)):
            return FileRecord(file.pack, written)
        if self._old_folders.isdisjoint(ancestors(file.path)):
            can_be_renamed = file.in_skill and self._plugins.isdisjoint(ancestors(file.path))
            hint = WAY_OUT if can_be_renamed else "Move it away and run again."
            raise Refusal(f"is yours, and {file.pack} has a file of that name", hint, path=file.path)
        return no_base

    def remove_the_rest(self) -> None:
        """Remove the files that nothing wants. A skill with an edit or a link stays, as the user's own."""

        def unit(path: str) -> str:
            return next((each for each in ancestors(path) if each in self._leaving), path)

        kept: dict[str, str] = {}
        for path, record in self.last.files.items():
            if path in self.records:
                continue
            if self.leaves(record.pack, path):
                self.records[path] = record
            elif self._links.on_the_way(path):
                kept[unit(path)] = record.pack
        rest = [
            (unit(path), path, record) for path, record in self._last.values() if path not in self.records
        ]
        for folder, path, record in rest:
            if self._is_edited(path, record) or os.path.islink(path):
                kept[folder] = record.pack
        for folder, path, record in rest:
            self.draft.confine(self.scope, path)
            if folder in kept:
                self._unhide(folder, path, record)
            elif not record.found:
                self.draft.delete(path)
            elif (original := self.draft.blob(record.found)) is not None and self.draft.entry(path):
                self.draft.write(path, original)
        self.deviations += [
            Deviation("released", pack, self._out_of_plugin(path)) for path, pack in kept.items()
        ]

    def _out_of_plugin(self, folder: str) -> str:
        """Move a skill that stays out of a plugin that goes, so that hosts load it. Return its place."""
        gone = plugin_folders(self.last.packs) - self._plugins
        plugin = next((each for each in ancestors(folder)[1:] if each in gone), None)
        if plugin is None or folder not in self._old_folders or self._links.on_the_way(f"{folder}/SKILL.md"):
            return folder
        new = f"{os.path.dirname(plugin)}/{os.path.basename(folder)}"
        if new != plugin and self.draft.exists(new):
            return folder
        for path in files_in(folder):
            self._move_file(path, new + path.removeprefix(folder))
        return new

    def _unhide(self, folder: str, path: str, record: FileRecord) -> None:
        """Take our strict mode's switches out of a file of a skill that becomes the user's own."""
        pack = self.last.packs.get(record.pack)
        for skill in pack.snapshot.skills if pack else ():
            if folder in self.last.folders_of(record.pack, skill.name):
                shipped = skill.files.get(path.removeprefix(f"{folder}/"))
                plain = self.draft.blob(shipped[0]) if shipped else b""
                written, mine = self.draft.blob(record.digest), self.draft.read(path)
                if plain is None or written is None or mine is None:
                    return
                if (text := without_switches(plain, written, mine)) or shipped:
                    self.draft.write(path, text)
                elif text != mine:
                    self.draft.delete(path)

    def _is_edited(self, path: str, record: FileRecord) -> bool:
        if (mine := self.draft.read(path)) is None:
            return False
        base = self._base(record, mine)
        return base is None or not same(mine, base)

    def _base(self, last: FileRecord, mine: bytes) -> bytes | None:
        return mine if digest(mine) == last.digest else self.draft.blob(last.digest)

    def _report(self, kind: Kind, file: WantedFile, mine: bytes) -> None:
        self.deviations.append(Deviation(kind, file.pack, file.path, mine, file.data))


def _has_sound_front_matter(data: bytes) -> bool:
    """Tell whether hosts can load the skill. Lines can merge cleanly and yet set one key twice."""
    from methodpack.formats import frontmatter  # Slow to load, and merges are rare.

    try:
        frontmatter.parse(data.decode(errors="replace"))
    except Refusal:
        return False
    return True
