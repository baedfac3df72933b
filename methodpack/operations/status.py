"""The facts behind `status`: each pack on each host."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from methodpack.errors import Refusal
from methodpack.hosts.host import Host
from methodpack.intent import modes
from methodpack.intent.choices import read_choices, sync_command
from methodpack.intent.lockfile import read_pins
from methodpack.operations.cost import present_cost, standing_cost, tokens
from methodpack.operations.enforcement import BEYOND_FILES, IN_SUBFOLDERS, shortfalls
from methodpack.operations.queries import blocks_read, current_installs, resolved
from methodpack.reconcile.consent import is_declined, pending
from methodpack.runtime import activation
from methodpack.runtime.activation import read_marker
from methodpack.runtime.places import SCOPES
from methodpack.storage import Disk, Plan, Receipt, receipt
from methodpack.wanted import Install

COSTLIEST = 5


@dataclass(frozen=True)
class HostStatus:
    host: str
    profile: str
    home: str
    skill_root: str
    block: str
    enforcement: str
    cannot: list[str]
    characters: dict[str, int]  # That stand in every conversation, by mode.
    estimated_tokens: dict[str, int]
    advice: list[str]  # A sentence for each case that nothing enforces.
    items: dict[str, int]  # The characters of each, as things stand here.


@dataclass(frozen=True)
class PackStatus:
    name: str
    version: str
    scope: str
    source: str
    mode: str
    reason: str
    strict: bool
    settings: dict[str, str]
    skills: list[str]
    disabled: tuple[str, ...]
    hosts: list[HostStatus]
    problem: str = ""  # Why nothing can be said of its hosts, with the next step.
    code: str = ""  # What the user should know if some of its code does not run.
    enabled: bool = True
    hidden: Sequence[str] = ()  # In this project alone.


@dataclass(frozen=True)
class HostTotal:
    host: str
    characters: int
    estimated_tokens: int
    costliest: dict[str, int]


@dataclass(frozen=True)
class Status:
    packs: list[PackStatus]
    attached: bool
    label: str
    totals: Sequence[HostTotal] = ()


def gather(plan: Plan) -> Status:
    marker = read_marker(plan.places)
    packs = [_pack(plan, install) for install in current_installs(plan)]
    packs += [_troubled(plan.draft, *key, error) for key, error in plan.troubles.items()]
    packs += _left_behind(plan.draft)
    return Status(packs, marker is not None, marker["label"] if marker else "", list(_totals(packs)))


def _totals(packs: Sequence[PackStatus]) -> Iterator[HostTotal]:
    """Yield each host's total. A pack at two scopes has two blocks, but all else of it arrives once."""
    hosts: dict[str, Counter[str]] = {}
    for pack, each in ((one.name, host) for one in packs for host in one.hosts):
        items = hosts.setdefault(each.host, Counter())
        for name, size in each.items.items():
            label = f"{pack} {name}"
            items[label] = size + items[label] * (name == "block")
    for host, items in sorted(hosts.items()):
        yield HostTotal(host, items.total(), tokens(items.total()), dict(items.most_common(COSTLIEST)))


def _pack(plan: Plan, install: Install) -> PackStatus:
    decision, settings = resolved(plan.places, install)
    here = modes.narrowing(plan.draft, install.name)
    last, hosts, problem = receipt.read(plan.draft, install.scope), [], ""
    try:
        _require_installed(plan.draft, install, last)
        hosts = [_host(plan, install, host, decision.value) for host in install.hosts]
    except Refusal as error:
        problem = f"{error}. {error.hint}"
    return PackStatus(
        name=install.name,
        version=install.member.pin.label,
        scope=install.scope,
        source=install.member.choice.source,
        mode=decision.value,
        reason=decision.reason,
        strict=install.stored.strict and not install.stored.disabled,
        settings=settings,
        skills=[skill.folder for skill in install.skills],
        disabled=install.member.choice.disabled,
        hosts=hosts,
        problem=problem,
        code=_code(plan.draft, install, last) if hosts else "",
        enabled=not here.disabled,
        hidden=[each.key for each in install.pack.all_components if here.hides(each)],
    )


