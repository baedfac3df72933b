"""What `sync` would change, and what it would leave to the user."""

import shlex
from collections.abc import Iterator, Sequence

from methodpack.doctor.check import AUTOMATIC, Check
from methodpack.formats.wording import some
from methodpack.intent.choices import sync_command
from methodpack.operations.sync import mend
from methodpack.reconcile.consent import is_declined, pending
from methodpack.runtime.places import inside
from methodpack.storage import Disk, Plan, receipt
from methodpack.storage.steps import Step
from methodpack.wanted import Install, in_git
from methodpack.wanted.hook_code import ONLY_BRAKE
from methodpack.wanted.launcher import stamp_file

SETTLE = "See `methodpack diff`, then `methodpack resolve PATH --keep-mine` or `--take-new`."


def in_step(plan: Plan, scope: str, pack: str | None) -> Iterator[Check]:
    installs = mend(plan, scope, pack)
    groups: dict[tuple[str, str], list[str]] = {}
    steps, unseen = plan.draft.steps(), [plan.places.state]
    data, changed = plan.places.data, {step.path: step for step in steps}
    launcher = changed.get(plan.draft.real(f"{data}/hook"))
    if plan.draft.real(stamp_file(data)) in changed and not (launcher and launcher.before is None):
        unseen += [f"{data}/lib", f"{data}/hook", f"{data}/interpreters"]
        unseen += (path for path in changed if path.endswith(f"/{ONLY_BRAKE}"))
        yield Check(
            "files", "warning", "hooks still run the copy of another version of methodpack", AUTOMATIC
        )
    for step in steps:
        if not step.is_folder and not any(inside(step.path, plan.draft.real(each)) for each in unseen):
            groups.setdefault((_host_of(plan, installs, step.path), _state(step)), []).append(step.path)
    if any(host for host, _ in groups):  # A card records how the hosts' files stand, so it only follows them.
        cards = {plan.draft.real(plan.places.card_file(scope, each.name)) for each in installs}
        rest = [path for path in groups.pop(("", "out of step"), ()) if path not in cards]
        groups |= {("", "out of step"): rest} if rest else {}
    for (host, state), paths in groups.items():
        yield Check("files", "error", f"{state}: {some(paths, 5)}", AUTOMATIC, host)
    for each in (each for each in plan.deviations if pack in (None, each.pack)):
        host = _host_of(plan, installs, plan.draft.real(each.path))
        if each.kind == "conflict":
            yield Check("files", "error", f"your edit conflicts with {each.pack}: {each.path}", SETTLE, host)
        elif each.kind == "edited":
            fix = f"None if you meant it. Else `methodpack resolve {shlex.quote(each.path)} --take-new`."
            formatter = " If Prettier did it, add the file to .prettierignore." * (scope == "project")
            yield Check("files", "warning", f"edited: {each.path}", fix + formatter, host)
        elif each.kind == "linked":
            fix = "None if you meant it. Else remove the link and run `methodpack doctor --fix`."
            yield Check(
                "files", "warning", f"your link is neither upgraded nor switched: {each.path}", fix, host
            )
    for rule, paths in in_git.ignored_by_rule(plan.draft, scope).items():
        detail = f"git ignores {paths[0]} ({rule}), so a clone lacks it until `methodpack sync` is run there"
        yield Check("files", "warning", detail, "None if you meant it. Else remove that rule, and commit.")
    if installs and not groups and not plan.deviations:
        yield Check(
            "files", "ok", f"all of {', '.join(each.name for each in installs)} at {scope} scope is in place"
        )


def code_allowed(disk: Disk, install: Install) -> Iterator[Check]:
    waiting, command = pending(disk, install, receipt.read(disk, install.scope)), sync_command(install.scope)
    if not all(is_declined(disk, code) for code in waiting):
        detail = f"the code of {install.name} does not run, since you have not allowed this version of it"
        fix = f"Read it with `{command} --dry-run`, then run `{command}` with --allow-hooks or --no-hooks."
        yield Check("consent", "error", detail, fix)
    elif waiting:
        fix = f"None if you meant it. Else `{command} --allow-hooks`."
        yield Check("consent", "warning", f"the code of {install.name} does not run, as you chose", fix)


def _state(step: Step) -> str:
    if step.before is None or step.after is None:
        return "missing" if step.after else "left over"
    return "has lost its permission to run" if step.before.data == step.after.data else "out of step"


def _host_of(plan: Plan, installs: Sequence[Install], path: str) -> str:
    for install in installs:
        for host in install.hosts:
            if any(inside(path, plan.draft.real(each)) for each in install.places_of(host)):
                return host.name
    return ""
