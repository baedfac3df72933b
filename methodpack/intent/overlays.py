"""A pack's overlay: the user's own versions of some of its files, kept with their choices.

Beside each, under `.base/`, is the pack's version that it was made from, so that an upgrade can merge.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from methodpack.errors import Refusal, naming
from methodpack.packs.model import Component, Content, Pack
from methodpack.packs.tree import is_junk
from methodpack.runtime.files import BOM, decode
from methodpack.runtime.places import Places, ancestors, inside, slashed
from methodpack.storage import Disk, Draft

BASE = ".base"


class OverlayFile(NamedTuple):
    mine: bytes
    base: bytes | None  # None for a file that the user added.


def folder(places: Places, scope: str, pack: str = "") -> str:
    above = places.config if scope == "user" else f"{places.project}/.methodpack"
    return f"{above}/overlays{'.local' * (scope == 'local')}/{pack}".rstrip("/")


def name_of(component: Component, inner: str) -> str:
    """Return where one of a component's files stands in an overlay."""
    return f"skills/{component.name}/{inner}" if component.kind == "skill" else f"{component.path}/{inner}"


def shipped(pack: Pack) -> dict[str, bytes]:
    """Return the files of the pack's components, by their names in an overlay."""
    return {
        name_of(each, inner): data for each in pack.all_components for inner, (data, _) in each.files.items()
    }


def read(disk: Disk, scope: str, pack: str) -> dict[str, OverlayFile]:
    top = folder(disk.places, scope, pack)

    def data(path: str) -> bytes | None:
        disk.confine(scope, f"{top}/{path}")
        return disk.read(f"{top}/{path}")

    names = (each for each in _names(disk, scope, [top]) if not each.startswith(f"{BASE}/"))
    return {
        name: OverlayFile(data(name) or b"", data(f"{BASE}/{name}"))
        for name in sorted(names)
        if not any(map(is_junk, name.split("/")))
    }


def _names(disk: Disk, scope: str, trail: Sequence[str]) -> Iterator[str]:
    """Yield the files below the trail's last folder, and in folders that the user's dotfiles link there."""
    top = trail[-1]
    if disk.exists(top):
        disk.confine(scope, top)
    yield from disk.files_below(top)
    for parent, folders, files in os.walk(top):
        # Emacs marks a file that it has open with a dead link of such a name.
        names = (each for each in (*folders, *files) if not (is_junk(each) or each.startswith(".#")))
        for path in (slashed(os.path.join(parent, name)) for name in names):
            # A dead link may lead to a folder that is about to be made.
            if os.path.islink(path) and not os.path.isfile(path):
                if scope != "user" or any(inside(disk.real(each), disk.real(path)) for each in trail):
                    hint = "Put the files themselves in its place."
                    raise Refusal("an overlay cannot follow this link", hint, path=path)
                yield from (f"{path[len(top) + 1 :]}/{name}" for name in _names(disk, scope, [*trail, path]))


def write(draft: Draft, scope: str, pack: str, name: str, file: OverlayFile | None) -> None:
    """Put a file in the overlay or, with None, take it out."""
    top = folder(draft.places, scope, pack)
    for path, data in zip((f"{top}/{name}", f"{top}/{BASE}/{name}"), file or (None, None), strict=True):
        draft.confine(scope, path)
        if data is not None:
            draft.write(path, data)
        else:
            draft.delete(path)
            draft.prune(each for each in ancestors(path)[1:] if each.startswith(folder(draft.places, scope)))


def applied(pack: Pack, overlay: Mapping[str, OverlayFile], top: str) -> Pack:
    """Return the pack with the user's files in place of its own. `top` is the overlay's folder."""
    from methodpack.packs.skill_code import with_code  # With YAML, which most runs need not load.

    # An edit can add code as well as a pack can, and an overlay may have come with a repository.
    with naming(top):
        components = with_code([_overlaid(each, overlay, top) for each in pack.all_components])
    skills = components[: len(pack.skills)]
    entry = next((each for each in skills if pack.entry and each.name == pack.entry.name), None)
    return replace(pack, skills=skills, components=components[len(skills) :], entry=entry)


def _overlaid(component: Component, overlay: Mapping[str, OverlayFile], top: str) -> Component:
    from methodpack.formats import frontmatter

    if not (own := dict(_files_for(component, overlay))):
        return component
    as_written = {inner: each for inner, each in component.as_written.items() if inner not in own}
    component = replace(component, files={**component.files, **own}, as_written=as_written, code=None)
    if component.main not in own:
        return component
    with naming(f"{top}/{name_of(component, component.main)}"):
        component = component.with_text(decode(own[component.main].data).removeprefix(BOM))
        fields, _ = frontmatter.parse(component.text)
    description = fields.get("description")
    return replace(
        component,
        description=" ".join(description.split()) if isinstance(description, str) else component.description,
        explicit_only=str(fields.get("disable-model-invocation")).lower() == "true",
        fields=fields if component.kind in ("command", "subagent") else component.fields,
    )


def _files_for(component: Component, overlay: Mapping[str, OverlayFile]) -> Iterator[tuple[str, Content]]:
    start = name_of(component, "")
    for name, (mine, _) in overlay.items():
        inner = name.removeprefix(start)
        if inner != name and (component.kind == "skill" or inner == component.main):
            old = component.files.get(inner, Content(mine, mine.startswith(b"#!")))
            yield inner, Content(mine, old.executable)
