"""A pack's servers as each host is told of them. A secret is named in the host's own way, never written."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from msgspec import Struct

from methodpack.formats.address import strings_in
from methodpack.formats.patterns import regex
from methodpack.hosts.host import Host
from methodpack.hosts.profile import Servers
from methodpack.packs.model import Component, Pack, Server
from methodpack.runtime import variables
from methodpack.runtime.placeholders import fill
from methodpack.runtime.variables import Variable
from methodpack.wanted import launcher
from methodpack.wanted.install import Install

_SERVERS_TOOL = regex(r"\bmcp__[\w-]+?__")
_TOOL_LISTS = ("tools", "disallowedTools")


class Remote(Struct, frozen=True):
    """A server at a URL, in one host's terms."""

    values: Mapping[str, Any] = {}
    obstacle: str = ""  # Why the host cannot be told of it.
    needed: Sequence[str] = ()  # The variables whose defaults the host cannot be told.
    ignored: Sequence[str] = ()  # The variables that it cannot read, so that their defaults are written.


def name_on_hosts(pack: Pack, server: Server) -> str:
    """Return the name for a host that knows no plugins. Many plugins share names such as `github`."""
    is_distinct = server in pack.servers or f"{server.word}-".startswith(f"{pack.name}-")
    return server.word if is_distinct else f"{pack.name}-{server.word}"


def with_hosts_names(pack: Pack, subagent: Component) -> Component:
    """Return the subagent with the tools of the plugin's servers named as on a host without plugins."""
    names = {
        f"mcp__{start}{each.word}__": f"mcp__{name_on_hosts(pack, each)}__"
        for each in pack.all_servers
        for start in ("", *(f"plugin_{name}_" for name in (pack.name, *pack.known_as)))
    }

    def renamed(tools: object) -> object:
        if isinstance(tools, list):
            return list(map(renamed, tools))
        return _SERVERS_TOOL.sub(lambda found: names.get(found[0], found[0]), str(tools)) if tools else tools

    lists = {key: renamed(each) for key, each in subagent.fields.items() if key in _TOOL_LISTS}
    return replace(subagent, fields={**subagent.fields, **lists})


def entries(install: Install, host: Host, kind: str) -> Iterator[dict[str, Any]]:
    """Yield what a profile's wiring can say of each `server` or each `remote-server`."""
    may_connect = install.may_connect and not install.stored.disabled
    for server in () if install.is_native(host) else install.pack.all_servers:
        name = name_on_hosts(install.pack, server)
        if kind == "server" and server.command:
            yield {"server": name, **_started(install, host, server, name)}
        elif kind != "server" and server.url and may_connect and (values := remote(server, host).values):
            yield {"server": name, "address": _address(values), **values}


def _started(install: Install, host: Host, server: Server, name: str) -> dict[str, Any]:
    """Return a local server's values. The launcher fills in its variables, so the host only passes them."""
    syntax, argv = host.profile.servers, _argv(install, host, "serve", server)
    names = list(dict.fromkeys(each.name for each in install.pack.variables_of(server)))
    env = fill(syntax.env, {"pack": install.name, "server": name})
    env |= {each: _spelt([Variable("", each, None)], syntax) for each in names if syntax.variable}
    return {
        "program": argv[0],
        "arguments": argv[1:],
        "argv": argv,
        "env": env or None,
        "variables": list(dict.fromkeys([*syntax.withheld, *names])),
    }


def _argv(install: Install, host: Host, verb: str, server: Server) -> list[str]:
    words = f"{verb} {host.name} {install.scope} {install.name} {server.word}"
    return launcher.argv(host.places, install.scope, words)


def _address(values: Mapping[str, Any]) -> str:
    """Return the URL as the entry has it. By that it is known for ours where there is no receipt."""
    return next(strings_in(values["url"]))


