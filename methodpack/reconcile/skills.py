"""The wanted skill folders, and what has to happen before one is put in a new place."""

import os
from collections.abc import Iterator, Mapping, Sequence

from methodpack.errors import Refusal
from methodpack.formats.address import Address
from methodpack.hosts.host import Host
from methodpack.packs.model import Content, Skill
from methodpack.reconcile import config
from methodpack.reconcile.files import WAY_OUT, File
from methodpack.reconcile.installs import Install
from methodpack.reconcile.plan import Plan
from methodpack.reconcile.receipt import FileRecord, Receipt
from methodpack.reconcile.shared import naming
from methodpack.runtime.files import decode
from methodpack.runtime.places import slashed


def skill_files(install: Install) -> Iterator[File]:
    for root, readers in install.roots.items():
        for skill in install.skills:
            files = _hidden(skill, readers) if install.stored.strict else skill.files
            for name, content in files.items():
                yield File(install.name, f"{root}/{skill.folder}/{name}", *content, in_skill=True)


def _hidden(skill: Skill, readers: Sequence[Host]) -> dict[str, Content]:
    from methodpack.formats import frontmatter, yaml  # Slow to load, and only strict mode needs them here.

    files = dict(skill.files)

    def text(name: str) -> str:
        return decode(files[name].data) if name in files else ""

    with naming(f"the skill {skill.name}"):
        for strict in filter(None, (host.profile.strict for host in readers)):
            for key, value in strict.front_matter.items():
                files["SKILL.md"] = Content(frontmatter.put(text("SKILL.md"), key, value).encode())
            if strict.file:
                files[strict.file] = Content(
                    yaml.put(text(strict.file), Address(strict.keys), False).encode()
                )
    return files


def prepare_folders(plan: Plan, install: Install, last: Receipt, adopting: bool) -> None:
    """Refuse a clash, and move a skill that changes folder so that the user's edits go with it."""
    real = plan.draft.real
    _refuse_own_source(plan, install)
    before = last.packs[install.name].skills if install.name in last.packs else {}
    seen = {
        root: {each: host.name for host in hosts for each in host.all_roots(install.name)}
        for root, hosts in install.roots.items()
    }
    for skill in install.skills:
        old = {real(folder): folder for folder in before.get(skill.name, ())}
        new = {real(folder): folder for folder in install.folders(skill)}
        leaving = [folder for key, folder in old.items() if key not in new]
        for folder in (folder for key, folder in new.items() if key not in old):
            if not adopting:
                _refuse_clash(plan, install.name, folder, seen[folder.rpartition("/")[0]], {*old, *new})
            if leaving and plan.draft.read(f"{folder}/SKILL.md") is None:
                _move(plan, install.scope, leaving.pop(), folder, last.files)


def _refuse_own_source(plan: Plan, install: Install) -> None:
    source = os.path.join(plan.places.project, install.member.choice.source)
    if install.member.is_bundled or not os.path.isdir(source):
        return
    source = plan.draft.real(slashed(os.path.normpath(source)))
    for folder in (each for skill in install.skills for each in install.folders(skill)):
        if f"{plan.draft.real(folder)}/SKILL.md".removeprefix(f"{source}/") in install.pack.sources:
            hint = "Keep the pack in a folder that no host reads, or leave out the host that reads this one."
            raise Refusal("is the pack's own source, so it cannot be installed there too", hint, path=folder)


def _refuse_clash(plan: Plan, pack: str, folder: str, seen: Mapping[str, str], ours: set[str]) -> None:
    """`seen` has every root that the folder's readers look in, with the name of one that does."""
    draft = plan.draft
    root, _, name = folder.rpartition("/")
    if draft.real(folder) != f"{draft.real(root)}/{name}":
        raise Refusal(f"is a link of yours, and {pack} has a skill of that name", WAY_OUT, path=folder)
    for other, host in seen.items():
        if draft.real(f"{other}/{name}") not in ours and draft.read(f"{other}/{name}/SKILL.md") is not None:
            raise Refusal(f"{host} already has a skill named {name}", WAY_OUT, path=f"{other}/{name}")


def _move(plan: Plan, scope: str, old: str, new: str, records: dict[str, FileRecord]) -> None:
    on_disk = {slashed(os.path.join(folder, name)) for folder, _, names in os.walk(old) for name in names}
    if any(records[path].found for path in on_disk & records.keys()):
        return
    for path in sorted(on_disk):
        target = new + path.removeprefix(old)
        if not os.path.islink(path) and plan.draft.entry(path) and plan.draft.read(target) is None:
            config.confine(plan, scope, path)
            config.confine(plan, scope, target)
            plan.draft.move(path, target)
            if path in records:
                records[target] = records.pop(path)
