"""Checks that a pack's block gets to the model."""

from collections.abc import Iterator

from methodpack.doctor.check import AUTOMATIC, Check
from methodpack.formats import blocks
from methodpack.hosts.host import Host
from methodpack.hosts.reading import View, hidden_by
from methodpack.reconcile.installs import Install
from methodpack.reconcile.instructions import block_state
from methodpack.reconcile.overview import blocks_read, resolved
from methodpack.reconcile.plan import Plan


def reaches(plan: Plan, install: Install, host: Host) -> Iterator[Check]:
    if not install.skills or install.stored.strict:
        return
    name, found = install.name, blocks_read(plan, host, install.name)
    if len(found) > 1:
        detail = f"the block of {name} is sent {len(found)} times: {', '.join(found)}"
        yield Check(
            "block", "warning", detail, "If other hosts need both files, make one a link to the other."
        )
    yield from (Check("block", "ok", f"{name} is {state} in {path}") for path, state in found.items())
    for file in () if found else host.layout.instructions:
        path = host.path(file.path)
        if block_state(plan, path, name) and (
            hider := hidden_by(host, file, View(plan.draft.real, plan.draft.text))
        ):
            fix = f"Remove {hider}, or run `methodpack doctor --fix` to move the block."
            yield Check("block", "error", f"the block of {name} in {path} is hidden by {hider}", fix)
            return
    if not found and not install.has_gate(host) and host.layout.instructions:
        yield Check("block", "warning", f"no file that it reads has the block of {name}", AUTOMATIC)


def within_limit(plan: Plan, install: Install, host: Host) -> Iterator[Check]:
    found = blocks_read(plan, host, install.name)
    for file in host.layout.instructions:
        if file.limit and plan.draft.real(path := host.path(file.path)) in found:
            text = plan.draft.text(path) or ""
            _, end = blocks.span(text, blocks.markers(install.name)) or (0, 0)
            if (size := len(text[:end].encode())) > file.limit:
                detail = (
                    f"the block of {install.name} ends at byte {size} of {path}, which is cut at {file.limit}"
                )
                yield Check(
                    "block-limit",
                    "error",
                    detail,
                    "Move the block to the top of the file, where it will stay.",
                )


def follows_mode(plan: Plan, install: Install, host: Host) -> Iterator[Check]:
    """A host without a gate goes by its files, whatever the environment or another scope says."""
    decision, _ = resolved(plan, install)
    if install.skills and not install.has_gate(host) and decision.value != install.stored.mode:
        detail = (
            f"{install.name} is {decision.reason}, but this host has no gate and stays {install.stored.mode}"
        )
        command = f"methodpack activation-mode {decision.value} --pack {install.name} --scope {install.scope}"
        yield Check("mode", "warning", detail, f"Run `{command}`.")
