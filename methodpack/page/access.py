"""All that the page needs from whoever serves it."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol, TypeVar

from methodpack.team.arguments import Addressee
from methodpack.team.facts import Presence, TeamFact

Kind = TypeVar("Kind", bound=TeamFact)


class BrakeTarget(NamedTuple):
    whose: str  # A person, or "all".
    conversation: str = ""  # Only this one of theirs.


class HeldBrake(NamedTuple):
    """A brake that is on."""

    id: str
    target: BrakeTarget | None  # None if no button of the page stands for it.
    description: str
    obstacle: str  # Why the visitor cannot release it.
    doubts: Mapping[str, str]  # Has each conversation that it covers, with why it may not stop there.


class Visitor(Protocol):
    """Someone who has signed in, in one project, for the length of one request."""

    person: str
    project: str
    on_hub: bool

    def projects(self) -> list[str]:
        """Return the projects that the session opens."""

    def facts(self, kind: type[Kind], since: float, limit: int) -> list[Kind]:
        """Return the facts that stand, the latest first, without other people's private messages."""

    def send(self, to: Addressee, text: str, kind: str) -> None: ...

    def brakes(self, presences: Mapping[str, Presence]) -> Sequence[HeldBrake]: ...

    def may_brake(self, target: BrakeTarget) -> bool: ...

    def brake(self, target: BrakeTarget) -> None: ...

    def release(self, brake: HeldBrake) -> None: ...


class Door(Protocol):
    def admit(self, code: str) -> str | None:
        """Use up the code of a link, and return the secret of a new session."""

    def visit(self, session: str, project: str) -> AbstractContextManager[Visitor | None]:
        """Yield who has the session: in that project if it opens it, and otherwise in its usual one."""

    def dismiss(self, session: str) -> None: ...
