"""Installing a pack without its code."""

import dataclasses
from collections.abc import Mapping

from msgspec.structs import replace

from methodpack.intent.choices import write_choice
from methodpack.intent.members import Member
from methodpack.reconcile.consent import pending
from methodpack.storage import Plan, Receipt, receipt
from methodpack.wanted.install import work_out


def leave_code_out(plan: Plan, scope: str, found: Mapping[str, Member]) -> dict[str, Member]:
    """Record that a member does without its code, if that is not allowed and the user need not be asked."""
    chosen, last, options = dict(found), receipt.read(plan.draft, scope), plan.options
    for name, member in found.items():
        is_unasked = not (options.can_ask or options.allow_hooks) and _is_optional(member, last)
        if not (options.no_hooks or is_unasked):
            continue
        if pending(plan.draft, work_out(plan.draft, plan.catalog, scope, member, last), last):
            chosen[name] = dataclasses.replace(member, choice=replace(member.choice, no_hooks=True))
            write_choice(plan.draft, scope, name, chosen[name].choice)
    return chosen


def _is_optional(member: Member, last: Receipt) -> bool:
    """Tell whether the code comes with a plugin that is new here. Its other parts are of use without it."""
    record = last.packs.get(member.pack.name)
    has_manifest = any(path.rpartition("/")[2] == "pack.toml" for path in member.pack.sources)
    is_new = record is None or not (record.snapshot.plugin or record.code or record.skill_code)
    return bool(member.pack.plugin) and is_new and not (has_manifest and member.pack.hooks)
