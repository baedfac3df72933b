"""From what `install` was asked for to a pack's choice, with the refusals on the way."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from msgspec import Struct
from msgspec.structs import replace as amend

from methodpack.errors import Refusal
from methodpack.hosts.catalog import Catalog, detect, find_profile, recorded_name
from methodpack.hosts.host import home_of, host_at
from methodpack.intent import host_plugins, marketplaces, members, modes, origins, predecessors
from methodpack.intent.choices import Choice, read_choices, write_choice
from methodpack.intent.lockfile import read_pins
from methodpack.intent.members import Member
from methodpack.operations import overlays
from methodpack.operations.dependencies import pull_in, tidy
from methodpack.operations.local_switches import refresh_switches
from methodpack.operations.no_hooks import leave_code_out
from methodpack.operations.queries import DEFAULT_PACK, skill_name
from methodpack.operations.side_by_side import side_by_side
from methodpack.packs.model import Pack
from methodpack.reconcile.engine import adopt, reconcile
from methodpack.reconcile.resolving import require_any
from methodpack.runtime.activation import MODE
from methodpack.storage import Disk, Plan, Policy, Receipt, receipt
from methodpack.storage.receipt import SIBLING
from methodpack.wanted import Install
from methodpack.wanted.install import work_out


class Request(Struct, frozen=True):
    """What `install` was asked for. Hosts, skills and prefix stay as they were unless given."""

    source: str | None
    scope: str = "user"
    hosts: Sequence[str] = ()
    mode: str | None = None
    name: str = ""
    plugin: str = ""
    skills: Sequence[str] = ()
    prefix: str | None = None


def install(plan: Plan, request: Request) -> Install:
    return install_plugins(plan, request, [request.plugin])[0]


def install_plugins(plan: Plan, request: Request, plugins: Sequence[str]) -> list[Install]:
    """Install each of these plugins of one source, and return them followed by the packs they pulled in."""
    scope, chosen = request.scope, dict[str, Member]()
    if request.source is None:
        _refuse_to_displace(plan.draft, plan.catalog, read_choices(plan.draft, scope).get(DEFAULT_PACK))
    elif named := marketplaces.split(plan.draft, request.source):
        if any(plugins):
            raise Refusal(f"{request.source} names its plugin already", "Leave out --plugin.")
        request, plugins = amend(request, source=named[0]), [named[1]]
    adopt(plan, scope)
    restate = []
    for plugin in dict.fromkeys(plugins):
        member, sets_mode = _choose(plan, amend(request, plugin=plugin))
        if chosen.setdefault(member.pack.name, member) is not member:
            hint = f"Install {plugin} by itself, with another --name."
            raise Refusal(f"two of these plugins are named {member.pack.name}", hint)
        restate += [member.pack.name] if sets_mode else []
    # Typing a source is agreeing to it.
    typed = plan.options._replace(sources=[member.choice.source for member in chosen.values()])
    fresh = tidy(plan, scope, pull_in(plan, typed, scope, chosen, about=chosen))
    fresh = leave_code_out(plan, scope, side_by_side(plan, scope, fresh))
    overlays.carry_over(plan, scope, fresh)
    done = reconcile(plan, scope, Policy(restore=fresh, restate=restate, asked=fresh), fresh)
    for name in fresh:
        require_any(plan, scope, [name])
    refresh_switches(plan, fresh if scope != "local" else ())
    for each in (each for each in done if each.name in fresh):
        if modes.narrowing(plan.draft, each.name).disabled:
            plan.note(f"{each.name} is disabled here. `methodpack enable {each.name}` ends that.")
        plan.note(*host_plugins.warnings(plan.draft, each.hosts, each.pack, each.member.choice.plugin, scope))
    by_name = {each.name: each for each in done}
    return [by_name[name] for name in fresh if name in by_name]


def preview(plan: Plan, request: Request) -> Install:
    """Return the pack as it would be installed, without looking for clashes or asking about its code."""
    if request.source and (named := marketplaces.split(plan.draft, request.source)):
        request = amend(request, source=named[0], plugin=named[1])
    member, _ = _choose(plan.aside(), request)
    return work_out(plan.draft, plan.catalog, request.scope, member, Receipt())


def _with_marketplaces(plan: Plan, word: str, error: Refusal) -> Refusal:
    """Return the error, with the full name of a plugin that the word may have meant."""
    from methodpack.operations.search import search  # With the pack loader, which most runs need not load.

    cached = Plan(plan.places, plan.store, plan.options._replace(fetch=False))
    names = [f"{each.name}@{each.marketplace}" for each in search(cached, [word]) if each.name == word]
    return Refusal(error.cause, f"Did you mean {' or '.join(names)}?") if names else error


def _choose(plan: Plan, request: Request) -> tuple[Member, bool]:
    """Write one pack's choice and mode to the draft. Return the pack, and whether it was given a mode."""
    scope, choices = request.scope, read_choices(plan.draft, request.scope)
    word = request.source or DEFAULT_PACK
    try:
        fetched = origins.fetch_pack(plan.draft, plan.options, word, plan.places.cwd, request.plugin)
    except Refusal as error:
        raise _with_marketplaces(plan, word, error) from None
    is_recorded = scope == "user" and any(each.source == fetched.source for each in choices.values())
    source = fetched.source if is_recorded else origins.portable(plan.places, scope, fetched.source)
    read = partial(members.read_unless_known, plan.draft, scope, fetched, request.name, request.plugin)
    pins = read_pins(plan.draft, scope)
    same = (
        pins.get(name)
        for name, each in choices.items()
        if (each.source, each.plugin) == (source, request.plugin)
    )
    prefix, old = request.prefix or "", pins.get(request.name) if request.name else next(same, None)
    pack, listing = read(prefix, old)
    name, before = pack.name, choices.get(pack.name, Choice())
    # Only now is its name known, and with that how it was installed before.
    if (prefix, old) != (way := (before.prefix if request.prefix is None else prefix, pins.get(name))):
        pack, listing = read(*way)
    _refuse_namesake(plan.draft, request, pack, before, source)

    words = request.hosts or before.hosts or _detected(plan, scope)
    profiles = [find_profile(plan.catalog, word) for word in words]
    choice = Choice(
        source=source,
        hosts=_with_profiles(plan.catalog, before.hosts, words if request.hosts or not before.hosts else ()),
        plugin=request.plugin,
        prefix=before.prefix if request.prefix is None else request.prefix,
        skills=tuple(sorted({skill_name(pack, word) for word in request.skills})) or before.skills,
        disabled=() if request.skills else before.disabled,
        renamed=before.renamed,
        no_hooks=plan.options.no_hooks or (before.no_hooks and not plan.options.allow_hooks),
    )
    mode = request.mode or _tied_mode(plan.catalog, request.hosts) or _inherited_mode(plan.draft, scope, name)
    stored = modes.stored(plan.draft, scope, name, {})
    if mode and (scope != "user" or stored.mode != mode):
        modes.set_mode(plan.draft, scope, name, mode, strict=stored.strict and mode == "explicit")
    write_choice(plan.draft, scope, name, choice)
    homes = {profile.host: home_of(profile, plan.places) for profile in profiles if request.hosts}
    origin = origins.outside_path(plan.draft, scope, source)
    member = replace(
        members.member_of(fetched, choice, pack), new_homes=homes, origin=origin, listing=listing
    )
    return member, bool(mode)


