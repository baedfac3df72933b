"""A pack's own hooks and servers. They run only from our data folder, and get there only with consent."""

import shlex

import msgspec

from methodpack.errors import Refusal
from methodpack.packs.model import Content, Pack
from methodpack.packs.tree import content_hash
from methodpack.reconcile.installs import Install
from methodpack.reconcile.plan import Plan
from methodpack.runtime.pack_code import FORMAT, MANIFEST


class NeedsConsent(Refusal):
    pass


def ensure(plan: Plan, install: Install) -> str:
    """The name of the code's folder. It follows from the content, so changed code needs consent again."""
    member, pack = install.member, install.pack
    in_skills = {skill.name: skill.hooks for skill in install.skills if skill.hooks}
    if not (pack.hooks or pack.servers or in_skills):
        return ""
    manifest = msgspec.json.encode(
        {"format": FORMAT, "hooks": pack.hooks, "servers": pack.servers, "skills": in_skills}
    )
    files = {**pack.support, MANIFEST: Content(manifest)}
    name = f"{pack.name}-{content_hash(files)[-32:]}"
    folder = f"{plan.places.data}/code/{name}"
    if not (member.is_bundled or plan.options.allow_hooks or plan.draft.read(f"{folder}/{MANIFEST}")):
        lines = [f"  on {hook.event}: {hook.python or shlex.join(hook.command)}" for hook in pack.hooks]
        lines += [f"  MCP server {server.name}: {shlex.join(server.command)}" for server in pack.servers]
        lines += [f"  with the skill {skill}: {hooks}" for skill, hooks in in_skills.items()]
        raise NeedsConsent(
            "\n".join([f"{pack.name} has new or changed code that your hosts would run:", *lines]),
            "Read it, and run again with --allow-hooks if you trust it.",
        )
    for path, content in files.items():
        plan.draft.write(f"{folder}/{path}", *content)
    return name


def our_packages(pack: Pack) -> set[str]:
    """The packages beside the installer that its hooks call."""
    return {
        hook.python.split(".")[1].split(":")[0]
        for hook in pack.hooks
        if hook.python.startswith("methodpack.")
    }
