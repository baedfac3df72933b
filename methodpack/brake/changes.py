"""What the brake and budget commands do to a plan. They read no config, so a broken one cannot stop them."""

from collections.abc import Sequence

from methodpack.brake import brakes_file, budgets_file, full_disk_file, limit_file, live_file, stored, urgent
from methodpack.brake.brakes import Brake, in_names
from methodpack.brake.budgets import Budget, BudgetStanding
from methodpack.brake.limit import Limit
from methodpack.brake.live import LiveSystem
from methodpack.brake.stored import Row
from methodpack.errors import Refusal
from methodpack.runtime import audit
from methodpack.runtime.repositories import checkouts
from methodpack.storage import Plan


def put_on(
    plan: Plan,
    project: str,
    session: str,
    reason: str,
    worktrees: bool = False,
    live: bool = False,
    task: str = "",
) -> Brake:
    """Put a brake on. One that is on keeps its time and its worktrees, and its reason unless one is given."""
    path, key = brakes_file(plan.places), (project, session, live, task)
    brakes = {each.key: each for each in _read(plan, path, Brake)}
    old = brakes.get(key, Brake(project, session, "", audit.now(), live=live, task=task))
    brakes[key] = old._replace(reason=reason or old.reason, worktrees=worktrees or old.worktrees)
    _write(plan, path, list(brakes.values()))
    return brakes[key]


def release(
    plan: Plan, project: str, session: str, worktrees: bool = False, live: bool = False, task: str = ""
) -> list[Brake]:
    """Release the brakes of a project, session or task, or all, and return them. `live` spares the rest."""
    projects = checkouts(project) if worktrees else [project]

    def is_meant(brake: Brake) -> bool:
        is_there = not (project or session or task) or (
            brake.project in projects and (brake.session, brake.task) == (session, task)
        )
        return is_there and (brake.live or not live)

    path, named = brakes_file(plan.places), in_names(plan.places)
    brakes = _read(plan, path, Brake)
    if not brakes or any(map(is_meant, brakes)):
        _write(plan, path, [each for each in brakes if not is_meant(each)])
    for name in (name for name, each in named.items() if is_meant(each)):
        plan.draft.delete(name)
    if all(map(is_meant, named.values())):
        plan.draft.delete(full_disk_file(plan.places))
    return list(filter(is_meant, [*brakes, *named.values()]))


def swap(plan: Plan, lifted: Sequence[Brake], added: Sequence[Brake]) -> None:
    """Change the brakes that came from a team's hub. Their reasons tell them from the user's own."""
    path, gone = brakes_file(plan.places), {(each.key, each.reason) for each in (*lifted, *added)}
    kept = [each for each in _read(plan, path, Brake) if (each.key, each.reason) not in gone]
    _write(plan, path, [*added, *kept])


def lift(plan: Plan, stopping: Sequence[BudgetStanding]) -> None:
    """Keep these budgets from stopping anything for the rest of their period."""
    if periods := {each.budget: each.period for each in stopping}:
        path = budgets_file(plan.places)
        budgets = _read(plan, path, Budget)
        _write(plan, path, [each._replace(released=periods.get(each, each.released)) for each in budgets])


def set_budget(plan: Plan, budget: Budget) -> None:
    """Set a budget, which replaces its target's old one and goes on with that count."""
    path = budgets_file(plan.places)
    budgets = {each.key: each for each in _read(plan, path, Budget)}
    old = budgets.get(budget.key, budget)
    budgets[budget.key] = budget._replace(count_from=budget.count_from or old.count_from)
    _write(plan, path, list(budgets.values()))


def clear_budget(plan: Plan, project: str, task: str = "") -> Budget | None:
    path = budgets_file(plan.places)
    budgets = {each.key: each for each in _read(plan, path, Budget)}
    cleared = budgets.pop((project, task), None)
    _write(plan, path, list(budgets.values()))
    return cleared


def list_live(plan: Plan, added: Sequence[LiveSystem] = (), removed: Sequence[LiveSystem] = ()) -> list[str]:
    """Change the list of live systems, and return the names that it has then."""
    path = live_file(plan.places)
    old = _read(plan, path, LiveSystem)
    if missing := [each.name for each in removed if each not in old]:
        raise Refusal(f"{missing[0]} is not listed as live", "`methodpack brake live list` shows the names.")
    systems = sorted({*old, *added} - {*removed})
    _write(plan, path, systems)
    return [each.name for each in systems]


def set_limit(plan: Plan, conversations: int) -> None:
    """Set how many conversations may work at once. 0 removes the limit."""
    _read(plan, limit_file(plan.places), Limit)  # Refuses a later format.
    _write(plan, limit_file(plan.places), [Limit(conversations)] if conversations else [])


def _read(plan: Plan, path: str, row: type[Row]) -> list[Row]:
    try:
        return stored.parse(plan.draft.read(path), row, path)
    except stored.Damaged:
        way_back = "; `methodpack undo` brings the file back" if urgent.is_in_history(plan) else ""
        plan.note(f"{path} was damaged, so its entries are dropped{way_back}.")
        return []


def _write(plan: Plan, path: str, rows: Sequence[Row]) -> None:
    if rows:
        plan.draft.write(path, stored.encode(rows))
    else:
        plan.draft.delete(path)  # Hooks are quickest when there is no file.
