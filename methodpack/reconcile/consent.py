"""Deciding which of the packs' code is installed. The user is asked once, about all of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from methodpack.formats.endings import same
from methodpack.intent.choices import sync_command
from methodpack.packs.model import Content
from methodpack.runtime.pack_code import DECLINED, MANIFEST
from methodpack.storage import Disk, Options, Policy, Receipt
from methodpack.storage.allowed_code import Code, folder
from methodpack.wanted import Install, Wanted
from methodpack.wanted.hook_code import placed
from methodpack.wanted.pack_code import IN_ROOT, calls_only_us, runs_the_same
from methodpack.wanted.plugin_folders import all_folders

UNGUARDED = "remote servers and hooks that are no commands; only your host's own trust in them applies"


class Consent(NamedTuple):
    installs: list[Install]  # With the skills marked whose code is withheld.
    wanted: Wanted  # The record of what was allowed or declined.
    requests: list[Code]
    granted: list[Code]


def ask(disk: Disk, options: Options, installs: Sequence[Install], last: Receipt, policy: Policy) -> Consent:
    """Sort out the code that is not allowed yet. That of a pack which was not asked for is withheld."""
    settled, requests, granted, notes = [], [], [], []
    files: dict[str, Content | None] = {}
    for install in installs:
        asked, withheld = install.name in policy.asked, []
        for code in install.code:
            place = folder(disk.places, code.name)
            if not is_allowed(disk, install, code):
                if _is_in_place(disk, install, code, last, adopting=install.name in policy.adopt):
                    continue
                if code.name in options.allowed or (asked and options.allow_hooks):
                    granted.append(code)
                elif asked and not options.no_hooks and not is_declined(disk, code):
                    requests.append(code)
                else:
                    withheld.append(code)
                    files |= {f"{place}/{DECLINED}": Content(b"")} if asked else {}
                    continue
            files |= placed(disk.places, install.pack, code)
        if not (asked or policy.adopt or all(is_declined(disk, code) for code in withheld)):
            command = sync_command(install.scope)
            notes.append(f"The code of {install.name} does not run until you allow it; `{command}` shows it.")
        skills = frozenset(code.skill for code in withheld if code.skill)
        may_connect = all(code.skill for code in withheld) or not _has_connections(install)
        if not may_connect and install.scope == "project":  # Committed files are the same for everyone.
            may_connect = True
            if not policy.adopt:
                notes.append(f"The project's files still have {install.name}'s {UNGUARDED}.")
        is_changed = skills or not may_connect
        settled.append(replace(install, withheld=skills, may_connect=may_connect) if is_changed else install)
    return Consent(settled, Wanted(generated=files, notes=notes), requests, granted)


def _has_connections(install: Install) -> bool:
    """Tell whether a host would act on some of the pack's code without starting our launcher."""
    pack = install.pack
    has_remote = any(each.url for each in pack.all_servers)
    return has_remote or not all(each.words for each in pack.plugin_code.hooks)


def pending(disk: Disk, install: Install, last: Receipt) -> list[Code]:
    """Return the install's code that does not run for lack of consent."""
    unknown = (code for code in install.code if not is_allowed(disk, install, code))
    return [code for code in unknown if not _is_in_place(disk, install, code, last)]


def is_allowed(disk: Disk, install: Install, code: Code) -> bool:
    is_ours = install.member.is_bundled and not code.skill and calls_only_us(install.pack)
    return is_ours or disk.read(f"{folder(disk.places, code.name)}/{MANIFEST}") is not None


def is_declined(disk: Disk, code: Code) -> bool:
    return disk.read(f"{folder(disk.places, code.name)}/{DECLINED}") is not None


def _is_in_place(disk: Disk, install: Install, code: Code, last: Receipt, adopting: bool = False) -> bool:
    """Tell whether hosts have a component's code already, as after a clone, so that we would add nothing."""
    component = next((each for each in install.pack.all_components if each.key == code.skill), None)
    if component is None:
        return False
    if record := last.packs.get(install.name):
        # The first release installed a skill's code with the skill, and kept no record of it.
        was_installed = not record.snapshot.searched and record.hash == install.member.pin.hash
        if code.name in record.skill_code or (was_installed and component.name in record.skills):
            return True
    folders = {skill.name: install.folders(skill) for skill in install.pack.skills}
    folders[IN_ROOT] = all_folders(install)

    def is_there(name: str, content: Content) -> bool:
        owner, path = name.split("/", 1)
        copies = (disk.read(f"{folder}/{path}") for folder in folders[owner])
        return all(each is not None and (adopting or same(each, content.data)) for each in copies)

    def is_live(root: str) -> bool:
        text = disk.read(f"{install.folder_in(root, component)}/{component.main}")
        # Where inserts are converted, the text that runs them is not there to compare with.
        return text is not None and (
            adopting if install.converts_inserts(root) else runs_the_same(component, text)
        )

    roots = install.roots if component.kind == "skill" else install.plugin_folders
    scripts = (each for each in code.files.items() if each[0] != MANIFEST)
    return bool(roots or adopting) and all(map(is_live, roots)) and all(is_there(*each) for each in scripts)
