"""The task queue. Each change reads and writes in one transaction, so a task has one taker.

Between machines, the hub decides who that is.
"""

from collections.abc import Collection
from typing import Any

from methodpack.errors import Refusal
from methodpack.runtime import holders
from methodpack.runtime.places import Places
from methodpack.team import arguments, identity, joins, roster, wording
from methodpack.team.board import Board
from methodpack.team.consulting import TeamReport, shown
from methodpack.team.facts import Presence, QueuedTask, TaskOutcome, TaskTake
from methodpack.team.joins import Join
from methodpack.team.local_facts import Seat
from methodpack.team.rules import collisions, digest, messages, tasks
from methodpack.team.rules.tasks import TaskStanding

USUAL_PRIORITY, LAST_PRIORITY = 3, 99
MAX_STEPS, MAX_OPEN = 50, 5000


def add(board: Board, title: str, priority: int = USUAL_PRIORITY, who: str = "") -> TeamReport:
    store, desk, now = board
    if not 0 <= priority <= LAST_PRIORITY:
        raise Refusal(f"{priority} is no priority", f"Give 0, the most urgent, to {LAST_PRIORITY}.")
    if sum(not each.outcome for each in board.tasks()) >= MAX_OPEN:
        raise Refusal(f"the queue has {MAX_OPEN:,} unfinished tasks", "Finish or drop some first.")
    to = arguments.addressee(board, who) if who else arguments.Addressee()
    title = arguments.text(title, "title", 300)
    made = store.put(
        QueuedTask(id=identity.new_id(), title=title, priority=priority, **to._asdict(), **desk.signed(now))
    )
    return _report(board, made.id)


def listing(board: Board, with_closed: bool = False) -> TeamReport:
    found = [each for each in board.tasks() if with_closed or not each.outcome]
    lines = [line for each in found for line in _lines(each)]
    return TeamReport(lines or ["The queue is empty."], {"tasks": list(map(_json, found))})


def take(board: Board, places: Places, word: str = "") -> TeamReport:
    if join := joins.of_project(places, board.desk.project):
        made = _granted(board, places, join, word)
        with board.store:
            _hold(board, made)
    else:
        with board.store:
            _hold(board, made := _next_take(board, word))
    return _report(board, made.task)


def _next_take(board: Board, word: str, passed: Collection[str] = ()) -> TaskTake:
    _, desk, now = board
    queue = (each for each in board.tasks() if each.task.id not in passed)
    if (found := find(board, word) if word else tasks.next_for(queue, desk)) is None:
        raise Refusal("no open task is meant for you", "`methodpack task list` shows the queue.")
    if found.stage != "open":
        holder = f" by {wording.author(found.take)}" if found.take and found.is_held else ""
        raise Refusal(
            f"task {found.task.id} is {'taken' if holder else found.stage}{holder}", "Take another."
        )
    if not messages.is_for(found.task, desk) and found.task.to != desk.person:
        raise Refusal(f"task {found.task.id} is meant for {found.task.to}", "Take another.")
    number, name = found.take.number + 1 if found.take else 1, identity.new_id() + identity.new_id()
    return TaskTake(id=name, task=found.task.id, number=number, steps=found.steps, **desk.signed(now))


def _granted(board: Board, places: Places, join: Join, word: str) -> TaskTake:
    """Return a take that the hub has accepted. Whoever comes second there asks for the next task."""
    from methodpack.team.link.exchanging import HubExchange  # With an HTTP client.
    from methodpack.team.link.wire import HubRefusal

    exchange, passed = HubExchange(board.store, places, join), set[str]()
    try:
        if exchange.standing.error or exchange.has_waiting():
            exchange.run()
        while cause := exchange.propose(made := _next_take(board, word, passed)):
            if word:
                raise Refusal(cause, "Take another.")
            passed.add(made.task)
    except HubRefusal as error:
        hint = f"{error.hint} Then see in `methodpack task list` whether you have it."
        raise Refusal(f"only the hub can give a task, and {error}", hint) from None
    return made


def _hold(board: Board, made: TaskTake) -> None:
    store, desk, _ = board
    seat = store.get(Seat, desk.conversation)
    holders.record(store.state, made.task, seat.session if seat else "", desk.root)
    _retitle(board, store.put(made))


