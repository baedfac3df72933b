"""The fields of a handoff: what was stated on purpose, and what can be filled in without a model."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from methodpack.handoff import statements
from methodpack.handoff.dialogue import Turn
from methodpack.handoff.journal import NOTES, Journal
from methodpack.handoff.payloads import MAX_ITEM, MAX_ITEMS, MAX_PROSE
from methodpack.handoff.record import Texts, Work, WorkStep
from methodpack.handoff.reflog import OwnCommit
from methodpack.runtime.redaction import excerpt

MAX_MESSAGE = 3000
MAX_COMMITS = 10


def stated(
    journal: Journal, turns: Sequence[Turn], commits: Sequence[OwnCommit], earlier: Work, given: Work
) -> Work:
    """Return what was put on record with a tool or a flag. `given` is what is said now."""
    # One of the very second in which the conversation began may have come before it.
    later = [each for each in commits if each.time > journal.conversation.started][-MAX_COMMITS:]
    decided = tuple(entry["text"] for entry in journal.entries(NOTES, "decision"))
    noted = Work(done=tuple(f"Committed {each.id} {each.subject}" for each in later), decisions=decided)
    plan = given.plan or _tracked_plan(turns) or earlier.plan
    return replace(
        _lists([earlier, noted, given]),
        goal=excerpt(given.goal, MAX_PROSE) or earlier.goal,
        plan=_cut(plan),
        next=_merged([given.next or earlier.next]),
        interfaces=_merged([given.interfaces or earlier.interfaces]),
        blockers=_merged([given.blockers or earlier.blockers]),
    )


def filled_in(turns: Sequence[Turn], task: str, earlier: Work, stated: Work) -> Work:
    """Return the fields for programs: what was stated, and whatever the messages label as such."""
    found = [
        statements.in_message(text, from_user=not index)
        for turn in turns[-MAX_ITEMS:]
        for index, text in enumerate((turn.prompt, *turn.replies))
    ]
    request = next((turn.prompt for turn in reversed(turns) if turn.prompt), "")
    reply = next((turn.replies[-1] for turn in reversed(turns) if turn.replies), "")
    plan = next(filter(None, (stated.plan, *(each.plan for each in reversed(found)), earlier.plan)), ())
    upcoming = (
        stated.next,
        *(each.next for each in reversed(found[-2:])),
        tuple(step.text for step in plan if not step.done)[:1],
    )
    goal = stated.goal or task
    return replace(
        # What was said on purpose comes last, where it is the last to be cut.
        _lists([*found, earlier, stated]),
        goal=excerpt(goal, MAX_MESSAGE),
        request="" if request == goal else excerpt(request, MAX_MESSAGE),
        reply=excerpt(reply, MAX_MESSAGE),
        plan=_cut(plan),
        next=_merged([next(filter(None, upcoming), ())]),
        interfaces=stated.interfaces,
        blockers=stated.blockers,
    )


def _lists(sources: Sequence[Work]) -> Work:
    return Work(
        done=_merged(each.done for each in sources),
        decisions=_merged(each.decisions for each in sources),
        constraints=_merged(each.constraints for each in sources),
        do_not_redo=_merged(each.do_not_redo for each in sources),
        notes=_merged(each.notes for each in sources),
    )


def _tracked_plan(turns: Sequence[Turn]) -> tuple[WorkStep, ...]:
    """Return the list that the agent keeps with the host's own tools."""
    steps: dict[object, WorkStep | None] = {}
    for entry in (call for turn in turns for call in turn.calls):
        if "plan" in entry:
            steps = {
                number: WorkStep(item["text"], item["done"])
                for number, item in enumerate(entry["plan"])
                if not item["dropped"]
            }
        elif task := entry.get("task"):
            old = steps.get(task["id"])
            text = old.text if old else task["text"]
            steps[task["id"]] = WorkStep(text, task["done"]) if text and not task["dropped"] else None
    return tuple(filter(None, steps.values()))


def _cut(plan: Sequence[WorkStep]) -> tuple[WorkStep, ...]:
    return tuple(WorkStep(excerpt(step.text, MAX_ITEM), step.done) for step in plan[:MAX_ITEMS])


def _merged(lists: Iterable[Texts]) -> Texts:
    """Return the latest items of the lists, each once."""
    newest_first = dict.fromkeys(reversed([item for items in lists for item in items if item.strip()]))
    kept = dict.fromkeys(excerpt(item, MAX_ITEM) for item in list(newest_first)[:MAX_ITEMS])
    return tuple(reversed(kept))
