"""The check for hooks that a host skips until the user approves them."""

from collections.abc import Iterator

from methodpack.doctor.check import Check
from methodpack.hosts.host import Host
from methodpack.storage import Disk
from methodpack.wanted import Install
from methodpack.wanted.approval import RENEW, how_to_approve, stranded, unapproved
from methodpack.wanted.wiring import wire


def approved(disk: Disk, install: Install, host: Host) -> Iterator[Check]:
    """Report the pack's own hooks that await the user's approval in the host.

    The hooks that only follow the mode are left to the check of the mode, since the files do without.
    """
    if host.profile.hooks.approval is None or not (needed := install.own_events(host)):
        return
    if cause := stranded(disk, host, wire(disk, install, host, [], only="hook")):
        yield Check("approval", "error", cause.removesuffix("."), RENEW)
    elif waiting := [name for event, name in unapproved(disk, install, host).items() if event in needed]:
        detail = (
            f"hooks of {install.name} await your approval, and are skipped until then: {', '.join(waiting)}"
        )
        yield Check("approval", "warning", detail, how_to_approve(disk, install, host))
    else:
        yield Check("approval", "ok", f"no hook of {install.name} awaits approval")
