"""What the judges of one reconcile share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from methodpack.intent.choices import read_choices
from methodpack.intent.lockfile import read_pins
from methodpack.runtime.places import inside
from methodpack.storage import Deviation, Draft, Policy, Receipt
from methodpack.wanted import Install


class Case(NamedTuple):
    draft: Draft
    scope: str
    policy: Policy
    last: Receipt
    leaves: Callable[[str, str], bool]  # Whether a pack's thing at a path must stay as it is.
    notes: list[str]  # These two fill up as things are judged.
    deviations: list[Deviation]


def open_case(draft: Draft, scope: str, installs: Sequence[Install], last: Receipt, policy: Policy) -> Case:
    if installs:
        draft.require_project(scope)
    names = {install.name for install in installs}
    held = {*read_choices(draft, scope), *(last.packs if policy.hosts else ())} - names
    # A pack that is pinned but has no receipt is on disk in a version that could not be had.
    lost = (names & read_pins(draft, scope).keys()) - last.packs.keys() - set(policy.adopt)
    policy = policy._replace(held=held, adopt={*policy.adopt, *lost}, unverified={*policy.unverified, *lost})
    beside_held = {part.path for part in last.parts if part.pack in held}
    hosts = [(each, host) for each in installs for host in each.hosts if host.name in policy.hosts]
    mended = {draft.real(path) for install, host in hosts for path in install.places_of(host)}

    def leaves(pack: str, path: str) -> bool:
        if policy.hosts and not any(inside(draft.real(path), each) for each in mended):
            return True
        return pack in held if pack else path in beside_held

    return Case(draft, scope, policy, last, leaves, [], [])
