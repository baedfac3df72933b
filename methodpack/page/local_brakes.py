"""The brake buttons on one machine. They do what `brake on` and `brake off` do."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from methodpack.brake import brakes, changes, conversations, urgent
from methodpack.brake.brakes import Brake
from methodpack.page.access import BrakeTarget, HeldBrake
from methodpack.runtime import audit
from methodpack.runtime.places import Places
from methodpack.storage import Plan
from methodpack.team import identity
from methodpack.team.board import Board
from methodpack.team.facts import Presence
from methodpack.team.link import brake_scopes
from methodpack.team.link.brake_scopes import BrakeScope
from methodpack.team.local_facts import Seat
from methodpack.team.rules import presence

_ELSEWHERE = "`methodpack brake off` releases it."


class LocalBrakes(NamedTuple):
    """Every conversation that runs here is this account's, whichever name it goes by."""

    board: Board
    places: Places

    def held(self, presences: Mapping[str, Presence]) -> Iterator[HeldBrake]:
        """Yield the brakes that concern the project. Those on live systems stop nobody, and are left out."""
        if not (found := [each for each in brakes.read(self.places) if not each.live]):
            return
        seats = [(each, seat) for each in presences.values() if (seat := self.board.store.get(Seat, each.id))]
        seen, whole = {each.session for each in conversations.recent(self.places)}, self._scopes()
        for brake in found:
            doubts = {
                each.id: self._doubt(each, seat, seen)
                for each, seat in seats
                if presence.is_live(each, self.board.now)
                and brake.covers(seat.root, seat.session, self.places.state)
            }
            scope = BrakeScope(brake.project, brake.session, brake.worktrees)
            own = next((each for each, seat in seats if scope == brake_scopes.of_seat(seat)), None)
            reason = f": {brake.reason}." if brake.reason else "."
            if own:
                target, description = BrakeTarget(own.person, own.id), f"{own.name} is braked{reason}"
            elif scope in whole:
                target, description = (
                    BrakeTarget(identity.EVERYONE),
                    f"The project is braked on this machine{reason}",
                )
            else:
                target, description = None, f"The brake is on for {brake.target}{reason}"
            is_on_everything = not (brake.project or brake.session or brake.task)
            if target or doubts or is_on_everything:
                yield HeldBrake(_name(brake), target, description, _ELSEWHERE * is_on_everything, doubts)

    def may_put_on(self, target: BrakeTarget) -> bool:
        return target.whose == identity.EVERYONE or bool(self.board.store.get(Seat, target.conversation))

    def put_on(self, target: BrakeTarget) -> None:
        scopes = self._scopes(target.conversation)
        reason = f"{self.board.desk.person} pressed Brake on the team page"

        def operation(plan: Plan) -> list[Brake]:
            return [
                changes.put_on(plan, each.project, each.session, reason, each.worktrees) for each in scopes
            ]

        plan, made = urgent.run(self.places, "brake on, from the team page", operation, dry_run=False)
        for each in made if plan.steps else ():
            self._record(each, each.description)

    def release(self, name: str) -> None:
        def operation(plan: Plan) -> list[Brake]:
            meant = (each for each in brakes.read(self.places) if _name(each) == name)
            return [
                one
                for each in meant
                for one in changes.release(plan, each.project, each.session, task=each.task)
            ]

        for each in urgent.run(self.places, "brake off, from the team page", operation, dry_run=False)[1]:
            self._record(each, f"released the brake for {each.target}")

    def _scopes(self, conversation: str = "") -> list[BrakeScope]:
        return brake_scopes.of_target(self.board.store, self.board.desk.project, conversation)

    def _doubt(self, each: Presence, seat: Seat, seen: set[str]) -> str:
        if brake_scopes.lacks_pack(self.places, seat, each.host):
            remedy = f"Run `methodpack install brake --host {each.host}`, and restart the host."
            return f"It may not stop, since its host lacks the brake pack. {remedy}"
        if brake_scopes.is_unseen(each, seat, seen):
            remedy = "Restart the host, and approve the hooks if it asks."
            return f"It may not stop, since {brake_scopes.UNSEEN} in it. {remedy}"
        return ""

    def _record(self, brake: Brake, detail: str) -> None:
        project = brake.project or self.board.desk.root
        audit.record(self.places, "brake", detail, project=project, session=brake.session)


def _name(brake: Brake) -> str:
    return identity.digest(brake.key)
