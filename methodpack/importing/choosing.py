"""Writing the choice of the pack that each imported thing becomes, or that it joins."""

import dataclasses
from collections.abc import Sequence

from msgspec.structs import replace

from methodpack.errors import Refusal
from methodpack.hosts.catalog import recorded_name
from methodpack.hosts.host import home_of
from methodpack.importing import by_hand
from methodpack.importing.audience import audience
from methodpack.importing.folders import read_folder
from methodpack.importing.found import Found
from methodpack.importing.ready import Ready
from methodpack.importing.sourcing import Sourced, Sources
from methodpack.intent import members, origins, overlays
from methodpack.intent.choices import Choice, read_choices, write_choice
from methodpack.intent.lockfile import read_pins
from methodpack.intent.marketplaces import as_url
from methodpack.intent.members import Member
from methodpack.packs.tree import tree_of
from methodpack.sources.fetch import Fetched
from methodpack.storage import Plan
from methodpack.storage.receipt import SIBLING


class Chooser:
    def __init__(self, plan: Plan, scope: str, hosts: Sequence[str], sources: Sources) -> None:
        self._plan, self._draft, self._scope = plan, plan.draft, scope
        self._hosts, self._sources = hosts, sources
        self.members: dict[str, Member] = {}
        self.packs: dict[Found, str] = {}  # The name of each thing's pack.

    def add_own(self, things: Sequence[Ready]) -> None:
        """Add hand-made skills to the pack of the user's own."""
        draft, scope = self._draft, self._scope
        name, top = by_hand.pack_name(scope), by_hand.pack_folder(draft.places, scope)
        choice = read_choices(draft, scope).get(name, Choice(origins.portable(draft.places, scope, top)))
        if not self._is_from(choice, top):
            cause = f"another pack named {name} is installed, from {choice.source}"
            raise Refusal(cause, "Install that one under another --name.")
        draft.confine(scope, top)
        added = {path: content for thing in things for path, content in thing.own.items()}
        pack = by_hand.as_pack(scope, files := read_folder(draft, top) | added)
        for path, content in added.items():
            draft.write(f"{top}/{path}", *content)
        member = members.member_of(Fetched(tree_of(files), top, name), choice, pack)
        for thing in things:
            [skill] = thing.changes.components
            if all(each.path != skill.path for each in pack.skills):
                raise Refusal(f"another skill of yours is named {skill.name}", "Rename it in one SKILL.md.")
            member = self._write(thing.found, self._joined(member, thing))

    def add(self, thing: Ready, sourced: Sourced) -> None:
        member = self._installed(thing, sourced)
        if member and thing.found.kind == "skill" and not self._is_same(member, thing, sourced):
            sourced = self._sources.renamed(thing.found, sourced)
            member = self._installed(thing, sourced)
        if member:
            self._require_fit(member, thing, sourced)
        member = self._write(
            thing.found, self._joined(member, thing) if member else self._new(thing, sourced)
        )
        self._keep_edits(thing, member)

    def _installed(self, thing: Ready, sourced: Sourced) -> Member | None:
        """Return the scope's pack of this source or else of this name, if it has one or is about to."""
        draft, scope, choices = self._draft, self._scope, read_choices(self._draft, self._scope)
        same = (
            name
            for name, each in choices.items()
            if each.plugin == thing.found.plugin and self._is_from(each, sourced.fetched.source)
        )
        name = next(same, sourced.pack.name)
        if scope in SIBLING and name in read_choices(draft, SIBLING[scope]):
            hint = f"Run `methodpack uninstall {name} --scope {SIBLING[scope]}` first."
            raise Refusal(f"{name} is installed at {SIBLING[scope]} scope, which uses the same folders", hint)
        if name in self.members or name not in choices:
            return self.members.get(name)
        pin = read_pins(draft, scope).get(name)
        return members.at_pin(draft, self._plan.options, scope, name, choices[name], pin)

    def _is_from(self, choice: Choice, source: str) -> bool:
        spellings = (
            origins.portable(self._draft.places, self._scope, each) for each in (choice.source, source)
        )
        return len({as_url(each).removesuffix(".git") for each in spellings}) == 1

    def _is_same(self, member: Member, thing: Ready, sourced: Sourced) -> bool:
        """Tell whether a pack of the same name is the same pack, perhaps by another address."""
        # One skill's name alone proves little.
        ours, theirs = (
            {(each.key, each.description if thing.found.kind == "skill" else "") for each in components}
            for components in (member.pack.all_components, thing.changes.components)
        )
        return self._is_from(member.choice, sourced.fetched.source) or ours == theirs or bool(ours & theirs)

    def _require_fit(self, member: Member, thing: Ready, sourced: Sourced) -> None:
        name = member.pack.name
        if not self._is_same(member, thing, sourced):
            hint = "Install one of them under another --name, or leave this one where it is."
            raise Refusal(f"another pack named {name} is installed, from {member.choice.source}", hint)
        if sourced.pack.plugin and not member.pack.plugin:
            hint = f"Run `methodpack upgrade {name} --whole`, and import again."
            raise Refusal(f"only the skills of {name} are installed", hint)
        if thing.found.kind == "skill" and thing.changes.keys - _keys(member):
            hint = f"Run `methodpack upgrade {name}`, and import again."
            raise Refusal(f"the installed version of {name} lacks this skill", hint)

    def _new(self, thing: Ready, sourced: Sourced) -> Member:
        source, keys = (
            origins.portable(self._draft.places, self._scope, sourced.fetched.source),
            thing.changes.keys,
        )
        if thing.found.kind == "skill":
            choice = Choice(source, skills=tuple(keys))
        else:
            deleted = {each.key for each in sourced.pack.all_components} - keys
            choice = Choice(source, plugin=thing.found.plugin, disabled=tuple(sorted(deleted)))
        origin = origins.outside_path(self._draft, self._scope, source)
        return dataclasses.replace(members.member_of(sourced.fetched, choice, sourced.pack), origin=origin)

    def _joined(self, member: Member, thing: Ready) -> Member:
        """Return the pack with all that the old copy gave the user switched on, its code included."""
        before, keys = member.choice, thing.changes.keys & _keys(member)
        choice = replace(
            before,
            skills=tuple(sorted({*before.skills, *keys})) if before.skills else (),
            disabled=tuple(each for each in before.disabled if each not in keys),
            no_hooks=before.no_hooks and (thing.found.kind == "skill" or self._plan.options.no_hooks),
            pulled_in=False,
        )
        return dataclasses.replace(member, choice=choice)

    def _write(self, found: Found, member: Member) -> Member:
        name, before = member.pack.name, member.choice.hosts
        profiles = audience(self._draft, self._plan.catalog, self._scope, found, before, self._hosts)
        choice = replace(member.choice, hosts=tuple(sorted(map(recorded_name, profiles))))
        homes = {each.host: home_of(each, self._draft.places) for each in profiles}
        write_choice(self._draft, self._scope, name, choice)
        self.packs[found] = name
        self.members[name] = dataclasses.replace(member, choice=choice, new_homes=homes)
        return self.members[name]

    def _keep_edits(self, thing: Ready, member: Member) -> None:
        draft, name = self._draft, member.pack.name
        known = overlays.read(draft, self._scope, name)
        for path, file in thing.changes.as_overlay(draft, member.pack).items():
            if known.get(path, file).mine != file.mine:
                hint = "Make the two the same, or remove one with `methodpack overlay drop`."
                raise Refusal(f"your overlay for {name} has other edits of {path}", hint)
            overlays.write(draft, self._scope, name, path, file)
        self._plan.note(*thing.changes.notes)


def _keys(member: Member) -> set[str]:
    return {each.key for each in member.pack.all_components}