def step(board: Board, text: str, is_done: bool = False, word: str = "") -> TeamReport:
    """Add a step to the caller's task, or finish one. `text` is then its number, or empty for the next."""
    store, _, now = board
    with store:
        found, held = _held(board, word)
        steps = list(held.steps)
        numbered = {str(place + 1): place for place in range(len(steps))}
        known = numbered | {each: place for place, (each, _) in enumerate(steps)}
        if is_done and (unfinished := [place for place, (_, done) in enumerate(steps) if not done]):
            known[""] = unfinished[0]
        if (place := known.get(text.strip())) is not None:
            steps[place] = (steps[place][0], is_done)
        elif text.strip().isdecimal() or (is_done and not text.strip()):
            raise Refusal(f"task {found.task.id} has no such step", "`methodpack task list` shows its steps.")
        elif len(steps) >= MAX_STEPS:
            raise Refusal(f"task {found.task.id} has {MAX_STEPS} steps", "Add a task for the rest.")
        else:
            steps.append((arguments.text(text, "step", 300), is_done))
        store.put(held.but(steps=steps, time=now))
    return _report(board, found.task.id)


def finish(board: Board, word: str, link: str = "") -> TeamReport:
    with board.store:
        found = _unfinished(board, word)
        _close(board, found, "done", arguments.text(link, "link", 500, required=False))
    return _report(board, found.task.id)


def drop(board: Board, word: str) -> TeamReport:
    """Give a taken task back to the queue, or close an open one that is not to be done."""
    with board.store:
        found = _unfinished(board, word)
        if found.take and found.is_held:
            _retitle(board, roster.give_back(board.store, found.take))
        else:
            _close(board, found, "dropped", "")
    return _report(board, found.task.id)


def find(board: Board, word: str) -> TaskStanding:
    return arguments.by_id({each.task.id: each for each in board.tasks()}, word, "task", "task list --all")


def _unfinished(board: Board, word: str) -> TaskStanding:
    """Return a task that the caller may end: one that nobody else holds. A shell speaks for its person."""
    found, desk = find(board, word), board.desk
    if found.outcome:
        raise Refusal(f"task {found.task.id} is {found.stage} already", "Add a new one for further work.")
    if found.take and found.is_held:
        is_allowed = collisions.is_own(found.take, desk) or (
            not desk.conversation and found.take.person == desk.person
        )
        if not is_allowed:
            raise Refusal(
                f"task {found.task.id} is taken by {wording.author(found.take)}", "Ask them with `notify`."
            )
    return found


def _held(board: Board, word: str) -> tuple[TaskStanding, TaskTake]:
    queue = [_unfinished(board, word)] if word else board.tasks()
    held = [
        (each, each.take)
        for each in queue
        if each.take and each.is_held and (word or collisions.is_own(each.take, board.desk))
    ]
    if not held:
        raise Refusal(
            "you have not taken that task" if word else "you have taken no task",
            "Run `methodpack task take`.",
        )
    return max(held, key=lambda pair: pair[1].time)


def _close(board: Board, found: TaskStanding, outcome: str, link: str) -> None:
    store, desk, now = board
    name = identity.digest(found.task.id, desk.worktree)
    store.put(TaskOutcome(id=name, task=found.task.id, outcome=outcome, link=link, **desk.signed(now)))
    if found.take and found.is_held:
        _retitle(board, roster.give_back(store, found.take))


def _retitle(board: Board, changed: TaskTake) -> None:
    """Make the latest task that a conversation holds its objective."""
    if each := board.store.get(Presence, changed.conversation):
        held = [
            (one.take.time, one.task.title)
            for one in board.tasks()
            if one.take and one.is_held and one.take.conversation == each.id
        ]
        board.store.put(each.but(task=max(held)[1] if held else ""))


def _report(board: Board, name: str) -> TeamReport:
    found = find(board, name)
    return TeamReport(_lines(found), {"task": _json(found)})


def _lines(each: TaskStanding) -> list[str]:
    steps = (f" {place}. [{'x' if done else ' '}] {text}" for place, (text, done) in enumerate(each.steps, 1))
    return [digest.of_task(each), *steps]


def _json(each: TaskStanding) -> dict[str, Any]:
    return shown(
        each.task,
        stage=each.stage,
        taken_by=wording.author(each.take) if each.take and each.is_held else "",
        steps=[{"text": text, "done": done} for text, done in each.steps],
        link=each.outcome.link if each.outcome else "",
    )
