"""What a conversation is about: which message set its task, and whether it takes up a handoff."""

import math
from collections import Counter
from collections.abc import Sequence

from methodpack.handoff import passages
from methodpack.handoff.dialogue import Turn
from methodpack.handoff.record import Record

OPENING = 12  # The turns among which the task is looked for, or more if the first edit comes later.
LEAST_DISCOUNT = 0.5  # For a message that only talk has come before, however much of it.
MAX_FOLLOWED = 200  # The turns in which its subjects are looked for.
NEW_WORDS = 5  # A later message sets a task only if it has so many words that no one has used yet.
STAYING = 4  # The turns after it, of which most must stay with its subject.
BRIEF = 16  # A message narrower than this sets no task.


def task_turns(turns: Sequence[Turn]) -> list[int]:
    """Return the index of the turn that set the task, and those of any that set an unrelated one later."""
    found = [task_turn(turns)]
    said, edited, named = set[str](), set[str](), set[str]()
    is_committed = False
    for index, turn in enumerate(turns):
        rest = turns[index : index + MAX_FOLLOWED]
        is_due = index > found[-1] and edited and _is_apart(rest, edited, named)
        if is_due and _is_a_task(rest, said, is_committed):
            found.append(index)
        said |= passages.words(_all_of(turn))
        edited.update(turn.edited)
        named |= _identifiers(turn)
        is_committed = any(run.publishes for run in turn.runs) or (is_committed and not turn.edited)
    return found


def _is_apart(turns: Sequence[Turn], edited: set[str], named: set[str]) -> bool:
    """Tell whether these turns work on other files and code than those before them."""
    if not any(turn.edited for turn in turns) or any(not edited.isdisjoint(turn.edited) for turn in turns):
        return False
    return all(named.isdisjoint(_identifiers(turn)) for turn in turns[: 1 + STAYING])


def _is_a_task(turns: Sequence[Turn], said: set[str], is_committed: bool) -> bool:
    """Tell whether the first turn brings a new subject that is more than a chore in between.

    It is if the next messages stay with it, or if it is the last and the work before it is committed.
    """
    first, following = turns[0], [each for each in turns[1 : 1 + STAYING] if says_much([each])]
    asked = passages.words(first.prompt)
    subject = asked - said
    if len(subject) < max(NEW_WORDS, len(asked) / 2):
        return False
    # One word in common may be chance, unless a file is named after it.
    files = passages.words(" ".join(path for turn in turns for path in turn.edited))
    shared = (subject & passages.words(_all_of(turn)) for turn in following)
    staying = sum(
        bool(words & files or len(words) > 1 or {*first.edited} & {*turn.edited})
        for turn, words in zip(following, shared, strict=True)
    )
    if not (first.calls or _position(turns, 0) > 1 or subject & files):
        return False
    if staying == len(following):
        return bool(following) or is_committed
    return staying >= max(2, len(following) * 0.6)


def _identifiers(turn: Turn) -> set[str]:
    """Return the paths and names of code in what was said. Acronyms and numbers belong to no one task."""
    names = passages.names(" ".join([turn.prompt, *turn.replies]))
    return {name for name in names if not (name.isupper() or name[0].isdigit())}


def task_turn(turns: Sequence[Turn]) -> int:
    """Return the index of the turn that set the task.

    That is the early message whose subjects the conversation goes on to deal with. Small talk leads nowhere.
    """
    turns = turns[:MAX_FOLLOWED]
    spoken = [passages.words(_all_of(turn)) for turn in turns]
    spread = Counter(word for each in spoken for word in each)
    best, most, discount, seen = 0, 0.0, 1.0, set[str]()
    first_edit = next((index for index, turn in enumerate(turns) if turn.edited), 0)
    for index, turn in enumerate(turns[: max(OPENING, first_edit + 1)]):
        new = passages.words(turn.prompt) - seen
        seen |= new
        done = passages.words(_doings(turn)) if turn.worked else frozenset()
        later = Counter(word for each in spoken[index + 1 :] for word in each & new)
        weight = 0.45 * len(new) ** 0.5
        weight += sum(_telling(spread[word], len(turns)) for word in new if word in done or word in later)
        weight += len(passages.names(turn.prompt)) ** 0.5
        weight *= _position(turns, index)
        if weight * discount > most:
            best, most = index, weight * discount
        # Once work has begun, a later message more likely refines the task than sets it.
        if turn.worked:
            discount *= 0.5 if turn.edited else 0.7
        elif discount > LEAST_DISCOUNT or index > first_edit:
            discount *= 0.9
    return best


def _position(turns: Sequence[Turn], index: int) -> float:
    """Return a weight for what came of a message, and for what it answered."""
    turn, reply = turns[index], "".join(turns[index].replies[-1:])
    weight = 0.7 if passages.asks(turn.prompt[-2:]) and not turn.worked else 1.0
    is_planned = not passages.asks(turn.prompt) and any(listed for _, listed in passages.split(reply))
    is_waved_on = any(each.calls and not says_much([each]) for each in turns[index + 1 : index + 2])
    if turn.calls or is_planned or is_waved_on:
        weight *= 2.2
    # The agent has looked into something and asked back, so this is a detail of it.
    if index and turns[index - 1].calls and passages.asks("".join(turns[index - 1].replies[-1:])[-80:]):
        weight *= 0.4
    return weight


def carries_on(turns: Sequence[Turn], handoff: Record) -> bool:
    """Return whether a conversation that was given a handoff takes it up, as against setting a new task."""
    if not says_much(turns) or _shares_a_subject(turns, handoff):
        return True
    prompt = turns[task_turn(turns)].prompt
    asked, doings = passages.words(prompt), " ".join(map(_doings, turns))
    edited = passages.words(" ".join(path for turn in turns for path in turn.edited))
    # "Pick up where we left off", in any language, names nothing that the agent then works on.
    is_a_task = len(asked & passages.words(doings)) > 1 or asked & edited or passages.names(prompt)
    return bool(doings) and not is_a_task and passages.width(prompt) < passages.LONG / 3


def says_much(turns: Sequence[Turn]) -> int:
    """Return how many of the user's messages are long enough to set a task."""
    return sum(passages.width(turn.prompt) >= BRIEF for turn in turns)


def _shares_a_subject(turns: Sequence[Turn], handoff: Record) -> bool:
    text, work = " ".join(map(_all_of, turns[:3])), handoff.work
    stated = " ".join([work.goal, *work.next, *(step.text for step in work.plan)])
    quoted = " ".join(quote.text for each in handoff.account.excerpts for quote in each.quotes)
    named = passages.names(" ".join([stated, quoted, *(each.path for each in handoff.files)]))
    subject = passages.words(stated)
    is_named = any(not name[0].isdigit() for name in passages.names(text) & named)
    return is_named or len(passages.words(text) & subject) >= max(1, len(subject) / 3)


def _telling(spread: int, count: int) -> float:
    """Return what a word's recurrence is worth. One that is in every turn is merely a common word."""
    return min(1.0, 0.4 + math.log((count + 1) / spread))


def _doings(turn: Turn) -> str:
    return " ".join([*turn.replies, *turn.edited, *(run.command for run in turn.runs if not run.undoes)])


def _all_of(turn: Turn) -> str:
    return f"{turn.prompt} {_doings(turn)}"
