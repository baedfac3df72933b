"""Checks of what other programs do to the same files."""

import os
from collections.abc import Iterator, Sequence

from methodpack.doctor.check import Check
from methodpack.doctor.skills import skills_under
from methodpack.formats.wording import some
from methodpack.hosts.catalog import Catalog
from methodpack.hosts.host import Host, home_of
from methodpack.intent import host_plugins, predecessors
from methodpack.storage import Disk, receipt
from methodpack.wanted import Install


def home_in_use(disk: Disk, install: Install, host: Host) -> Iterator[Check]:
    current = home_of(host.profile, disk.places)
    if all(each.home != current for each in install.hosts if each.name == host.name):
        detail = f"{install.name} is installed in {host.home}, but from here the host would use {current}"
        fix = f"Set {host.profile.home.variable}, or install again with --host {host.name} to cover both."
        yield Check("home", "warning", detail, fix)


def not_native_too(disk: Disk, install: Install, host: Host) -> Iterator[Check]:
    for twin in host_plugins.twins(disk, [host], install.pack, install.member.choice.plugin):
        fix = host_plugins.remedy(twin, install.scope)
        yield Check("native", "error", host_plugins.effect(twin, install.pack), fix)


def not_loose_too(disk: Disk, install: Install, host: Host) -> Iterator[Check]:
    """Report a plugin's skill that the host also finds by itself, as `npx skills` installs it."""
    if not install.is_native(host):  # Elsewhere the two have one name, which `skills-once` reports.
        return
    descriptions = {skill.name: skill.description for skill in install.skills}
    loose = [
        os.path.dirname(path)
        for root in host.all_roots(install.name)
        for name, path in skills_under(host, root)
        if name in descriptions and descriptions[name] in " ".join((disk.text(path) or "").split())
    ]
    if loose:
        detail = f"{host.name} lists skills of {install.name} twice: in the plugin, and in {some(loose, 1)}"
        fix = "Remove the loose copies. `methodpack import` does so for those that another tool installed."
        yield Check("skills-once", "warning", detail, fix)


def shared_files(disk: Disk, scope: str) -> Iterator[Check]:
    for path in dict.fromkeys(part.path for part in receipt.read(disk, scope).parts):
        names = (
            f"dot_{name[1:]}" if name[:1] == "." else name
            for name in path.removeprefix(disk.places.home).split("/")
        )
        if os.path.exists(f"{os.path.dirname(disk.places.data)}/chezmoi{'/'.join(names)}"):
            detail = f"chezmoi manages {path}, and its next apply may undo our edit"
            yield Check("settings", "warning", detail, "Run `chezmoi re-add` after methodpack changes it.")


def old_installers(disk: Disk, catalog: Catalog, installs: Sequence[Install]) -> Iterator[Check]:
    for pack, predecessor in predecessors.PREDECESSORS.items():
        taken_over = any(install.name == pack for install in installs)
        adopt = f"To bring it under methodpack, run `{predecessors.adoption(disk, pack)}`."
        for path in predecessors.old_blocks(disk, catalog.mentioning("^instructions"), pack):
            fix = "Delete it, or install for the host that reads this file." if taken_over else adopt
            yield Check("predecessors", "warning", f"{path} has a block that {predecessor.title} wrote", fix)
        plugins = host_plugins.of_predecessor(disk, catalog, pack)
        for plugin in plugins:
            hosts = {host.name for each in installs if each.name == pack for host in each.hosts}
            detail = f"{plugin.host} loads {predecessor.title} as its own plugin {plugin.name}"
            if plugin.host in hosts:
                continue  # `not_native_too` reports it.
            if taken_over:
                fix = f"Unless you meant it: {plugin.removal} Then install {pack} with --host {plugin.host}."
                yield Check("predecessors", "warning", f"{detail}, which methodpack does not upgrade", fix)
            else:
                yield Check("predecessors", "warning", detail, f"{plugin.removal} {adopt}")
        if not (taken_over or plugins) and (traces := predecessors.old_traces(disk, pack)):
            yield Check("predecessors", "warning", f"{predecessor.title} is installed: {traces[0]}", adopt)
