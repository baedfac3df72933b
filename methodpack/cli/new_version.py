"""What is said of a pack that moves to another version."""

from collections.abc import Iterator

from methodpack.cli.output import printable, say
from methodpack.errors import Refusal
from methodpack.operations.upgrade import Upgraded
from methodpack.packs.paths import manuals
from methodpack.storage import Plan
from methodpack.wanted.plugin_folders import all_folders

SUBJECTS_SHOWN = 20


def show(plan: Plan, done: list[Upgraded]) -> None:
    for each in done:
        for line in (*summary(each), *_commits(plan, each)):
            say(printable(line))


def unread(plan: Plan, done: list[Upgraded]) -> set[str]:
    """Return the paths of the plugins' own documents, which no agent is sent."""
    return {
        plan.draft.real(f"{folder}/{name}")
        for each in (done if plan.options.dry_run else ())
        for name in manuals(each.install.pack)
        for folder in all_folders(each.install)
    }


def is_same(upgraded: Upgraded) -> bool:
    old, new = upgraded.old, upgraded.install.member.pin
    return (old.hash, old.label) == (new.hash, new.label) and not upgraded.changed


def summary(upgraded: Upgraded) -> Iterator[str]:
    title, new = f"{upgraded.install.name} ({upgraded.install.scope})", upgraded.install.member.pin
    if is_same(upgraded):
        yield f"{title} is up to date at {new.label}."
        return
    yield f"{title}: {upgraded.old.label} -> {new.label}"
    components = {"added": upgraded.added, "changed": upgraded.changed, "removed": upgraded.removed}
    yield from (f"  {kind}: {', '.join(names)}" for kind, names in components.items() if names)


def _commits(plan: Plan, upgraded: Upgraded) -> Iterator[str]:
    from methodpack.operations.commits import commit_subjects  # Only a preview asks the remote for these.
    from methodpack.sources.history import MAX_COMMITS

    try:
        subjects = commit_subjects(plan.places, upgraded) if plan.options.dry_run else []
    except Refusal as error:
        yield f"  Its commits cannot be listed: {error}."
        return
    yield from (f"  * {each}" for each in subjects[:SUBJECTS_SHOWN])
    if len(subjects) > SUBJECTS_SHOWN:
        bound = "at least " * (len(subjects) >= MAX_COMMITS)
        yield f"  * and {bound}{len(subjects) - SUBJECTS_SHOWN} earlier ones"
