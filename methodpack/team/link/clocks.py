"""Moving a fact from one machine's clock to another's. The hub keeps all times on its own."""

from typing import TypeVar

from methodpack.team import DAY
from methodpack.team.facts import Presence, TeamFact

Kind = TypeVar("Kind", bound=TeamFact)
TOLERANCE = 5  # Seconds. A smaller difference may be only the time that the request took.
_PAST = ("time", "started", "turn_since", "asked_at")


def moved(fact: Kind, their_now: float, now: float) -> Kind:
    """Return the fact with every age kept. Nothing has happened in the future, whatever its clock said."""
    shift = now - their_now if abs(now - their_now) > TOLERANCE else 0

    def past(moment: float) -> float:
        return max(1, min(moment + shift, now))

    changes: dict[str, object] = {name: past(value) for name in _PAST if (value := vars(fact).get(name))}
    if until := vars(fact).get("until"):
        changes["until"] = max(1, min(until + shift, past(fact.time) + DAY))
    if isinstance(fact, Presence):
        changes["recent"] = [(path, past(moment)) for path, moment in fact.recent]
    return fact.but(**changes)