def remote(server: Server, host: Host) -> Remote:
    syntax = host.profile.servers
    if not host.wiring_for("remote-server"):
        return Remote(obstacle=f"it takes no remote servers at {host.scope} scope")
    if server.transport not in syntax.transports:
        return Remote(obstacle=f"it does not speak {server.transport.upper()}")
    url, headers = variables.pieces(server.url), dict[str, list[str | Variable]]()
    bearer, by_name = None, {}
    for header, value in server.headers.items():
        match header.lower(), variables.pieces(value):
            case "authorization", ["Bearer ", Variable() as token] if "bearer" in syntax.secret_keys:
                bearer = token
            case _, [Variable() as whole] if "header" in syntax.secret_keys:
                by_name[header] = whole
            case _, pieces:
                headers[header] = pieces
    unread = [] if syntax.variable and syntax.in_url else _variables([url])
    unread += [] if syntax.variable else _variables(list(headers.values()))
    if lost := [each.name for each in unread if each.default is None]:
        return Remote(obstacle=f"it cannot read {lost[0]} from the environment there")
    url, headers = _defaulted(url, unread), {key: _defaulted(each, unread) for key, each in headers.items()}
    if any(_is_live(each, syntax) for each in (url, *headers.values())):
        return Remote(obstacle="it would act on signs in the URL or a header")
    values = {
        "transport": syntax.transports[server.transport],
        "url": _spelt(url, syntax),
        "headers": {key: _spelt(each, syntax) for key, each in headers.items() if each} or None,
        "bearer": bearer and bearer.name,
        "header_variables": {key: each.name for key, each in by_name.items()} or None,
    }
    bare = [*filter(None, [bearer]), *by_name.values()]
    bare += [] if syntax.with_default else _variables([url, *headers.values()])
    needed = [
        each.name for each in bare if each.default or (each.default == "" and not syntax.unset_is_empty)
    ]
    return Remote(values, "", needed, [each.name for each in unread])


def _variables(texts: Sequence[Sequence[str | Variable]]) -> list[Variable]:
    return [each for pieces in texts for each in pieces if isinstance(each, Variable)]


def _defaulted(pieces: Sequence[str | Variable], unread: Sequence[Variable]) -> list[str | Variable]:
    filled = (each.default if isinstance(each, Variable) and each in unread else each for each in pieces)
    return [each for each in filled if each]


def _is_live(pieces: Sequence[str | Variable], syntax: Servers) -> bool:
    """Tell whether the pack's own text holds something that the host would expand or run."""
    plain = "".join(each if isinstance(each, str) else "_" for each in pieces)
    defaults = [each.default or "" for each in _variables([pieces])]
    return any(re.search(pattern, text) for pattern in syntax.live for text in (plain, *defaults))


def _spelt(pieces: Sequence[str | Variable], syntax: Servers) -> Any:
    is_code = bool(syntax.expression and _variables([pieces]))

    def text(plain: str) -> str:
        return json.dumps(plain) if is_code else plain

    def variable(each: Variable) -> str:
        form = syntax.with_default if each.default is not None and syntax.with_default else syntax.variable
        return str(fill(form, {"name": each.name, "default": text(each.default or "")}))

    words = [text(each) if isinstance(each, str) else variable(each) for each in pieces]
    return fill(syntax.expression, {"code": " + ".join(words)}) if is_code else "".join(words)


def servers_file(install: Install, host: Host) -> dict[str, Any]:
    """Return the servers of the plugin's own .mcp.json."""
    return {
        each.name: _native_remote(each) if each.url else _native(install, host, "serve", each)
        for each in install.pack.all_servers
        if each.command or install.may_connect
    }


def language_servers_file(install: Install, host: Host) -> dict[str, Any]:
    return {
        each.name: _native(install, host, "lsp", each) for each in install.pack.plugin_code.language_servers
    }


def _native(install: Install, host: Host, verb: str, server: Server) -> dict[str, Any]:
    program, *arguments = _argv(install, host, verb, server)
    options = {each.name: each.written for each in install.pack.variables_of(server) if each.is_option}
    return {**server.options, "command": program, "args": arguments, **({"env": options} if options else {})}


def _native_remote(server: Server) -> dict[str, Any]:
    headers = {"headers": server.headers} if server.headers else {}
    return {**server.options, "type": server.transport, "url": server.url, **headers}
