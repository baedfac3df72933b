"""Pulling in the packs that others need, and letting them go with their last user."""

import dataclasses
from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec.structs import replace

from methodpack.errors import Refusal
from methodpack.hosts.catalog import Catalog, find_profile
from methodpack.intent import marketplaces, modes
from methodpack.intent.choices import Choice, read_choices, write_choice
from methodpack.intent.lockfile import Pin, read_pins
from methodpack.intent.members import Member
from methodpack.intent.requirements import Need, install_command, needs, remedy
from methodpack.runtime.activation import MODE
from methodpack.storage import Disk, Draft, Options, Plan

MAX_PULLED = 200


class Unmet(Refusal):
    """A requirement cannot be met. `packs` are those whose versions are at odds."""

    def __init__(self, cause: str, hint: str, packs: Collection[str]) -> None:
        super().__init__(cause, hint)
        self.packs = packs


def pull_in(
    plan: Plan,
    options: Options,
    scope: str,
    fresh: Mapping[str, Member],
    about: Collection[str],
    renew: Collection[str] = (),
) -> dict[str, Member]:
    """Return `fresh` with the packs that must come or change version for those that the command is `about`.

    A pack that fits stays at its pin, unless it was pulled in and is in `renew`. Nothing is written yet.
    """
    members, tried = dict(fresh), set[tuple[str, str]]()
    failed: dict[tuple[str, str], Unmet] = {}
    while True:
        choices, pins = _state(plan.draft, scope, members)
        every = needs(choices, pins)
        if not (found := [each for each in every if {*each.path, each.name} & {*about, *members}]):
            return members
        from methodpack.intent import required  # Few packs need others, and `packaging` is slow to load.

        # A conflict counts only once nothing else can move, since another pack's new version may end it.
        unmet, missing = list(_cycles(found)), []
        shared = read_pins(plan.draft, "project") if scope == "local" else {}
        for name in dict.fromkeys(need.name for need in found):
            wishes = [need for need in every if need.name == name]
            wanted = ",".join(sorted({each.requirement.version.strip() for each in wishes} - {"", "*"}))
            pin = pins.get(name) or shared.get(name)
            is_ours = choices[name].pulled_in if name in choices else pin is None
            try:
                fits = pin is not None and required.fits(wanted, pin)
                if is_ours and (not fits or name in renew) and (name, wanted) not in tried:
                    tried.add((name, wanted))
                    if member := _get(plan, options, scope, wishes, wanted, choices, members):
                        members[name] = member
                        break
            except Refusal as error:
                failed[name, wanted] = _conflict(name, wishes, f"that cannot be had: {error}", error.hint)
            if (name, wanted) in failed:
                unmet.append(failed[name, wanted])
            elif pin and not fits:
                but = "no version was found that fits, only" if is_ours else "you have installed"
                unmet.append(_conflict(name, wishes, f"{but} {pin.version or 'one with no version number'}"))
            elif is_ours and not pin:
                missing.append(wishes[0])
        else:
            if unmet:
                raise unmet[0]
            for each in missing:
                plan.note(f"{each.user} needs {each.name}, which was not found. {remedy(each, scope)}")
            return members
        if len(members) > len(fresh) + MAX_PULLED:
            hint = "Ask their authors for fewer requirements."
            raise Unmet(f"over {MAX_PULLED} packs would be pulled in", hint, wishes[0].path)


def _get(
    plan: Plan,
    options: Options,
    scope: str,
    wishes: Sequence[Need],
    wanted: str,
    choices: Mapping[str, Choice],
    members: Mapping[str, Member],
) -> Member | None:
    """Return the pack from the first of its users that knows where it is."""
    from methodpack.intent import required

    for need in wishes:
        user, before = (need.user, choices[need.user]), choices.get(need.name, Choice(pulled_in=True))
        before = replace(before, hosts=choices[need.path[0]].hosts)
        # Anyone can write a project's packs and lock, so consent to read outside it passes only from a pack
        # that was just read: if that is outside too, or if the user typed it and added the marketplace.
        just_read, market = members.get(need.user), need.requirement.marketplace
        is_outside = bool(just_read and just_read.origin)
        is_typed = bool(just_read) and choices[need.path[0]].source in options.sources
        agreed = options._replace(sources=[*options.sources, *[user[1].source] * is_outside])
        if choice := required.locate(plan.draft, agreed, scope, need.requirement, user, before):
            if market:
                may_read = (is_outside or is_typed) and market in marketplaces.read(plan.draft)
            else:
                may_read = is_outside or choice.source == user[1].source
            return required.load(plan.draft, options, scope, need.name, choice, wanted, may_read)
    return None


