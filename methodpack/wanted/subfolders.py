"""A project's hooks once more, in the one file of it that a host reads when started in a subfolder."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from methodpack.errors import Refusal
from methodpack.formats import jsonc
from methodpack.formats.address import Address
from methodpack.formats.parts import Part
from methodpack.hosts.host import Host
from methodpack.runtime.places import git_root, slashed
from methodpack.storage import Disk, Policy, Receipt
from methodpack.wanted import hooks
from methodpack.wanted.git_exclude import personal_block
from methodpack.wanted.in_git import is_personal, tracked_files
from methodpack.wanted.install import Install
from methodpack.wanted.model import WantedPart


def wanted(
    disk: Disk, scope: str, installs: Sequence[Install], last: Receipt, policy: Policy
) -> list[WantedPart]:
    """Return a project's hooks for its subfolders. They are this user's own, so no card speaks of them."""
    hosts = [(each, host) for each in installs for host in each.hosts if any(entries(each, host))]
    parts = [
        part
        for install, host in hosts
        if install.name in policy.personal or are_there(disk, install, host)
        for part in entries(install, host)
    ]
    paths = {host.path(host.layout.personal_hooks) for _, host in hosts}
    if scope == "project":
        paths |= {each.path for each in last.parts if each.pack in policy.held and is_personal(each.path)}
    if not (parts or (paths and any(each.format == "ignore" for each in last.parts))):
        return []
    # Git was asked when they were written. Only a command that installs or syncs asks it again.
    is_settled = parts and not policy.personal and all(each.part in last.parts for each in parts)
    with suppress(Refusal):  # Without git, nothing could keep them out of a commit.
        if is_settled or not tracked_files(disk.places, paths):
            return parts + (personal_block(disk, paths) if scope == "project" else [])
    return []


def entries(install: Install, host: Host) -> Iterator[WantedPart]:
    places = host.places
    if not (host.layout.personal_hooks and git_root(places.project)):
        return
    card = slashed(os.path.relpath(places.card_file(install.scope, install.name), places.project))

    def entry(event: str, matcher: str | None, tag: str, handler: dict[str, Any]) -> WantedPart:
        # In the root, where the card is, the host runs the hook itself.
        command = f'[ -e "${{CLAUDE_PROJECT_DIR:-.}}/{card}" ] || {handler["command"]}'
        address = Address(("hooks", event), tag, {"matcher": matcher} if matcher else {})
        path = host.path(host.layout.personal_hooks)
        return WantedPart(Part(install.name, path, "json", address, handler | {"command": command}))

    for each in hooks.entries(install, host) if install.scope == "project" else ():
        handler = {"type": "command", "command": each["command"], "timeout": each["timeout"]}
        yield entry(each["event"], each["matcher"], each["tag"], handler)
    for hook in install.pack.plugin_code.hooks if install.is_native(host) else ():
        if hook.words:
            tag = hooks.tag_of(install, host, hook)
            yield entry(hook.event, hook.matcher, tag, hooks.wrapped(install, host, hook))


def found(disk: Disk, install: Install, host: Host) -> Iterator[Part]:
    """Yield the entries that this checkout has been given. They are personal, so a fresh clone has none."""
    if not host.layout.personal_hooks:
        return
    path = host.path(host.layout.personal_hooks)
    tag = re.compile(
        rf"CLAUDE_PROJECT_DIR:-.* (\S+ {host.name} {install.scope} {install.name}(?: \w+ \w+)?)$"
    )
    with suppress(Refusal, AttributeError, TypeError):  # The file is the user's, and may hold anything.
        for event, groups in jsonc.parse(disk.text(path) or "{}").get("hooks", {}).items():
            for group, handler in ((each, one) for each in groups for one in each.get("hooks", ())):
                if ours := tag.search(handler.get("command", "")):
                    rest = {key: value for key, value in group.items() if key != "hooks"}
                    yield Part(install.name, path, "json", Address(("hooks", event), ours[1], rest), handler)


def are_there(disk: Disk, install: Install, host: Host) -> bool:
    return next(found(disk, install, host), None) is not None
