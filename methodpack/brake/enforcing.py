"""The work of the hooks, in parts of which none can make another fail: a failed hook lets the call run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from methodpack.brake import brakes, budgets_file, conversations, denial, limit_file, live, stored, turns
from methodpack.errors import Refusal
from methodpack.runtime.pack_code import Event, Reply, warn
from methodpack.runtime.places import Places


def before_tool(event: Event, places: Places) -> Reply:
    holding = _holding(event, places)
    reasons, warning = [each.description for each in holding if not each.live], ""
    # A brake waits for no counting, but for what a shim reports: an ended turn has no later hook to take it.
    if not reasons or event["payload"].get("usage"):
        spent, warning = _measure(event, places)
        reasons = reasons or spent
    if reasons:
        refusal = denial.deny(event, places, "; ".join(reasons))
    else:
        refusal = denial.deny_live(event, places, holding) if holding else {}
    with _apart("the audit of live systems"):
        live.note(event, places, denied=bool(refusal))
    return {"notice": warning, "context": warning, **refusal}


def prompt(event: Event, places: Places) -> Reply:
    with _apart("the list of conversations"):
        conversations.note(event, places)
    spent, warning = _measure(event, places)
    turn = turns.StoppedTurn(event, places)
    if turns.is_users_prompt(event):
        turn.forget()
    elif turn.is_ended:
        turn.forget()
        if reasons := [each.description for each in _holding(event, places) if not each.live] or spent:
            return {"halt": f"Stopped by methodpack: {'; '.join(reasons)}."}
    return {"notice": warning, "context": warning}


def stop(event: Event, places: Places) -> Reply:
    turns.StoppedTurn(event, places).forget()
    # Text for the model would make some hosts take another turn.
    return {"notice": _measure(event, places)[1]}


def _holding(event: Event, places: Places) -> list[brakes.Brake]:
    with _apart("reading the brakes"):
        try:
            found = brakes.read(places)
        except stored.Damaged as error:  # The file is there only while a brake is on.
            return [brakes.Brake("", "", f"{error.path} is damaged, so no one can tell what it covered", "")]
        return [each for each in found if each.covers(places.cwd, event["session"], places.state)]
    return []


def _measure(event: Event, places: Places) -> tuple[list[str], str]:
    """Return why budgets stop the conversation, and the warnings that are due. Both load slow modules."""
    spent: list[str] = []
    warnings: list[str] = []
    if os.path.exists(budgets_file(places)) or event["payload"].get("usage"):
        from methodpack.brake import meter

        with _apart("counting tokens"):
            spent, warnings = meter.measure(event, places)
    if os.path.exists(limit_file(places)):
        from methodpack.brake import limit

        with _apart("counting conversations"):
            warnings.append(limit.check(event, places))
    return spent, " ".join(filter(None, warnings))


@contextmanager
def _apart(work: str) -> Iterator[None]:
    try:
        yield
    except Refusal as error:
        warn(f"methodpack: {work} failed: {error}. {error.hint}")
    except (OSError, RecursionError) as error:
        warn(f"methodpack: {work} failed: {error}")
