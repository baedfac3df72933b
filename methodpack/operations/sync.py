"""Making a scope's files match its config."""

from collections.abc import Collection, Iterable
from contextlib import ExitStack, suppress

from methodpack.errors import Refusal
from methodpack.formats import conflicts
from methodpack.intent.choices import choices_file, read_choices
from methodpack.intent.lockfile import lock_file, read_pins
from methodpack.operations.dependencies import Unmet, pull_in, tidy
from methodpack.operations.local_switches import has_switches
from methodpack.operations.merging import Settlement, Take
from methodpack.operations.no_hooks import leave_code_out
from methodpack.reconcile import resolving
from methodpack.reconcile.engine import adopt, reconcile, strangers
from methodpack.storage import Disk, Plan, Policy, receipt
from methodpack.storage.receipt import SIBLING
from methodpack.wanted import Install, git_exclude, in_git


def scopes_to_sync(plan: Plan) -> list[str]:
    """Return the project and local scopes that have, or had, packs, or else the user scope."""
    disk = plan.draft
    in_use = [each for each in SIBLING if read_choices(disk, each) or receipt.read(disk, each).packs]
    scopes = in_use or ["user"]
    return [*scopes, "local"] if "local" not in scopes and has_switches(plan) else scopes


def sync_all(plan: Plan, scope: str | None, take: Take | None = None) -> tuple[list[Install], Settlement]:
    """Sync one scope, or those that are meant here, after settling what a git merge has left in them."""
    if plan.options.checking and (installs := _if_in_step(plan.aside(), scope)):
        return installs, Settlement()
    with ExitStack() as stack:
        result = _after_merge(plan, stack, "project", take) if scope != "user" else Settlement()
        scopes = [scope] if scope else scopes_to_sync(plan)
        if scopes[0] == "user" and not scope and (result.settled or plan.troubles):
            scopes = ["project"]  # The merge has removed its last pack.
        if scopes[0] == "user":
            result = _after_merge(plan, stack, "user", take)
        installs = [one for each in scopes for one in sync(plan, each)] if result.can_sync else []
    if scope != "user" and not plan.options.checking:
        for path, text in git_exclude.without_removed_worktrees(plan.draft).items():
            plan.draft.write(path, text.encode())
    return installs, result


def _if_in_step(trial: Plan, scope: str | None) -> list[Install]:
    """Return the installs if a check has nothing to report. Git's search of a large project is then spared.

    When even the receipt stays as it is, it lists every file in which markers could lie beside our parts.
    """
    disk, trial.options = trial.draft, trial.options._replace(fetch=False)
    with suppress(Refusal):  # It may come from a conflict, which only the full way can explain.
        scopes = [scope] if scope else scopes_to_sync(trial)
        if any(strangers(disk, each) for each in scopes):
            return []
        installs = [one for each in scopes for one in sync(trial, each)]
        shared = (part.path for each in scopes for part in receipt.read(disk, each).parts)
        if not (trial.steps or trial.deviations or trial.troubles or _marked(disk, shared)):
            return installs
    return []


def _marked(disk: Disk, paths: Iterable[str]) -> set[str]:
    return {disk.real(path) for path in paths if conflicts.OPENING in (disk.read(path) or b"")}


def _after_merge(plan: Plan, stack: ExitStack, scope: str, take: Take | None) -> Settlement:
    disk, own = plan.draft, [each(plan.places, scope) for each in (choices_file, lock_file)]
    for path in own:
        disk.confine(scope, path)
    marked = _marked(disk, own)
    if scope == "project" and any(map(disk.exists, own)):
        marked |= {path for path in in_git.with_markers(disk.places) if disk.real(path) == path}
    if not marked:
        return Settlement()
    from methodpack.operations.merging.settle import settling  # Slow to load, and merges are rare.

    return stack.enter_context(settling(plan, scope, marked, take))


def sync(plan: Plan, scope: str, pack: str | None = None) -> list[Install]:
    """Put back what is missing, and ask about code that is not allowed yet."""
    pins = read_pins(plan.draft, scope)
    adopt(plan, scope)
    try:
        pulled = pull_in(plan, plan.options, scope, {}, about=read_choices(plan.draft, scope))
        fresh = tidy(plan, scope, pulled)
    except Unmet as error:
        fresh, plan.troubles[scope, next(iter(error.packs))] = {}, error
    names = [name for name in read_choices(plan.draft, scope) if pack in (None, name) or name in fresh]
    # In a project, --no-hooks is this user's choice alone and changes no committed pack.
    if free := [name for name in names if name not in pins or (plan.options.no_hooks and scope != "project")]:
        found = {
            each.name: each.member for each in resolving.resolve(plan, scope, fresh) if each.name in free
        }
        fresh |= leave_code_out(plan, scope, found)
    done = reconcile(plan, scope, Policy(restore=names, restate=names, asked=names), fresh)
    if len(scopes_to_sync(plan)) == 1:  # Else the project's other scope can still be synced.
        resolving.require_any(plan, scope, names)
    return done


def mend(plan: Plan, scope: str, pack: str | None = None, hosts: Collection[str] = ()) -> list[Install]:
    """Do as `sync`, for all hosts or for these, without asking about any code."""
    adopt(plan, scope, hosts)
    names = [name for name in read_choices(plan.draft, scope) if pack in (None, name)]
    return reconcile(plan, scope, Policy(restore=names, restate=names, hosts=hosts))