def _refuse_to_displace(disk: Disk, catalog: Catalog, before: Choice | None) -> None:
    if before is not None and before.source != DEFAULT_PACK:
        raise Refusal(
            f"{DEFAULT_PACK} is installed from {before.source}",
            f"Run `methodpack upgrade`, or `methodpack install {DEFAULT_PACK}` for the bundled one.",
        )
    if before is None and (
        traces := predecessors.old_traces(disk, DEFAULT_PACK)
        + [f"{each.name} in {each.path}" for each in host_plugins.of_predecessor(disk, catalog, DEFAULT_PACK)]
        + predecessors.old_blocks(disk, catalog.mentioning("^instructions"), DEFAULT_PACK)
    ):
        raise Refusal(
            f"the original Aegis is installed here ({traces[0]})",
            f"Adopt it with `{predecessors.adoption(disk, DEFAULT_PACK)}`, "
            f"or replace it with the bundled pack: `methodpack install {DEFAULT_PACK}`.",
        )


def _refuse_namesake(disk: Disk, request: Request, pack: Pack, before: Choice, source: str) -> None:
    sibling = SIBLING.get(request.scope)
    if sibling and pack.name in read_choices(disk, sibling):
        raise Refusal(
            f"{pack.name} is installed at {sibling} scope, which uses the same folders",
            f"Run `methodpack uninstall {pack.name} --scope {sibling}` first.",
        )
    record = receipt.read(disk, request.scope).packs.get(pack.name) if before.source != source else None
    old_skills = set(record.skills if record else ())
    if old_skills and old_skills.isdisjoint(each.name for each in pack.skills) and not request.name:
        raise Refusal(
            f"another pack named {pack.name} is installed, from {before.source}",
            "Give this one a name with --name.",
        )


def _detected(plan: Plan, scope: str) -> list[str]:
    catalog, places = plan.catalog, plan.places
    hosts = (host_at(find_profile(catalog, name), places, scope) for name in detect(catalog, places))
    if not (names := [host.name for host in hosts if host.layout.skills]):
        plan.note("No agent was found, so the skills go where many agents look. Name yours with --host.")
    return names or ["generic"]


def _with_profiles(catalog: Catalog, hosts: Sequence[str], words: Sequence[str]) -> tuple[str, ...]:
    """Add `words` to the hosts. One that is named again keeps its profile, unless a profile was named."""
    names = {find_profile(catalog, word).host: word for word in hosts}
    for word in words:
        profile = find_profile(catalog, word)
        if profile.host not in names or word == profile.name:
            names[profile.host] = recorded_name(profile)
    return tuple(sorted(names.values()))


def _tied_mode(catalog: Catalog, words: Sequence[str]) -> str | None:
    return next((catalog[word].mode for word in words if word in catalog and catalog[word].mode), None)


def _inherited_mode(disk: Disk, scope: str, name: str) -> str | None:
    is_set = any(MODE in table.values for table in modes.tables(disk, scope, name))
    return predecessors.old_mode(disk, name) if scope == "user" and not is_set else None
