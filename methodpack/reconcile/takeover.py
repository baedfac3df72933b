"""Taking over from the installers that methodpack replaces: finding their blocks, links and settings."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from methodpack.errors import Refusal
from methodpack.formats import blocks
from methodpack.hosts.host import Host, host_at
from methodpack.reconcile import config
from methodpack.reconcile.plan import Plan
from methodpack.runtime.files import BOM
from methodpack.runtime.places import inside


class Predecessor(NamedTuple):
    title: str
    markers: blocks.Markers
    slim: str  # A pattern that only its slim block matches.
    traces: tuple[str, ...]  # What its installer leaves in the home folder.
    source: str = ""  # Where its pack is published.
    checkout: str = ""  # Where its guide says to clone that.
    switch: str = ""  # A JSON file whose `autoConnect` is its mode.


PREDECESSORS = {
    "aegis": Predecessor(
        "Aegis",
        blocks.Markers("<!-- AEGIS-ROUTING-BEGIN -->", "<!-- AEGIS-ROUTING-END -->"),
        slim=r"(?i)\A\s*[^\n]*(explicit|only when|显式|仅[当在]|只[有在])[^\n]*\n(\s*\n|\s*\Z)",
        traces=(
            ".config/aegis/installations.json",
            ".config/aegis/agents-md-state.json",
            ".codex/aegis/skills",
        ),
        source="GanyuanRan/Aegis",
        checkout=".codex/aegis",
    ),
    "contextrelay": Predecessor(
        "ContextRelay",
        blocks.Markers("<!-- contextrelay:start -->", "<!-- contextrelay:end -->"),
        slim="ContextRelay is dormant in this workspace",
        traces=(".contextrelay",),
        switch=".contextrelay/activation.json",
    ),
}
LOOSE_FILES = ("CLAUDE.md", "AGENTS.md")  # In the home or the project.


def old_markers(pack: str) -> blocks.Markers | None:
    return PREDECESSORS[pack].markers if pack in PREDECESSORS else None


def old_state(plan: Plan, path: str, pack: str) -> str | None:
    """The state of the predecessor's block in this file, if it has one."""
    if pack not in PREDECESSORS:
        return None
    try:
        body = blocks.read(plan.draft.text(path) or "", PREDECESSORS[pack].markers)
    except Refusal as error:
        raise error.at(path) from None
    return None if body is None else "slim" if re.search(PREDECESSORS[pack].slim, body) else "full"


def old_blocks(plan: Plan, pack: str) -> list[str]:
    """Loads every profile, so it is for the doctor and a bare install only."""
    places, opening = plan.places, PREDECESSORS[pack].markers.begin.encode()
    hosts = [host_at(profile, places, "user") for profile in plan.catalog.values()]
    paths = [host.path(file.path) for host in hosts for file in host.layout.instructions]
    paths += [f"{folder}/{name}" for folder in (places.home, places.project) for name in LOOSE_FILES]
    # By their bytes first, so that a broken file of some other host's stops nothing.
    files = [path for path in dict.fromkeys(paths) if os.path.isfile(path) and os.access(path, os.R_OK)]
    return [
        path for path in files if opening in (plan.draft.read(path) or b"") and old_state(plan, path, pack)
    ]


def old_traces(plan: Plan, pack: str) -> list[str]:
    paths = [f"{plan.places.home}/{name}" for name in PREDECESSORS[pack].traces]
    return [path for path in (*paths, *filter(None, [old_checkout(plan, pack)])) if os.path.exists(path)]


def old_checkout(plan: Plan, pack: str) -> str:
    """The predecessor's own copy of its pack, by its config or its guide."""
    if pack not in PREDECESSORS or not PREDECESSORS[pack].checkout:
        return ""
    home = plan.places.home
    named = config.read(plan, plan.places.own_configs[pack]).get("method_pack_root")
    registry = _json(plan, f"{home}/{PREDECESSORS[pack].traces[0]}", "installations")
    registered = (
        [each.get("methodPackRoot") for each in registry if isinstance(each, dict)]
        if isinstance(registry, list)
        else []
    )
    folders = (
        plan.places.expand(str(each))
        for each in (named, *registered, f"~/{PREDECESSORS[pack].checkout}")
        if each
    )
    # Our bundled pack has no skills/ folder, so a config that points at it does not count.
    return next((folder for folder in folders if os.path.isdir(f"{folder}/skills")), "")


def adoption(plan: Plan, pack: str) -> str:
    """The command that brings the predecessor's pack under methodpack."""
    source = old_checkout(plan, pack) or PREDECESSORS[pack].source or "SOURCE"
    return f"methodpack install {shlex.quote(source)} --name {pack}"


def old_mode(plan: Plan, pack: str) -> str | None:
    if pack not in PREDECESSORS or not PREDECESSORS[pack].switch:
        return None
    return (
        "explicit"
        if _json(plan, f"{plan.places.home}/{PREDECESSORS[pack].switch}", "autoConnect") is False
        else None
    )


def old_links(plan: Plan, pack: str, hosts: list[Host]) -> Iterator[str]:
    """Links in these hosts' skill roots that lead into the predecessor's checkout."""
    if not (checkout := old_checkout(plan, pack)):
        return
    for root in sorted({plan.draft.real(root) for host in hosts for root in host.all_roots(pack)}):
        for name in sorted(os.listdir(root)) if os.path.isdir(root) else ():
            path = f"{root}/{name}"
            if os.path.islink(path) and inside(plan.draft.real(path), plan.draft.real(checkout)):
                yield path


def _json(plan: Plan, path: str, key: str) -> object:
    with suppress(ValueError, AttributeError):  # The predecessors too take a broken file as unset.
        return json.loads((plan.draft.text(path) or "").removeprefix(BOM)).get(key)
    return None
