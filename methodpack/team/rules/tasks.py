"""How each task stands, from its takes and its outcome."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from methodpack.team.desk import Desk
from methodpack.team.facts import Presence, QueuedTask, TaskOutcome, TaskTake
from methodpack.team.rules.collisions import Presences
from methodpack.team.rules.messages import is_for
from methodpack.team.rules.presence import is_live

PresenceOf = Callable[[str], Presence | None]


class TaskStanding(NamedTuple):
    task: QueuedTask
    take: TaskTake | None  # The last one, whose steps the next taker inherits.
    is_held: bool
    outcome: TaskOutcome | None

    @property
    def steps(self) -> Sequence[tuple[str, bool]]:
        return self.take.steps if self.take else ()

    @property
    def stage(self) -> str:
        if self.outcome:
            return self.outcome.outcome
        if not (self.is_held and self.steps):
            return "taken" if self.is_held else "open"
        finished = [done for _, done in self.steps]
        return "review" if all(finished) else "working" if any(finished) else "planned"


def standings(
    tasks: Iterable[QueuedTask],
    takes: Iterable[TaskTake],
    outcomes: Iterable[TaskOutcome],
    presences: Presences,
    now: float,
) -> list[TaskStanding]:
    """Return the tasks in the order of the queue, and the closed ones after them."""
    last = {each.task: each for each in sorted(takes, key=_order)}
    closed = {each.task: each for each in sorted(outcomes, key=lambda each: -each.time)}

    def standing(task: QueuedTask) -> TaskStanding:
        take, outcome = last.get(task.id), closed.get(task.id)
        return TaskStanding(
            task, take, bool(take and not outcome and _lasts(take, presences.get, now)), outcome
        )

    return sorted(
        map(standing, tasks), key=lambda each: (bool(each.outcome), each.task.priority, each.task.time)
    )


def next_for(queue: Iterable[TaskStanding], desk: Desk) -> TaskStanding | None:
    """Return the most urgent open task that is meant for the caller or for anyone."""
    meant = (
        each
        for each in queue
        if is_for(each.task, desk) and (desk.conversation or not each.task.to_conversation)
    )
    return next((each for each in meant if each.stage == "open"), None)


def holder(takes: Iterable[TaskTake], presence_of: PresenceOf, now: float) -> TaskTake | None:
    """Return the take by which a task is held, of all that it has had."""
    last = max(takes, key=_order, default=None)
    return last if last and _lasts(last, presence_of, now) else None


def _order(take: TaskTake) -> tuple[int, float, str]:
    return take.number, -take.time, take.id


def _lasts(take: TaskTake, presence_of: PresenceOf, now: float) -> bool:
    return not take.returned and (not take.conversation or is_live(presence_of(take.conversation), now))