def tidy(plan: Plan, scope: str, fresh: Mapping[str, Member] = {}) -> dict[str, Member]:
    """Write the choices of what was pulled in, for the hosts of its users, and drop what nothing needs.

    Returns `fresh` with those choices.
    """
    choices, pins = _state(plan.draft, scope, fresh)
    found, members = needs(choices, pins), dict(fresh)
    known = read_choices(plan.draft, scope)
    for name, choice in ((name, each) for name, each in choices.items() if each.pulled_in):
        if not (wishes := [need for need in found if need.name == name]):
            write_choice(plan.draft, scope, name, Choice())
            members.pop(name, None)
            plan.troubles.pop((scope, name), None)
            if name in known:
                plan.note(f"{name} goes too, since no pack needs it any more.")
            continue
        words = [word for need in wishes for word in choices[need.path[0]].host_words]
        by_host = {find_profile(plan.catalog, word).host: word for word in words}
        choice = replace(choice, hosts=tuple(sorted(by_host.values())))
        write_choice(plan.draft, scope, name, choice)
        if name in members:
            members[name] = dataclasses.replace(members[name], choice=choice)
        if name not in known:
            plan.note(f"{name} comes along, from {choice.source}, because {wishes[0].user} needs it.")
            _inherit_mode(plan.draft, scope, name, [need.path[0] for need in wishes])
    for need in (each for each in found if {each.path[0], each.name} & fresh.keys()):
        if advice := host_gap(plan.catalog, scope, read_choices(plan.draft, scope), need):
            plan.note(" ".join(advice))
    return members


def _inherit_mode(draft: Draft, scope: str, name: str, users: Sequence[str]) -> None:
    """Keep a new pack from starting by itself when none of those that it came for does."""
    is_open = MODE not in modes.tables(draft, scope, name)[0].values
    mode_of = {each: modes.stored(draft, scope, each, {}).mode for each in (name, *users)}
    if is_open and mode_of[name] == "auto" and all(mode_of[user] == "explicit" for user in users):
        modes.set_mode(draft, scope, name, "explicit")


def host_gap(
    catalog: Catalog, scope: str, choices: Mapping[str, Choice], need: Need
) -> tuple[str, str] | None:
    """Return a finding and its fix, if the user installed the required pack for fewer hosts than need it."""
    if (choice := choices.get(need.name)) is None or choice.pulled_in or need.path[0] not in choices:
        return None
    needed, had = (
        {find_profile(catalog, word).host for word in each.host_words}
        for each in (choices[need.path[0]], choice)
    )
    if not (lacking := sorted(needed - had)):
        return None
    command = install_command(scope, need.name, replace(choice, hosts=tuple(lacking)))
    return (
        f"{need.user} needs {need.name}, which is not installed for {', '.join(lacking)}.",
        f"Run `{command}`.",
    )


def refuse_if_needed(disk: Disk, scope: str, name: str) -> None:
    choices, pins = _state(disk, scope, {})
    if users := sorted({need.path[0] for need in needs(choices, pins) if need.name == name} - {name}):
        hint = f"Run `methodpack uninstall {users[0]} --scope {scope}` first."
        raise Refusal(f"{name} is needed by {', '.join(users)}", hint)


def _state(disk: Disk, scope: str, fresh: Mapping[str, Member]) -> tuple[dict[str, Choice], dict[str, Pin]]:
    choices = read_choices(disk, scope) | {name: member.choice for name, member in fresh.items()}
    pins = read_pins(disk, scope) | {name: member.pin for name, member in fresh.items()}
    return choices, {name: pin for name, pin in pins.items() if name in choices}


def _cycles(found: Sequence[Need]) -> Iterator[Unmet]:
    for need in (each for each in found if each.name in each.path):
        circle = (*need.path[need.path.index(need.name) :], need.name)
        hint = "Ask their authors to remove one of these requirements."
        yield Unmet(f"these packs need each other in a circle: {' -> '.join(circle)}", hint, circle)


def _conflict(name: str, wishes: Sequence[Need], but: str, hint: str = "") -> Unmet:
    asked = dict.fromkeys(f"{each.user} needs {name} {each.requirement.version}".strip() for each in wishes)
    if not hint or len({each.requirement.version for each in wishes}) > 1:
        hint += " Install versions that fit together, as in SOURCE@v1.2.0, or uninstall one of these packs."
    return Unmet(
        f"{' and '.join(asked)}, but {but}",
        hint.strip(),
        [*(user for each in wishes for user in each.path), name],
    )
