"""Showing what a plan does: as a summary, or as a diff."""

import difflib
import os
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence

from methodpack.cli.output import count, printable, say, short, verbatim
from methodpack.hosts.host import Host
from methodpack.storage import Plan
from methodpack.storage.steps import Step

FEW = 3  # Files of one folder that are listed by name.
SHOWN = 10  # Deviations of each kind.
RESTART = "Next: start a new conversation in your hosts."
COLOURS = {"+": "green", "-": "red", "~": "yellow", "@": "cyan"}
DEVIATIONS = {
    "edited": "Kept your edit in {path}.",
    "merged": "Merged your edit with the new version of {path}.",
    "conflict": "Conflict in {path}: your version stays live. See `methodpack diff` and `resolve`.",
    "missing": "{path} lacks what {pack} put there; `methodpack doctor --fix` puts it back.",
    "released": "{path} has an edit or a link of yours, so that stays as your own.",
    "linked": "{path} is a link of yours, so what it leads to is left alone.",
}


def visible(plan: Plan) -> list[Step]:
    """Return the steps outside our own data and state folders."""
    ours = tuple(f"{plan.draft.real(folder)}/" for folder in (plan.places.data, plan.places.state))
    return [step for step in plan.steps if not step.is_folder and not step.path.startswith(ours)]


def summary(plan: Plan, steps: Iterable[Step] | None = None) -> None:
    """Print a line for each file, or for each folder in which more than a few change."""
    paths: dict[str, list[str]] = {}
    for path, before, after in visible(plan) if steps is None else steps:
        paths.setdefault("+" if before is None else "-" if after is None else "~", []).append(path)
    for sign, own in paths.items():
        for line in grouped(own, few_skill_files=0):
            say(printable(f"  {sign} {short(line, plan.places.home)}"), COLOURS[sign])


def grouped(paths: Iterable[str], few_skill_files: int = SHOWN) -> Iterator[str]:
    """Yield the paths, with a count in place of many in one folder or in one host's skills."""
    groups: dict[str, list[str]] = {}
    for path in paths:
        root, mark, _ = path.partition("/skills/")
        groups.setdefault(root + mark if mark else f"{os.path.dirname(path)}/", []).append(path)
    for folder, own in groups.items():
        is_many = len(own) > (few_skill_files if folder.endswith("/skills/") else FEW)
        yield from [f"{folder} ({count(len(own), 'file')})"] if is_many else own


def diff(before: bytes, after: bytes, old_name: str, new_name: str) -> None:
    if b"\0" in before + after:
        say(f"Binary files {old_name} and {new_name} differ")
        return
    old, new = (data.decode(errors="replace").splitlines() for data in (before, after))
    lines = list(difflib.unified_diff(old, new, old_name, new_name, lineterm=""))
    for line in lines or [f"~ {new_name}: an empty file, or only its permissions or line endings change"]:
        verbatim(printable(line, keep="\t"), COLOURS.get(line[:1]))


def plan_diff(plan: Plan) -> None:
    """Print the diff. A terminal gets only a count of the packs' files that come or go whole."""
    steps = visible(plan)
    counted = {
        each.path: each for each in steps if "/skills/" in each.path and not (each.before and each.after)
    }
    counted = counted if sys.stdout.isatty() else {}
    for path, before, after in (each for each in steps if each.path not in counted):
        names = (path if side else "/dev/null" for side in (before, after))
        diff(before.data if before else b"", after.data if after else b"", *names)
    if counted:
        summary(plan, counted.values())
        say("To see those files in full, add `| less` to the command.")


def say_notes(plan: Plan, notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        say(printable(short(note, plan.places.home), keep="\n"), "yellow")


def troubles(plan: Plan) -> None:
    for (scope, name), error in plan.troubles.items():
        text = f"{name} ({scope} scope) is left as it is: {error}\n{error.hint}".strip()
        say(printable(short(text, plan.places.home), keep="\n"), "red", err=True)


def remarks(plan: Plan, packs: Collection[str] | None = None, notes: Sequence[str] = ()) -> None:
    """Print the notes, troubles and deviations. Of plain edits, only those in `packs` are worth a line."""
    say_notes(plan, [*notes, *plan.notes])
    troubles(plan)
    lines: dict[str, list[str]] = {}
    for each in {each[:3]: each for each in plan.deviations}.values():
        if each.kind in ("edited", "linked") and packs is not None and each.pack not in packs:
            continue
        text = DEVIATIONS[each.kind].format(path=short(each.path, plan.places.home), pack=each.pack)
        lines.setdefault(each.kind, []).append(printable(text))
    for kind, texts in lines.items():
        more = [f"And {len(texts) - SHOWN} more like that."] if len(texts) > SHOWN else []
        say("\n".join([*texts[:SHOWN], *more]), "red" if kind == "conflict" else "yellow")


def next_step(hosts: Iterable[Host]) -> str:
    titles: dict[str, list[str]] = {}
    for profile in {host.name: host.profile for host in hosts}.values():
        titles.setdefault(profile.restart, []).append(profile.title)
    return "\n".join(f"Next, in {', '.join(names)}: {action}." for action, names in titles.items())
