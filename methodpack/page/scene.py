"""One project as a visitor sees it at one moment: its facts, put through the team's rules."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from methodpack.page.access import HeldBrake, Kind, Visitor
from methodpack.team.board import MAX_TASKS
from methodpack.team.facts import FileClaim, Presence, QueuedTask, TaskOutcome, TaskTake
from methodpack.team.hub_facts import Teammate
from methodpack.team.rules import collisions, presence, tasks
from methodpack.team.rules.tasks import TaskStanding

MAX_FACTS = 5000  # Of one kind.


@dataclass(frozen=True)
class Scene:
    visitor: Visitor
    now: float

    def facts(self, kind: type[Kind], since: float = 0, limit: int = MAX_FACTS) -> list[Kind]:
        return self.visitor.facts(kind, since, limit)

    @cached_property
    def presences(self) -> Mapping[str, Presence]:
        return {each.id: each for each in self.facts(Presence)}

    @cached_property
    def live(self) -> list[Presence]:
        return [each for each in self.presences.values() if presence.is_live(each, self.now)]

    @cached_property
    def claims(self) -> list[FileClaim]:
        return [each for each in self.facts(FileClaim) if collisions.stands(each, self.presences, self.now)]

    @cached_property
    def brakes(self) -> Sequence[HeldBrake]:
        return self.visitor.brakes(self.presences)

    @cached_property
    def people(self) -> list[str]:
        known = (*self.presences.values(), *self.facts(Teammate))
        return sorted({self.visitor.person, *(each.person for each in known)})

    @cached_property
    def title(self) -> str:
        """Return the project's name without a digest. A hub knows one with no remote only by a commit."""
        if commit := re.fullmatch(r"repository#([0-9a-f]{12})", self.visitor.project):
            folders = Counter(sorted(each.folder for each in self.presences.values() if each.folder))
            return max(folders, key=folders.__getitem__, default=f"Repository of commit {commit[1][:7]}")
        return re.sub(r"#[0-9a-f]{8}\Z", "", self.visitor.project)

    def tasks(self) -> list[TaskStanding]:
        return tasks.standings(
            self.facts(QueuedTask, limit=MAX_TASKS),
            self.facts(TaskTake, limit=MAX_TASKS),
            self.facts(TaskOutcome, limit=MAX_TASKS),
            self.presences,
            self.now,
        )
