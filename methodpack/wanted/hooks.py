"""How hosts start a pack's hooks: an entry for each event, or the hooks.json of a plugin."""

from collections.abc import Iterator
from typing import Any

from methodpack.hosts.host import Host
from methodpack.packs.model import PluginHook
from methodpack.runtime.event_names import HOST_EVENT
from methodpack.wanted import launcher, shells, status_line
from methodpack.wanted.hook_code import key_of_hook
from methodpack.wanted.install import Install

# One figure for all hooks, since Codex revokes its approval when an entry changes. Each has its own deadline.
HOOK_TIMEOUT = 60


def entries(install: Install, host: Host) -> Iterator[dict[str, Any]]:
    """Yield what a profile's wiring can say of each event that we listen to."""
    tools = only_tools(install, host)
    for event in (each for each in install.events(host) if each != status_line.EVENT):
        theirs = host.all_events[HOST_EVENT.get(event, event)]
        tag = f"{event} {host.name} {install.scope} {install.name}"
        seconds = theirs.timeout or HOOK_TIMEOUT
        yield {
            "event": theirs.name,
            "matcher": theirs.matcher,
            "tag": tag,
            **shells.commands(install, host, tag, tools if event == "before-tool" else ()),
            "timeout": seconds,
            "timeout_ms": seconds * 1000,
        }


def only_tools(install: Install, host: Host) -> list[str]:
    """Return the host's names for the tools that the before-tool hooks are for, or none for every tool.

    Only our own hooks are narrowed so, since the entries of other packs' pins must not change.
    """
    pack, dialect = install.pack, host.profile.plugin_hooks
    hooks = [each for each in pack.hooks if each.event == "before-tool"]
    if pack.plugin_code or not all(each.python.startswith("methodpack.team.") for each in hooks):
        return []
    wanted = [name for each in hooks for name in each.matcher.split("|")]
    own = (each for name in wanted for each in host.profile.tools.names.get(name, ()))
    further = (each.partition(":")[0] for each, name in dialect.tools.items() if name in wanted)
    return list(dict.fromkeys([*own, *further, *dialect.patches, *wanted])) if wanted else []


def hooks_file(install: Install, host: Host) -> dict[str, Any]:
    """Return the plugin's hooks.json. A hook that is no command cannot pass through the launcher."""
    has_others = install.stored.mode == "auto" and install.may_connect
    events: dict[str, dict[str, list[object]]] = {}
    for hook in (each for each in install.pack.plugin_code.hooks if each.words or has_others):
        options = wrapped(install, host, hook) if hook.words else hook.options
        events.setdefault(hook.event, {}).setdefault(hook.matcher, []).append(options)
    return {
        event: [
            {**({"matcher": matcher} if matcher else {}), "hooks": each} for matcher, each in groups.items()
        ]
        for event, groups in events.items()
    }


def tag_of(install: Install, host: Host, hook: PluginHook) -> str:
    return f"run {host.name} {install.scope} {install.name} {hook.event} {key_of_hook(hook)}"


def wrapped(install: Install, host: Host, hook: PluginHook) -> dict[str, Any]:
    # The launcher's line is for sh, and the launcher starts the hook in the way that these ask for.
    kept = {
        key: value
        for key, value in hook.options.items()
        if key != "args" and (key, value) != ("shell", "powershell")
    }
    return kept | {"command": launcher.command(host.places, install.scope, tag_of(install, host, hook))}
