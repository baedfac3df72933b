"""What is said of a pack that is being installed: what came, and what to look out for."""

from collections import Counter
from collections.abc import Iterator, Sequence

from methodpack.cli.output import count
from methodpack.formats.wording import some
from methodpack.hosts.host import Host
from methodpack.storage import Plan
from methodpack.wanted import Install
from methodpack.wanted.approval import unapproved
from methodpack.wanted.in_git import ignored_by_rule
from methodpack.wanted.pack_code import code_of


def headline(done: Install) -> str:
    hosts = ", ".join(dict.fromkeys(each.name for each in done.hosts))
    title = f"{done.name} {done.member.pin.version}".strip()
    kinds = Counter(each.kind for each in (*done.skills, *done.components))
    amounts = ", ".join(count(number, kind) for kind, number in kinds.items()) or "code only"
    details = f"{amounts}, {done.scope} scope, {done.stored.mode} mode"
    return f"Installed {title} for {hosts} ({details})."


def notes_on(plan: Plan, installs: Sequence[Install]) -> list[str]:
    notes = []
    for done in installs:
        notes += [f"{done.name}: {note}" for note in done.pack.notes]
        notes += (_approval(done, each) for each in done.hosts if unapproved(plan.draft, done, each))
        notes += ways_to_more(done)
    for rule, paths in ignored_by_rule(plan.draft, installs[0].scope).items():
        named = some((each.removeprefix(f"{plan.places.project}/") for each in paths), 1)
        notes.append(
            f"Warning: git ignores {named} ({rule}). A clone will lack that, "
            "and fail `sync --check`, until `methodpack sync` is run there."
        )
    return notes


def _approval(done: Install, host: Host) -> str:
    if done.own_events(host):
        return f"{host.profile.title} skips these hooks until you approve them; it asks when it starts."
    return (
        f"{host.profile.title} will ask you to approve methodpack's hooks. Packs work without them, "
        "but the hooks are needed for variables, hand-edited configs and `attach` to change the mode."
    )


def ways_to_more(done: Install) -> Iterator[str]:
    command = f"methodpack upgrade {done.name}"
    if done.member.has_more:
        yield f"Only the skills of {done.name} are installed; `{command} --whole` brings in the rest."
    if done.member.choice.no_hooks and any(code_of(done.member.pack, done.member.pack.all_components)):
        yield (
            f"The code of {done.name} is left out; `{command} --allow-hooks` brings it in. "
            "Add --dry-run to read it first."
        )
