"""Turning the user's edits into an overlay, dropping one, and carrying one over to a pack's new version."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from methodpack.errors import Refusal
from methodpack.formats.endings import same
from methodpack.intent import overlays
from methodpack.intent.members import Member
from methodpack.intent.overlays import OverlayFile
from methodpack.operations.edits import edits_of, gathered
from methodpack.operations.queries import current_installs, installed
from methodpack.reconcile.engine import adopt, reconcile
from methodpack.reconcile.merge import merge
from methodpack.runtime.places import inside
from methodpack.storage import Deviation, Disk, Plan, Policy, Side
from methodpack.wanted import Install


class Overlaid(NamedTuple):
    pack: str
    scope: str
    file: str
    path: str
    state: str  # "applied", "conflict" with the pack's version, or "unused" since the pack lacks that part.


def listed(plan: Plan, pack: str | None = None) -> list[Overlaid]:
    installs = (each for each in current_installs(plan) if pack in (None, each.name))
    return [one for each in installs for one in _states(plan.draft, each)]


def _states(disk: Disk, install: Install) -> Iterator[Overlaid]:
    top = overlays.folder(disk.places, install.scope, install.name)
    overlay = overlays.read(disk, install.scope, install.name)
    now, used = (overlays.shipped(each) if overlay else {} for each in (install.member.pack, install.pack))
    for name, file in overlay.items():
        is_current = name not in now or (file.base is not None and same(file.base, now[name]))
        state = "unused" if name not in used else "applied" if is_current else "conflict"
        yield Overlaid(install.name, install.scope, name, f"{top}/{name}", state)


def conflicts(disk: Disk, install: Install) -> list[Deviation]:
    found = [each for each in _states(disk, install) if each.state == "conflict"]
    now = overlays.shipped(install.member.pack) if found else {}
    return [
        Deviation("conflict", each.pack, each.path, disk.read(each.path) or b"", now[each.file])
        for each in found
    ]


def carry_over(plan: Plan, scope: str, fresh: Mapping[str, Member]) -> None:
    """Merge each overlay with its pack's new version. One that conflicts stays live, as it is."""
    for pack, member in fresh.items():
        overlay = overlays.read(plan.draft, scope, pack)
        now = overlays.shipped(member.pack) if overlay else {}
        for name, (mine, base) in overlay.items():
            path = f"{overlays.folder(plan.places, scope, pack)}/{name}"
            if name not in now and base is not None:
                plan.note(f"{pack} no longer has the file that {path} was made from.")
            elif name in now and (base is None or not same(base, now[name])):
                merged = merge(base or b"", mine, now[name], plan.places.env)
                if merged is not None:
                    file = None if same(merged, now[name]) else OverlayFile(merged, now[name])
                    overlays.write(plan.draft, scope, pack, name, file)
                plan.deviations.append(Deviation("conflict" if merged is None else "merged", pack, path))


def settle(plan: Plan, path: str, side: Side) -> bool:
    """Settle the conflicts of an overlay at or below `path`, and tell whether there were any."""
    found = False
    for install in current_installs(plan.aside()):
        here = [each for each in conflicts(plan.draft, install) if inside(each.path, path)]
        for each in here:
            name = each.path.removeprefix(f"{overlays.folder(plan.places, install.scope, install.name)}/")
            file = OverlayFile(each.mine, each.new) if side == "mine" else None
            _write(plan, install.scope, install.name, {name: file})
        found |= bool(here)
    return found


def drop(plan: Plan, pack: str, scope: str | None, files: Sequence[str]) -> list[str]:
    """Take these files out of a pack's overlay, or all of them, and return their names.

    The pack is not loaded for this, since a damaged overlay may be the reason why it cannot be.
    """
    named, chosen = {*files, *map(plan.places.expand, files)}, {}
    for each in installed(plan, pack, scope):
        top, overlay = overlays.folder(plan.places, each, pack), overlays.read(plan.draft, each, pack)
        chosen[each] = [name for name in overlay if not files or {name, f"{top}/{name}"} & named]
    dropped = [name for names in chosen.values() for name in names]
    if len(dropped) < max(len(files), 1):
        raise Refusal(f"{pack} has no such overlay", "`methodpack overlay list` shows what there is.")
    for each, names in chosen.items():
        _write(plan, each, pack, dict.fromkeys(names))
    return dropped


def save(
    plan: Plan, pack: str | None, scope: str | None, paths: Sequence[str], keys: Sequence[str] = ()
) -> list[str]:
    """Make the edits of hosts' copies part of the overlays, and return the files.

    With `paths` or `keys`, only the edits below those or in those components count.
    """
    real, saved = plan.draft.real, list[str]()
    tops = [real(plan.places.expand(each)) for each in paths]
    for each, names in installed(plan, pack, scope).items():
        trial = plan.aside()
        adopt(trial, each)
        for install in (one for one in reconcile(trial, each, Policy()) if one.name in names):
            edits = list(edits_of(plan.draft, install, trial.deviations))
            if tops:
                edits = [one for one in edits if any(inside(real(one.path), top) for top in tops)]
            if keys:
                edits = [one for one in edits if one.name.startswith(_starts(install, keys))]
            files = gathered(plan.draft, install, edits)
            _write(plan, each, install.name, files, [real(one.path) for one in edits])
            saved += (f"{overlays.folder(plan.places, each, install.name)}/{name}" for name in files)
        plan.troubles |= {key: error for key, error in trial.troubles.items() if key[1] in names}
    return saved


def _starts(install: Install, keys: Sequence[str]) -> tuple[str, ...]:
    """Return how the names of these components' files start in an overlay."""
    components = (each for each in install.pack.all_components if each.key in keys)
    return tuple(overlays.name_of(each, "" if each.kind == "skill" else each.main) for each in components)


def _write(
    plan: Plan, scope: str, pack: str, files: Mapping[str, OverlayFile | None], taken: Sequence[str] = ()
) -> None:
    """Change an overlay and the hosts' copies. Those at the real paths `taken` have their edits in it."""
    if not files:
        return
    adopt(plan, scope)
    for name, file in files.items():
        overlays.write(plan.draft, scope, pack, name, file)
    plan.troubles.pop((scope, pack), None)
    reconcile(plan, scope, Policy(asked=[pack], resolve={(path, pack): "new" for path in taken}))
