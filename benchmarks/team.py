"""The team pack's hooks, in a store with 50 live conversations and 100,000 facts."""

import json
import random
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.inputs import write
from benchmarks.results import OURS, duration
from benchmarks.tools import TOOLS
from benchmarks.workspace import Failure, Workspace, workspace
from methodpack.team import DAY, HOUR, errands
from methodpack.team.facts import (
    FileClaim,
    InterfaceChange,
    Presence,
    QueuedTask,
    ReadReceipt,
    TaskOutcome,
    TeamDecision,
    TeamFact,
    TeamMessage,
    Touch,
)
from methodpack.team.local_facts import Errand, Mention
from methodpack.team.opening import opened

CONVERSATIONS, FACTS, FILES = 50, 100_000, 5000
TARGET = 3
FLOOR = "`python -I -S -c pass`"
# For each case: the tool, the file, and what the hook has to say.
CASES = {
    "Edit of a file with old edits by others, and nothing to tell": ("Edit", "src/quiet.ts", ""),
    "Edit with a collision, told for the first time": ("Edit", "src/busy.ts", "Collision (hot)"),
    "Edit under a hard claim": ("Edit", "vault/gold.ts", "hard claim"),
    "Read of a dependent, told for the first time": ("Read", "src/user.ts", "Impact on"),
    "Shell command, which starts no Python": ("Bash", "", ""),
}
SIZES = (FACTS // 10, FACTS)
OTHER_RUNS = 9
# The other hooks: the event, and its payload.
OTHERS: dict[str, tuple[str, dict[str, object]]] = {
    "Start, with a full digest and a wait for the worker": ("SessionStart", {"source": "startup"}),
    "Prompt": ("UserPromptSubmit", {"prompt": "go on"}),
    "After a read": ("PostToolUse", {"tool_name": "Read", "tool_input": {"file_path": "src/quiet.ts"}}),
}
CODE = "const total = items.reduce((sum, item) => sum + item.price, 0)\n" * 8


def measure(scratch: Path, runs: int) -> dict[str, list[float]]:
    """Return the seconds of each run, by case. The cases and the bare interpreter take turns."""
    seconds: dict[str, list[float]] = {name: [] for name in (FLOOR, *CASES)}
    with _busy(scratch, FACTS) as (space, state):
        python = (space.home / ".local/share/methodpack/interpreters").read_text().splitlines()[0]
        for _ in range(runs + 1):
            seconds[FLOOR].append(space.run([python, "-I", "-S", "-c", "pass"]).seconds)
            for name, case in CASES.items():
                seconds[name].append(_call(space, *case))
            with opened(state) as store:
                for mention in store.all(Mention, ""):
                    store.remove(mention)
    return {name: each[1:] for name, each in seconds.items()}  # The first run compiles the modules.


def growth(scratch: Path) -> str:
    """Return a table of the other hooks' medians, for a store and for one of ten times its size."""
    cells: dict[str, list[str]] = {name: [] for name in OTHERS}
    for size in SIZES:
        with _busy(scratch, size) as (space, state):
            for name, (event, details) in OTHERS.items():
                runs = []
                for _ in range(OTHER_RUNS):
                    runs.append(space.run(space.hook(event, "team"), space.payload(**details)).seconds)
                    if "methodpack:" in space.output:
                        raise Failure(f"the team's hook failed: {space.output}")
                    with opened(state) as store:
                        for errand in store.all(Errand, ""):
                            errands.wait_for(store, errand.id, 60)
                cells[name].append(duration(median(runs)))
    heads = " | ".join(f"{size:,} facts" for size in SIZES)
    rows = (f"| {name} | {' | '.join(each)} |" for name, each in cells.items())
    return "\n".join([f"| Other hooks, {OTHER_RUNS} runs | {heads} |\n|---|---|---|", *rows])


@contextmanager
def _busy(scratch: Path, count: int) -> Iterator[tuple[Workspace, str]]:
    """Yield a project with the pack, a conversation and so many facts, and the folder of its state."""
    with workspace(scratch) as space:
        program, state = TOOLS[OURS].program, str(space.home / ".local/state/methodpack")
        write(space.project / "methodpack.toml", '[areas]\nshop = ["src/**"]\n')
        for _, name, _ in filter(lambda case: case[1], CASES.values()):
            write(space.project / name, CODE * 20)
        space.run([program, "install", "team", "--scope", "project", "--host", "claude-code"])
        space.run([program, "team", "iam", "--json"])
        project = json.loads(space.output)["project"]
        space.run(space.hook("SessionStart", "team"), space.payload(source="startup"))
        _wait_for_worker(state)
        with opened(state) as store, store:
            for fact in _facts(project, time.time(), count):
                store.merge(fact)
            if store.count() < count:
                raise Failure(f"the store has only {store.count()} facts")
        yield space, state
        _wait_for_worker(state)


def _wait_for_worker(state: str) -> None:
    while errands.is_running(state):
        time.sleep(0.2)


def markdown(seconds: dict[str, list[float]]) -> str:
    def row(name: str, runs: Sequence[float]) -> str:
        ratio = median(runs) / median(seconds[FLOOR])
        return f"| {name} | {duration(median(runs))} | {ratio:.2f}{', **missed**' * (ratio > TARGET)} |"

    return "\n".join(
        [
            f"## The team's before-tool hook: {CONVERSATIONS} live conversations, {FACTS:,} facts\n",
            f"| Case, {len(seconds[FLOOR])} runs | Median | Ratio (target: {TARGET}) |\n|---|---|---|",
            *(row(*pair) for pair in seconds.items()),
        ]
    )


def _call(space: Workspace, tool: str, name: str, expected: str) -> float:
    given = (
        {"file_path": str(space.project / name), "old_string": CODE, "new_string": CODE}
        if name
        else {"command": "ls"}
    )
    sample = space.run(space.hook("PreToolUse", "team"), space.payload(tool_name=tool, tool_input=given))
    if expected not in space.output or bool(space.output) != bool(expected):
        raise Failure(f"the team's hook answered {space.output!r} for {name or tool}")
    return sample.seconds


def _facts(project: str, now: float, count: int) -> Iterator[TeamFact]:
    """Yield a week's work, most of it edits. Each conversation has a person, a worktree and a claim."""
    chance = random.Random(1)

    def by(number: int, name: str, age: float) -> dict[str, Any]:
        who = f"mate-{number % CONVERSATIONS}"
        where = {"project": project, "repository": project, "worktree": who, "folder": who, "branch": who}
        return {
            "id": name,
            "time": now - age,
            "version": 1,
            "person": who,
            "conversation": who,
            "name": who,
            **where,
        }

    def change(number: int, age: float, dependents: Sequence[str]) -> InterfaceChange:
        symbol = {"symbol": "total", "kind": "changed", "before": "total(a)", "after": "total(a, b)"}
        return InterfaceChange(
            set=f"set-{number // 3}",
            path=file(),
            status="committed",
            revision="1",
            symbols=[symbol],
            mark="1",
            dependents=dependents,
            **by(number, f"change-{number}", age),
        )

    def file() -> str:
        return f"src/part-{(number := chance.randrange(FILES)) % 50}/file-{number}.ts"

    for number in range(CONVERSATIONS):
        yield Presence(host="codex", started=now - HOUR, **by(number, f"mate-{number}", 0))
        target = f"src/part-{number}/**" if number else "vault"
        yield FileClaim(
            target=target, globs=[target], until=now + HOUR, hard=not number, **by(number, target, 60)
        )
    for number in range(14):  # As many as any other file has.
        yield Touch(path="src/quiet.ts", mark="1", **by(number, f"quiet-{number}", 2 * DAY))
        yield Touch(path="src/busy.ts", mark="1", **by(number, f"busy-{number}", number * DAY / 2))
    yield change(count, HOUR, ["src/user.ts"])
    for number in range(count):
        age, kind = chance.uniform(0, 6 * DAY), number % 100
        fields = by(chance.randrange(CONVERSATIONS), str(number), age)
        if kind < 70:
            yield Touch(path=file(), mark="1", **fields)
        elif kind < 75:
            yield change(number, age, [file() for _ in range(5)])
        elif kind < 85:
            yield TeamMessage(to=f"mate-{kind}", text="Keep the status field, which we use.", **fields)
        elif kind < 88:
            yield QueuedTask(title="Show the currency", priority=3, **fields)
            yield TaskOutcome(task=str(number), outcome="done", **fields)
        elif kind < 99:
            yield ReadReceipt(of=str(number - 10), state="delivered", **fields)
        else:
            yield TeamDecision(text="Amounts are whole cents.", **fields)
