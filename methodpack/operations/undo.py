"""Reversing the latest changes."""

import os
from collections.abc import Sequence

from methodpack.errors import Refusal
from methodpack.runtime.places import inside
from methodpack.storage import Plan
from methodpack.storage.steps import Step, behind_link, holds
from methodpack.storage.store import Change


def undo_latest(plan: Plan) -> Change:
    """Reverse one change. This is the released name."""
    return undo(plan, 1)[0]


def undo(plan: Plan, number: int) -> list[Change]:
    """Reverse the latest changes as one, and return them, the newest first."""
    changes = [each for each in plan.store.changes() if each.state == "done"][:number]
    if len(changes) < number:
        cause = f"only {len(changes)} of the changes can be undone" if changes else "there is nothing to undo"
        raise Refusal(cause, "`methodpack history` lists what was done.")
    steps: list[Step] = []
    for change in changes:
        if change.home != plan.places.home:
            raise Refusal(
                f"`{change.command}` was run in another home, {change.home}, and cannot be undone here"
            )
        earlier = plan.store.steps(change)
        _refuse_later_edits(change, earlier, steps)
        steps = [*earlier, *steps]
    plan.draft.reverse(steps)
    plan.undoes = changes[-1].id
    return changes


def _refuse_later_edits(change: Change, steps: Sequence[Step], later: Sequence[Step]) -> None:
    """Refuse if a file will not be as the change left it, once the `later` steps are reversed."""
    restored = {step.path: step.before for step in reversed(later)}
    folders = [step.path for step in (*steps, *later) if step.is_folder and step.after is None]
    last = {step.path: step for step in steps}.values()
    for step in (each for each in last if not each.is_folder):
        parent = os.path.dirname(step.path)
        if step.path in restored:
            is_unchanged = restored[step.path] == step.after
        elif step.after is None and any(inside(parent, folder) for folder in folders):
            continue  # A folder that comes back is checked as its files are put in.
        else:
            is_unchanged = (
                holds(step.path, step.after) and not behind_link(step.path) and os.path.isdir(parent)
            )
        if not is_unchanged:
            raise Refusal(
                f"changed since `{change.command}`, so undoing that would overwrite a later edit",
                "Put the file back as it was, or make the opposite change with a command of its own.",
                path=step.path,
            )
