"""Where a file had to be made that hides the user's own, it carries their text along.

Hosts in use here get a copy. For the sake of teammates' hosts, it otherwise points at the hidden file.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from methodpack.formats import blocks
from methodpack.formats.address import Address
from methodpack.hosts.catalog import detect
from methodpack.hosts.host import host_at
from methodpack.hosts.placement import Target, hidden_files
from methodpack.hosts.profile import Profile
from methodpack.hosts.reading import View
from methodpack.reconcile import config
from methodpack.reconcile.instructions import CARRIED, read_block
from methodpack.reconcile.parts import Wanted
from methodpack.reconcile.plan import Plan
from methodpack.reconcile.receipt import Part, Receipt
from methodpack.reconcile.rendering import Renderer
from methodpack.runtime.files import BOM
from methodpack.runtime.places import inside, slashed

COPY_HEADING = re.compile(r"(?m)^Some agents read this file in place of (.+?), so here is a copy.*\n\n")


def release_last_copies(plan: Plan, scope: str, last: Receipt) -> None:
    """Once the user has deleted the file that was copied, the copy is their text."""
    for path in (part.path for part in last.parts if part.address.tag == CARRIED):
        body = read_block(plan, path, CARRIED) or ""
        if any(
            plan.draft.read(f"{plan.places.project}/{name}") is None for name in COPY_HEADING.findall(body)
        ):
            config.confine(plan, scope, path)
            text = blocks.dissolve(
                plan.draft.text(path) or "", blocks.markers(CARRIED), COPY_HEADING.sub("", body)
            )
            plan.draft.write(path, text.encode())
            plan.note(f"The file that {path} had a copy of is gone, so the copy stays as your own text.")


def carried_over(plan: Plan, scope: str, view: View, targets: Sequence[Target]) -> Iterator[Wanted]:
    for target in targets if scope != "user" else ():
        current = read_block(plan, target.path, CARRIED)
        if current is None and view.text(target.path) is not None:
            continue
        # A file that was found harmless when it was made is checked against its readers only.
        settled = current is None and plan.draft.entry(target.path) is not None
        profiles = (host.profile for host in target.readers) if settled else plan.catalog.with_fallbacks()
        if not (hidden := _hidden_by(plan, scope, profiles, view, view.real(target.path))):
            continue
        in_use = {host.name for each in targets for host in each.readers}
        if current is None:
            in_use |= set(detect(plan.catalog, plan.places))
        copy = bool(in_use & hidden.keys() or COPY_HEADING.search(current or ""))
        files = {
            slashed(os.path.relpath(path, plan.places.project)): blocks.without_blocks(view.text(path) or "")
            for path in sorted(set().union(*hidden.values()))
        }
        if current is None:
            how = "a copy of" if copy else "a pointer to"
            plan.note(f"{target.path} hides {', '.join(files)} from {', '.join(hidden)}, so it has {how} it.")
        body = Renderer().file("blocks/carried.md.j2", {"files": files, "copy": copy})
        body = blocks.as_text(body.replace(BOM, "").replace("\r\n", "\n")).strip()
        yield Wanted(Part("", target.path, "block", Address(tag=CARRIED), f"{body}\n"))


def _hidden_by(
    plan: Plan, scope: str, profiles: Iterable[Profile], view: View, real: str
) -> dict[str, set[str]]:
    """The project's files that each of these hosts stops reading because of the file `real`."""
    before = View(view.real, lambda path: None if view.real(path) == real else view.text(path))
    hidden = {}
    for profile in profiles:
        host = host_at(profile, plan.places, scope)
        hiders = (name for file in host.layout.instructions for name in (*file.unless, *file.unless_filled))
        if any(view.real(host.path(name)) == real for name in hiders):
            files = {path for path in hidden_files(host, before, [real]) if inside(path, plan.places.project)}
            if files:
                hidden[host.name] = files
    return hidden
