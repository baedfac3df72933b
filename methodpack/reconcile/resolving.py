"""Resolving a scope's choices into installs. A pack that cannot be had becomes a trouble of the plan's."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from methodpack.errors import Refusal
from methodpack.intent import modes
from methodpack.intent.choices import choices_file, read_choices, refuse_slips, sync_command
from methodpack.intent.lockfile import read_pins
from methodpack.intent.members import Member, at_pin
from methodpack.storage import Plan, receipt
from methodpack.storage.receipt import PackRecord
from methodpack.wanted.block_text import render_texts
from methodpack.wanted.install import Install, work_out


def resolve(
    plan: Plan, scope: str, fresh: Mapping[str, Member] = {}, must_fit: Collection[str] = ()
) -> list[Install]:
    """Return the installs: the `fresh` members as they are, and the others at their pins.

    A pack in `must_fit` that can be had, but not placed as its config says, is refused outright.
    """
    disk, installs = plan.draft, list[Install]()
    last, pins = receipt.read(disk, scope), read_pins(disk, scope)
    choices = read_choices(disk, scope)
    for name, choice in choices.items():
        modes.tables(disk, scope, name)  # A config file that does not parse stops the whole command.
        member = fresh.get(name)
        if member is None and (scope, name) in plan.troubles:
            continue
        try:
            member = member or at_pin(disk, plan.options, scope, name, choice, pins.get(name))
            refuse_slips(disk, scope, name, member.pack.settings)
            install = work_out(disk, plan.catalog, scope, member, last)
            if name not in last.packs or name in fresh or last.packs[name].hash != member.pin.hash:
                _try_out(install, {each: last.packs[each] for each in choices.keys() & last.packs}, installs)
        except Refusal as error:
            if member and name in must_fit:
                raise
            hint = error.hint.replace("`methodpack sync`", f"`{sync_command(scope)}`")
            plan.troubles[scope, name] = Refusal(error.cause, hint, path=error.path, line=error.line)
        else:
            plan.troubles.pop((scope, name), None)
            installs.append(
                replace(install, renews_commands=True) if plan.options.renew_commands else install
            )
    return installs


def resolve_narrowed(plan: Plan) -> list[Install]:
    """Return the installs, of any scope, that the local scope must switch. Their troubles are not its own."""
    if plan.draft.home_is_project:
        return []
    packs, troubles = modes.narrowed_packs(plan.draft), dict(plan.troubles)
    found = [each for scope in dict(packs) for each in resolve(plan, scope) if (scope, each.name) in packs]
    plan.troubles = troubles
    return found


def _try_out(install: Install, known: Mapping[str, PackRecord], earlier: Sequence[Install]) -> None:
    """Refuse a new version that has a broken template or another pack's skill, so that it stops no other."""
    if install.skills:
        render_texts(install.renderer, install.pack, install.skills, install.entry)
    taken = {each.folder: other.name for other in earlier for each in other.plainly_named}
    taken |= {each: name for name, record in known.items() for each in record.plain_names()}
    if clashing := [
        each for each in install.plainly_named if taken.get(each.folder, install.name) != install.name
    ]:
        names = json.dumps(sorted({*install.member.choice.renamed, *(each.name for each in clashing)}))
        raise Refusal(
            f"both {taken[clashing[0].folder]} and {install.name} have a skill named {clashing[0].folder}",
            f"Add `renamed-skills = {names}` under [packs.{install.name}], and run `methodpack sync`.",
            path=choices_file(install.hosts[0].places, install.scope),
        )


def require_any(plan: Plan, scope: str, names: Collection[str]) -> None:
    """Refuse a command for which none of the packs that it is about can be had."""
    if names and all((scope, name) in plan.troubles for name in names):
        raise plan.troubles[scope, min(names)]
