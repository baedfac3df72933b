"""The part of a card that lets the launcher speak to a hook in Claude Code's terms."""

from typing import Any

import msgspec

from methodpack.hosts.host import Host
from methodpack.packs.model import SKILLS_ONLY, Pack
from methodpack.wanted.install import Install
from methodpack.wanted.servers import name_on_hosts


def is_spoken(pack: Pack) -> bool:
    """Tell whether the pack's card has dialects, and so whether its shims must know their replies."""
    is_new = pack.loader > SKILLS_ONLY or any(each.matcher for each in pack.hooks)
    has_tool_hooks = any(each.event.endswith("-tool") for each in pack.hooks)
    return bool(pack.plugin_code.hooks) or (is_new and has_tool_hooks)


def for_host(install: Install, host: Host) -> dict[str, Any]:
    """Return the host's events and replies. Cards are committed, so that of an older pin gains no key."""
    pack, hooks = install.pack, host.profile.hooks
    if not is_spoken(pack):
        return {"hooks": hooks}
    dialect, names = host.profile.plugin_hooks, host.profile.tools.names
    tools = {each: theirs for theirs, own in reversed(names.items()) for each in own}
    return {
        "hooks": msgspec.to_builtins(hooks) | {"events": hooks.events | dialect.events},
        "dialect": {
            **{
                key: each
                for key, each in msgspec.to_builtins(dialect).items()
                if key not in ("events", "caveats")
            },
            "tools": tools | dialect.tools,
            "servers": {
                name_on_hosts(pack, each): f"plugin_{pack.name}_{each.word}" if pack.plugin else each.word
                for each in pack.all_servers
            },
        },
    }


def for_plugin(install: Install) -> dict[str, Any]:
    """Return where the plugin's allowed files are, and who has its bootstrap without a hook's help."""
    root = next((each.root for each in install.code if each.root), "")
    if not root:
        return {}
    is_auto, entry = install.stored.mode == "auto", install.pack.entry
    is_left_out = entry and not install.entry  # Then no hook may bring it back.
    served = (
        each
        for each in install.hosts
        if is_left_out
        or (install.has_bootstrap(each) if is_auto else each.has_gate or install.has_news(each))
    )
    plugin = {
        "root": root,
        "entry": f"{entry.path}/SKILL.md" if entry else "",
        "native": sorted({each.name for each in install.hosts if install.is_native(each)}),
        "bootstrapped": sorted({each.name for each in served}),
    }
    return {"plugin": plugin}
