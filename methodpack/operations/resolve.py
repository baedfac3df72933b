"""Finding the user's edits, and settling them."""

from methodpack.errors import Refusal
from methodpack.intent.choices import read_choices
from methodpack.operations.queries import installed
from methodpack.reconcile.engine import adopt, reconcile
from methodpack.runtime.places import inside
from methodpack.storage import Plan, Policy, Side, receipt
from methodpack.wanted import Install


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
