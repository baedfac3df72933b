"""From what `install` was asked for to a pack's choice, with the refusals on the way."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import Struct

from methodpack.errors import Refusal
from methodpack.hosts.catalog import detect, find_profile, recorded_name
from methodpack.hosts.host import home_of, host_at
from methodpack.hosts.profile import Profile
from methodpack.packs.model import Pack
from methodpack.reconcile import intent, members, modes, receipt, takeover
from methodpack.reconcile.engine import open_scope, reconcile
from methodpack.reconcile.folders import SIBLING
from methodpack.reconcile.installs import Install
from methodpack.reconcile.intent import Choice
from methodpack.reconcile.operations import skill_name
from methodpack.reconcile.overview import DEFAULT_PACK
from methodpack.reconcile.plan import Plan, Policy
from methodpack.runtime.activation import MODE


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
    scope = request.scope
    choices = intent.read_choices(plan, scope)
    if request.source is None:
        _refuse_to_displace(plan, choices.get(DEFAULT_PACK))
    fetched = members.fetch_source(plan, request.source or DEFAULT_PACK, plan.places.cwd)
    source = members.portable(plan, scope, fetched.source)

    def read(prefix: str) -> Pack:
        return members.read_pack(fetched.tree, fetched.name, request.name, request.plugin, prefix)

    pack = read(request.prefix or "")
    name, before = pack.name, choices.get(pack.name, Choice())
    if request.prefix is None and before.prefix:
        pack = read(before.prefix)
    others = open_scope(plan, scope, without=[name])
    _refuse_namesake(plan, request, pack, before, source)

    words = request.hosts or before.hosts or _detected(plan, scope)
    profiles = [find_profile(plan.catalog, word) for word in words]
    choice = Choice(
        source=source,
        hosts=_with_profiles(
            plan, before.hosts, profiles if request.hosts or not before.hosts else [], words
        ),
        plugin=request.plugin,
        prefix=before.prefix if request.prefix is None else request.prefix,
        skills=tuple(sorted({skill_name(pack, word) for word in request.skills})) or before.skills,
        disabled=() if request.skills else before.disabled,
    )
    mode = request.mode or _tied_mode(plan, request.hosts) or _inherited_mode(plan, scope, name)
    stored = modes.stored(plan, scope, name, {})
    if mode and (scope != "user" or stored.mode != mode):
        modes.set_mode(plan, scope, name, mode, strict=stored.strict and mode == "explicit")
    intent.write_choice(plan, scope, name, choice)
    homes = {profile.host: home_of(profile, plan.places) for profile in profiles if request.hosts}
    member = replace(members.member_of(fetched, choice, pack), new_homes=homes)
    done = reconcile(
        plan, scope, {**others, name: member}, Policy(restore=[name], restate=[name] if mode else [])
    )
    return next(each for each in done if each.name == name)


def _refuse_to_displace(plan: Plan, before: Choice | None) -> None:
    if before is not None and before.source != DEFAULT_PACK:
        raise Refusal(
            f"{DEFAULT_PACK} is installed from {before.source}",
            f"Run `methodpack upgrade`, or `methodpack install {DEFAULT_PACK}` for the bundled one.",
        )
    if before is None and (
        traces := takeover.old_traces(plan, DEFAULT_PACK) + takeover.old_blocks(plan, DEFAULT_PACK)
    ):
        raise Refusal(
            f"the original Aegis is installed here ({traces[0]})",
            f"Adopt it with `{takeover.adoption(plan, DEFAULT_PACK)}`, "
            f"or replace it with the bundled pack: `methodpack install {DEFAULT_PACK}`.",
        )


def _refuse_namesake(plan: Plan, request: Request, pack: Pack, before: Choice, source: str) -> None:
    sibling = SIBLING.get(request.scope)
    if sibling and pack.name in intent.read_choices(plan, sibling):
        raise Refusal(
            f"{pack.name} is installed at {sibling} scope, which uses the same folders",
            f"Run `methodpack uninstall {pack.name} --scope {sibling}` first.",
        )
    record = receipt.read(plan, request.scope).packs.get(pack.name) if before.source != source else None
    if (
        record
        and record.skills
        and not request.name
        and not record.skills.keys() & {each.name for each in pack.skills}
    ):
        raise Refusal(
            f"another pack named {pack.name} is installed, from {before.source}",
            "Give this one a name with --name.",
        )


def _detected(plan: Plan, scope: str) -> list[str]:
    hosts = (
        host_at(find_profile(plan.catalog, name), plan.places, scope)
        for name in detect(plan.catalog, plan.places)
    )
    return [host.name for host in hosts if host.layout.skills] or ["generic"]


def _with_profiles(
    plan: Plan, hosts: Sequence[str], profiles: Sequence[Profile], words: Sequence[str]
) -> tuple[str, ...]:
    """A host that is named again keeps its profile, unless a profile is what was named."""
    names = {find_profile(plan.catalog, word).host: word for word in hosts}
    for profile, word in zip(profiles, words, strict=False):
        if profile.host not in names or word == profile.name:
            names[profile.host] = recorded_name(profile)
    return tuple(sorted(names.values()))


def _tied_mode(plan: Plan, words: Sequence[str]) -> str | None:
    return next(
        (plan.catalog[word].mode for word in words if word in plan.catalog and plan.catalog[word].mode), None
    )


def _inherited_mode(plan: Plan, scope: str, name: str) -> str | None:
    is_set = any(MODE in table.values for table in modes.tables(plan, scope, name))
    return takeover.old_mode(plan, name) if scope == "user" and not is_set else None
