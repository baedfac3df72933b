"""Making a scope's files match its config, and settling the user's edits."""

import os
from collections.abc import Collection
from contextlib import ExitStack

from methodpack.errors import Refusal
from methodpack.formats import conflicts
from methodpack.intent.choices import choices_file, read_choices
from methodpack.intent.lockfile import lock_file, read_pins
from methodpack.operations.choose import leave_code_out
from methodpack.operations.dependencies import Unmet, pull_in, tidy
from methodpack.operations.local_switches import has_switches
from methodpack.operations.merging.checkout import Checkout, Settlement, Take
from methodpack.operations.queries import installed
from methodpack.reconcile import resolving
from methodpack.reconcile.engine import adopt, reconcile
from methodpack.runtime.places import git_root, inside
from methodpack.storage import Plan, Policy, Side, receipt
from methodpack.storage.receipt import SIBLING
from methodpack.wanted import Install, git_exclude


def scopes_to_sync(plan: Plan) -> list[str]:
    """Return the project and local scopes that have, or had, packs, or else the user scope."""
    disk = plan.draft
    in_use = [each for each in SIBLING if read_choices(disk, each) or receipt.read(disk, each).packs]
    scopes = in_use or ["user"]
    return [*scopes, "local"] if "local" not in scopes and has_switches(plan) else scopes


def sync_all(plan: Plan, scope: str | None, take: Take | None = None) -> tuple[list[Install], Settlement]:
    """Sync one scope, or those that are meant here, after settling what a git merge has left in them."""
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


def _after_merge(plan: Plan, stack: ExitStack, scope: str, take: Take | None) -> Settlement:
    disk = plan.draft
    own = [each(plan.places, scope) for each in (choices_file, lock_file)]
    for path in own:
        disk.confine(scope, path)
    if not any(map(disk.exists, own)):
        return Settlement()
    paths = set(map(disk.real, own))
    folder = os.path.dirname(disk.real(own[0]))
    checkout = Checkout(disk, plan.places.project if scope == "project" else git_root(folder) or folder)
    if scope == "project":
        paths |= {path for path in checkout.suspects() if disk.real(path) == path}
    elif not any(conflicts.hunks(disk.read(path) or b"") for path in paths):
        return Settlement()
    if not (found := {path: each for path in sorted(paths) if (each := checkout.conflict(path))}):
        return Settlement()
    from methodpack.operations.merging.settle import settling  # Slow to load, and merges are rare.

    return stack.enter_context(settling(plan, scope, checkout, found, take))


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


def reconcile_for_edits(plan: Plan, scope: str) -> list[Install]:
    """Reconcile without restoring anything, so that the plan's deviations are what the user has changed."""
    adopt(plan, scope)
    return reconcile(plan, scope, Policy(restate=read_choices(plan.draft, scope)))


def resolve(plan: Plan, path: str, side: Side) -> None:
    """Settle the conflicts at or below `path`; where there is none, the edits."""
    trial, real = plan.aside(), plan.draft.real
    scopes = list(installed(plan))
    for scope in scopes:
        reconcile_for_edits(trial, scope)
    here = [each for each in trial.deviations if inside(real(each.path), real(path))]
    if link := next((each.path for each in here if each.kind == "linked"), None):
        raise Refusal("is a link of yours", "Remove the link and run `methodpack doctor --fix`.", path=link)
    here = [each for each in here if each.kind == "conflict"] or here
    if not here:
        raise Refusal("has no edit to settle", "`methodpack diff` lists the files that do.", path=path)
    for scope in scopes:
        policy = Policy(
            restate={each.pack for each in here},
            resolve={(real(each.path), each.pack): side for each in here},
        )
        if {real(each.path) for each in here} & receipt.read(trial.draft, scope).paths(real):
            adopt(plan, scope)
            reconcile(plan, scope, policy)
