"""A plan's diff for someone who reads it whole: each change once, however many hosts get it."""

import difflib
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from methodpack.cli.changes import COLOURS, visible
from methodpack.cli.output import count, printable, say, short, verbatim
from methodpack.storage import Plan
from methodpack.storage.steps import Step

Shown = set[tuple[bytes, bytes]]  # Each file as it was and as it will be.


class FileChange:
    """What happens to one file, and to the other hosts' copies of it."""

    def __init__(self, step: Step, home: str) -> None:
        self.path, self._home, self.copies = step.path, home, 0
        self.sides = (step.before.data if step.before else b"", step.after.data if step.after else b"")
        self.verb = "Changed" if step.before and step.after else "New" if step.after else "Removed"
        # Its path inside the pack, as far as the path tells.
        self.tail = step.path.rpartition("/skills/")[2] if "/skills/" in step.path else step.path

    @cached_property
    def hunks(self) -> list[list[str]]:
        if self.verb != "Changed" or any(b"\0" in each for each in self.sides):
            return []
        old, new = (each.decode(errors="replace").splitlines() for each in self.sides)
        found: list[list[str]] = []
        for line in list(difflib.unified_diff(old, new, lineterm=""))[2:]:
            found += [[]] * line.startswith("@@")
            found[-1].append(line)
        return found

    @cached_property
    def edits(self) -> tuple[str, ...]:
        return tuple(line for hunk in self.hunks for line in _edits(hunk))

    @property
    def title(self) -> str:
        return printable(
            short(self.path, self._home) + f" (and {self.copies} more like it)" * bool(self.copies)
        )

    def is_copy_of(self, other: "FileChange") -> bool:
        """Tell whether two files of one name change alike. Each host's has its own paths and names in it."""
        own, theirs = set(self.edits), set(other.edits)
        return self.verb == other.verb and 2 * len(own & theirs) >= max(len(own), len(theirs))


def show(plan: Plan, unread: Collection[str] = ()) -> Shown:
    """Print the list of files and then the diffs, but for those of `unread`, which no agent is sent."""
    changes = sorted(_distinct(plan), key=lambda each: each.verb)
    if not changes:
        return set()
    verbs = [each.verb for each in changes]
    say(f"Files: {', '.join(f'{verbs.count(verb)} {verb.lower()}' for verb in dict.fromkeys(verbs))}.")
    for each in changes:
        signs = [line[0] for line in each.edits]
        size = f" +{signs.count('+')} -{signs.count('-')}" * bool(signs)
        verbatim(f"{each.verb}: {each.title}{size}", {"New": "green", "Removed": "red"}.get(each.verb))
    shown, seen = Shown(), dict[tuple[str, ...], str]()
    for each in (each for each in changes if each.hunks and each.path not in unread):
        shown.add(each.sides)
        for line in (f"--- {each.title}", *_lines(each, seen, short(each.path, plan.places.home))):
            verbatim(printable(line, keep="\t"), COLOURS.get(line[:1]))
    if rest := len(changes) - len(shown):
        say(f"--verbose shows every copy, and the {count(rest, 'file')} that the list only names.")
    return shown


def _distinct(plan: Plan) -> Iterator[FileChange]:
    by_tail: dict[str, list[FileChange]] = {}
    for step in visible(plan):
        change = FileChange(step, plan.places.home)
        namesakes = by_tail.setdefault(change.tail, [])
        if first := next((each for each in namesakes if change.is_copy_of(each)), None):
            first.copies += 1
        else:
            namesakes.append(change)
    return (each for namesakes in by_tail.values() for each in namesakes)


def _lines(change: FileChange, seen: dict[tuple[str, ...], str], name: str) -> Iterator[str]:
    """Yield the hunks. One that another file had, as a block has the entry skill's, is only referred to."""
    for hunk in change.hunks:
        first = seen.setdefault(_edits(hunk), name)
        yield from hunk if first == name else [f"{hunk[0]} as in {first}"]


def _edits(hunk: Sequence[str]) -> tuple[str, ...]:
    return tuple(line for line in hunk if line[0] in "+-")
