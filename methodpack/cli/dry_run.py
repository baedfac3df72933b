"""What a command prints in place of writing."""

from collections.abc import Collection, Sequence

from methodpack.cli import brief_diff, changes, consent, output
from methodpack.storage import Plan


def show(
    plan: Plan, packs: Collection[str] | None, notes: Sequence[str], brief: bool, unread: Collection[str]
) -> None:
    """With `brief`, show each change once, and only name new files and the `unread` ones."""
    shown = brief_diff.show(plan, unread) if brief else None
    if not brief:
        changes.plan_diff(plan)
    if code := [*plan.requests, *plan.granted]:
        consent.show(plan.places, code, whole=not brief, shown=shown)
    changes.remarks(plan, packs, notes)
    if plan.requests:
        output.say("The command will ask for your consent to this code; --allow-hooks gives it.", "yellow")
    output.say(f"Dry run: nothing was written{'' if plan.steps else ', and nothing would be'}.")
