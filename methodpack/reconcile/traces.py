"""Finding a pack's things when its receipt and its source are both gone, so that it can still be removed."""

import dataclasses
import os
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, get_args

from msgspec.structs import replace

from methodpack.formats import parts
from methodpack.formats.address import Address, strings_in
from methodpack.formats.parts import Part
from methodpack.formats.patterns import regex
from methodpack.hosts.catalog import Catalog
from methodpack.intent.choices import Choice
from methodpack.intent.lockfile import Pin
from methodpack.intent.members import Member
from methodpack.packs.model import (
    SKILLS_ONLY,
    Component,
    Content,
    Event,
    Hook,
    Pack,
    PluginCode,
    PluginHook,
    Server,
    Skill,
)
from methodpack.runtime.places import ancestors, inside
from methodpack.runtime.shapes import fits
from methodpack.storage import Draft, Policy, Receipt, receipt, snapshots
from methodpack.storage.disk import files_in
from methodpack.storage.receipt import FileRecord, PackRecord, SharedFile
from methodpack.wanted import Install, WantedFile, WantedPart, status_line, subfolders, switches
from methodpack.wanted.cards import mark, mark_of_entry, parse_card
from methodpack.wanted.commands import become_skills
from methodpack.wanted.install import work_out
from methodpack.wanted.instruction_files import prose
from methodpack.wanted.plugin_folders import all_folders
from methodpack.wanted.wiring import wire

_OUTLINE = {"plugin?": bool, "root?": bool} | {
    f"{key}?": [str] for key in ("components", "events", "local", "remote")
}
_COMPONENT = regex(r"(command|subagent|rule)s/(\w[\w .-]*(?::\w[\w .-]*)*)")


def assume_receipt(draft: Draft, catalog: Catalog, scope: str, name: str, choice: Choice) -> list[str]:
    """Add to the receipt what the pack's card shows to be ours, and return what cannot be told."""
    last = receipt.read(draft, scope)
    card = parse_card(draft.read(draft.places.card_file(scope, name)) or b"")
    install = work_out(draft, catalog, scope, Member(choice, Pin("", ""), _stand_in(name, card), name), last)
    marks = set(strings_in([card.get("skills"), card.get("files"), card.get("marks")]))
    files: dict[str, bytes] = {}
    folders, unknown = {}, []
    for folder in filter(os.path.isdir, _folders(install)):
        found = {path: draft.read(path) or b"" for path in files_in(folder)}
        if mark(draft, {path[len(folder) + 1 :]: Content(data) for path, data in found.items()}) in marks:
            files |= found
            folders[folder] = [folder]
        elif last.files.keys().isdisjoint(found):
            unknown.append(folder)
    wanted = [thing for host in install.hosts for thing in wire(draft, install, host, [])]
    wanted += (thing for host in install.hosts for thing in switches.of_own_scope(draft, install, host))
    wanted += (WantedPart(part) for host in install.hosts for part in subfolders.found(draft, install, host))
    personal = subfolders.wanted(draft, scope, [install], last, Policy())
    wanted += (each for each in personal if not each.part.pack)
    for file in (each for each in wanted if isinstance(each, WantedFile)):
        if (data := draft.read(file.path)) == file.data or (
            data and mark(draft, {"": Content(data)}) in marks
        ):
            files[file.path] = data
        elif data and file.path not in last.files:
            unknown.append(file.path)
    entries = [
        each for each in (*wanted, *status_line.wanted(draft, [install])) if isinstance(each, WantedPart)
    ]
    ours = [
        *(part for each in entries for part in _found(draft, each, marks)),
        *_blocks(draft, install, card),
    ]
    tops = [*folders] if scope == "user" else [draft.places.project]
    above = {each for path in (*files, *(part.path for part in ours)) for each in ancestors(path)[1:]}
    tops += (each for each in above if each.endswith(f"/{name}") and not inside(draft.places.home, each))
    made = [each for each in above if any(inside(each, top) for top in tops)]
    record = last.packs.get(name) or PackRecord("", snapshots.take(draft, install.pack, name, "", ""))
    assumed = Receipt(
        home=receipt.home_of(draft),
        packs=last.packs | {name: replace(record, skills=record.skills | folders)},
        files=last.files | {path: FileRecord(name, draft.keep(data)) for path, data in files.items()},
        parts=[*last.parts, *ours],
        shared={draft.real(part.path): SharedFile(None, "") for part in ours} | last.shared,
        folders=[*last.folders, *(each for each in made if each != draft.places.project)],
    )
    receipt.write(draft, scope, assumed)
    return unknown