def _troubled(disk: Disk, scope: str, name: str, error: Refusal) -> PackStatus:
    choice, pin = read_choices(disk, scope)[name], read_pins(disk, scope).get(name)
    decision, _ = activation.resolve(disk.places, name, {})
    strict = modes.stored(disk, scope, name, {}).strict
    state = "Cannot be read" if name in receipt.read(disk, scope).packs else "Not installed on this machine"
    version, problem = pin.label if pin else "", f"{state}: {error}. {error.hint}"
    return PackStatus(
        name, version, scope, choice.source, *decision, strict, {}, [], choice.disabled, [], problem
    )


def _left_behind(disk: Disk) -> Iterator[PackStatus]:
    """Yield the packs that were taken out of a config by hand, and whose files are still there."""
    for scope in SCOPES:
        for name in sorted(receipt.read(disk, scope).packs.keys() - read_choices(disk, scope)):
            if disk.entry(disk.places.card_file(scope, name)):
                problem = f"It is no longer in the config. Run `{sync_command(scope)}` to remove its files."
                decision, _ = activation.resolve(disk.places, name, {})
                yield PackStatus(name, "", scope, "no source", *decision, False, {}, [], (), [], problem)


def _require_installed(disk: Disk, install: Install, last: Receipt) -> None:
    """Refuse a pack that only the config names. A new worktree has no receipt, and yet its hooks run."""
    needed = (disk.places.card_file(install.scope, install.name), f"{disk.places.data}/hook")
    if install.name not in last.packs and not all(map(disk.entry, needed)):
        raise Refusal("Not installed on this machine", f"Run `{sync_command(install.scope)}`.")


def _code(disk: Disk, install: Install, last: Receipt) -> str:
    if install.member.choice.no_hooks:
        return f"Its code is left out; `methodpack upgrade {install.name} --allow-hooks` brings it in."
    if waiting := pending(disk, install, last):
        flag = " --allow-hooks" if all(is_declined(disk, code) for code in waiting) else ""
        return f"Its code does not run until you allow it, with `{sync_command(install.scope)}{flag}`."
    return ""


def _host(plan: Plan, install: Install, host: Host, mode: str) -> HostStatus:
    block = min(blocks_read(plan.draft, host, install.name).values(), default="none")
    characters, gaps = standing_cost(plan, install, host), list(shortfalls(plan.draft, install, host))
    return HostStatus(
        host=host.name,
        profile=host.profile.name,
        home=host.home,
        skill_root=install.root(host),
        block=block,
        enforcement=_enforcement(install, host, mode, block, [each.what for each in gaps]),
        cannot=_cannot(install, host),
        characters=characters,
        estimated_tokens={mode: tokens(number) for mode, number in characters.items()},
        advice=list(map(str, gaps)),
        items=present_cost(plan, install, host, mode),
    )


def _enforcement(install: Install, host: Host, mode: str, block: str, unenforced: Sequence[str]) -> str:
    """Say whether a mechanism holds the mode on this host, or only words that the model may follow."""
    if host.places.cwd != host.places.project and IN_SUBFOLDERS in unenforced:
        return "advisory"
    if not install.has_rules:
        # A disabled pack's subagents are set aside and its servers offer nothing, unless they are remote.
        is_off = install.stored.disabled and not any(each.url for each in install.pack.all_servers)
        return "enforced" if is_off or install.events(host) else "advisory"
    in_files = {"full": "auto", "slim": "explicit"}.get(block, install.stored.mode)
    follows = BEYOND_FILES not in unenforced
    if not follows and in_files != mode:
        return "out of step"
    if install.stored.strict:
        return "enforced" if host.profile.strict else "advisory"
    tied = bool(host.profile.mode) and install.scope == "user"  # The profile itself changes with the mode.
    return "enforced" if tied or follows or install.has_bootstrap(host) else "advisory"


def _cannot(install: Install, host: Host) -> list[str]:
    events = [hook.event for hook in install.pack.hooks if hook.event not in install.events(host)]
    serves = any(wiring.each == "server" and wiring.patterns(install.scope) for wiring in host.profile.wiring)
    return [
        *(f"run {event} hooks" for event in dict.fromkeys(events)),
        *(["start MCP servers"] if install.pack.servers and not serves else []),
        *(["hide skills"] if install.stored.strict and install.skills and not host.profile.strict else []),
    ]
