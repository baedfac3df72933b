"""What becomes of a pack's hooks and servers on a host."""

from collections.abc import Iterable, Iterator

from methodpack.hosts.host import Host
from methodpack.packs.model import PluginHook, Server
from methodpack.runtime.event_names import NAMES
from methodpack.runtime.pack_code import PLUGIN_DEADLINE
from methodpack.wanted import Install, servers
from methodpack.wanted.model import Fate

_OURS = {theirs: ours for ours, theirs in NAMES.items()}


def code_reach(install: Install, host: Host) -> Iterator[Fate]:
    pack = install.member.pack
    fates = {
        "hooks": [
            *_own_hooks(install, host),
            *(_plugin_hook(install, host, each) for each in pack.plugin_code.hooks),
        ],
        "servers": [_server(install, host, each) for each in pack.all_servers],
        "language servers": [_language_server(install, host) for _ in pack.plugin_code.language_servers],
    }
    for kind, each in fates.items():
        if each and install.member.choice.no_hooks and any(one.state != "not possible" for one in each):
            yield Fate(kind, "left out", "you have not allowed the pack's code")
        elif each:
            yield _together(kind, each)


def _together(kind: str, fates: list[Fate]) -> Fate:
    """Return the fate of all of a kind. The reasons of those that fall short come first."""
    states = {each.state for each in fates}
    ordered = sorted(fates, key=lambda each: each.state in ("works", "converted"))
    why = _listed(reason for each in ordered for reason in each.why.split("; "))
    if len(states) == 1:
        return Fate(kind, fates[0].state, why)
    if states & {"partly", "not possible"}:
        return Fate(kind, "partly", why)
    return Fate(kind, "converted" if "converted" in states else "works", why)


def _listed(reasons: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, reasons)))


def _no_hooks(host: Host) -> str:
    if host.profile.hooks.events:
        return f"it runs no hooks from {host.scope} scope"
    return "methodpack knows no way to give it hooks"


def _own_hooks(install: Install, host: Host) -> Iterator[Fate]:
    for hook in install.member.pack.hooks:
        if not host.events:
            yield Fate("", "not possible", _no_hooks(host))
        elif hook.event in ("limit", "status", *host.events):
            yield Fate("", "works")
        else:
            yield Fate("", "partly", f"it has no {hook.event} event")


def _plugin_hook(install: Install, host: Host, hook: PluginHook) -> Fate:
    kind = hook.options["type"]
    if install.is_native(host):
        if hook.words or install.stored.mode == "auto":
            return Fate("", "works")
        return Fate("", "left out", f"hooks of type {kind} are installed in auto mode only")
    ours, dialect = _OURS.get(hook.event, hook.event), host.profile.plugin_hooks
    if not host.events:
        return Fate("", "not possible", _no_hooks(host))
    if not hook.words:
        return Fate("", "not possible", f"it runs no hooks of type {kind}")
    if ours not in host.all_events:
        return Fate("", "not possible", f"it has no {hook.event} event")
    if (wakes := hook.options.get("asyncRewake")) or hook.options.get("async"):
        return Fate("", "partly" if wakes else "converted", "what a background hook says is not passed on")
    limits = [*_limits(host, hook, ours), dialect.caveats.get(hook.event, "")]
    return Fate("", "converted", _listed(limits))


def _limits(host: Host, hook: PluginHook, event: str) -> Iterator[str]:
    """Yield the answers that a hook might give and the host cannot carry."""
    replies, theirs = host.profile.plugin_hooks.replies, host.all_events[event]
    heeded = {kind for kind, each in replies.items() if event in each.events}
    if event == "start" and not theirs.injects and "prompt" in host.events and host.events["prompt"].injects:
        yield "context from a SessionStart hook comes with the first prompt"
    elif event in ("start", "prompt", "before-tool", "after-tool", "SubagentStart") and not theirs.injects:
        yield f"context from a {hook.event} hook is not sent"
    if event == "before-tool" and "ask" not in heeded:
        yield "a hook that asks for approval denies the call"
    if event in ("prompt", "stop", "SubagentStop") and "block" not in heeded:
        yield f"a {hook.event} hook cannot block"
    if event == "after-tool" and "halt" not in heeded:
        yield "a PostToolUse hook cannot end the turn"
    if event == "PermissionRequest":
        yield "a PermissionRequest hook cannot decide"
    if not host.profile.hooks.notice:
        yield "a hook's messages for you are not shown"
    if hook.options.get("timeout", 0) > (seconds := theirs.timeout or PLUGIN_DEADLINE):
        yield f"a {hook.event} hook is stopped after {seconds} seconds"


def _server(install: Install, host: Host, server: Server) -> Fate:
    if install.is_native(host):
        return Fate("", "works")
    if not host.wiring_for("server"):
        return Fate("", "not possible", f"it takes no MCP servers at {host.scope} scope")
    if server.command:
        return Fate("", "works")
    remote = servers.remote(server, host)
    if remote.obstacle:
        return Fate("", "not possible", f"{server.name} is left out, since {remote.obstacle}")
    reasons = [
        *(f"it knows no defaults, so {server.name} needs {name} to be set" for name in remote.needed),
        *(f"it cannot read {name} for {server.name}, which gets the default" for name in remote.ignored),
        *(f"{server.name} goes without its '{key}'" for key in server.options if key == "oauth"),
    ]
    return Fate("", "partly" if remote.ignored else "converted" if reasons else "works", _listed(reasons))


def _language_server(install: Install, host: Host) -> Fate:
    if install.is_native(host):
        return Fate("", "works")
    return Fate("", "not possible", "only a host that loads plugins takes them")