def _folders(install: Install) -> list[str]:
    """Return the folders that may be wholly the pack's. A command can be a skill in a host's own root."""
    whole = all_folders(install)
    roots = [*install.roots]
    roots += (host.usable_roots(install.name)[0] for host in install.hosts if become_skills(install, host))
    skills = (install.folder_in(root, skill) for root in roots for skill in install.skills)
    return list(
        dict.fromkeys([*whole, *(each for each in skills if not any(inside(each, one) for one in whole))])
    )


def _stand_in(name: str, card: Mapping[str, Any]) -> Pack:
    """Return a pack that has the card's skills by name, and is wired wherever the real one could be."""
    text = "\n".join(strings_in([card.get("index"), card.get("hosts")]))
    entries = re.findall(r"(?m)([\w-]+)/SKILL\.md$", text)
    named = [*entries, *re.findall(r"(?m)^- `([\w-]+)`: ", text), *strings_in(card.get("skills"), True)]
    skills = tuple(
        Skill(each, each, "", {}, path=f"skills/{each}")
        for each in dict.fromkeys(named)
        if re.fullmatch(r"[\w-]+", each)
    )
    hooks = tuple(Hook(event) for event in get_args(Event)) if card.get("code", True) else ()
    entry = skills[0] if entries else None
    pack = Pack(name, "", "", skills, entry, {}, {}, hooks, (Server("", ("-",)),), {}, {}, ())
    pack = dataclasses.replace(pack, loader=SKILLS_ONLY) if "skills" in card else pack
    return _with_outline(pack, card["outline"]) if fits(card.get("outline"), _OUTLINE) else pack


def _with_outline(pack: Pack, outline: Mapping[str, Any]) -> Pack:
    """Add the rest of a plugin by name. A project's card is untrusted, so no name may lead elsewhere."""
    named: Iterator[Any] = filter(None, map(_COMPONENT.fullmatch, outline.get("components", ())))
    text = {"text.md": Content(b"Text.")}
    return dataclasses.replace(
        pack,
        plugin={"name": pack.name} if outline.get("plugin") else {},
        uses_root=outline.get("root", False),
        components=tuple(
            Component(each[2], each[2], "Text.", text, kind=each[1], fields={"paths": []}) for each in named
        ),
        servers=(
            *(Server(each, ("-",)) for each in outline.get("local", ())),
            *(Server(each, url="https://-") for each in outline.get("remote", ())),
        ),
        plugin_code=PluginCode(
            tuple(
                PluginHook(each, "", {"type": "command", "command": "-"})
                for each in outline.get("events", ())
            )
        ),
    )


def _found(draft: Draft, wanted: WantedPart, marks: Collection[str]) -> Iterator[Part]:
    """Yield the part if it is there. The stand-in's nameless server stands for all that have our mark."""
    part, claim, text = wanted.part, wanted.claim, draft.text(wanted.part.path) or ""
    if claim and not claim.name and not claim.key:
        table = replace(part, address=replace(part.address, keys=part.address.keys[:-1]))
        tables = (each for each in parts.read(text, table) if isinstance(each, dict))
        for name, entry in (each for found in tables for each in found.items()):
            if f"{claim.mark} " in " ".join(strings_in(entry)):
                yield replace(
                    part, address=replace(part.address, keys=(*table.address.keys, name)), value=entry
                )
    elif found := parts.read(text, part):
        is_ours = part.format == "toml-block" or mark_of_entry(found[0]) in marks
        yield replace(part, value=found[0]) if is_ours else part


def _blocks(draft: Draft, install: Install, card: Mapping[str, Any]) -> Iterator[Part]:
    """Yield each block with the lines that we wrote, so that any others stay as the user's."""
    for host in install.hosts:
        texts = [*strings_in(card), install.bootstrap(draft, host), install.texts.pointer]
        known = {"", *(line for text in texts for line in text.split("\n"))}
        for path in (host.path(file.path) for file in host.layout.instructions if host.scope in file.write):
            part = Part(install.name, path, "block", Address(tag=install.name), None)
            for body in parts.read(prose(draft, path) or "", part):
                lines = body.splitlines(keepends=True)
                own = (each for each in lines if each[:-1] in known or each.startswith(f"{part.pack} mode: "))
                yield replace(part, value="".join(own) if card else None)
