"""The wanted hooks, commands, shims and manifests, as each host's profile lists them."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from methodpack.formats import blocks, new_files
from methodpack.formats.address import Address
from methodpack.formats.parts import Part
from methodpack.hosts.host import Host
from methodpack.hosts.placement import Target
from methodpack.hosts.profile import Wiring
from methodpack.runtime.files import decode
from methodpack.runtime.gate import skill_body
from methodpack.runtime.placeholders import fill
from methodpack.storage import Disk
from methodpack.wanted import commands, dialects, hooks, launcher, rules, servers, spellings, subagents
from methodpack.wanted.adapting import Adapter
from methodpack.wanted.blocks import bootstrap_host, targets_of
from methodpack.wanted.install import Install
from methodpack.wanted.model import Claim, Thing, Values, WantedFile, WantedPart
from methodpack.wanted.templates import as_first_released

FACTS = "facts"  # Among the values of one repeat: what holds for it alone.
PACK_TEXTS = ("bootstrap", "description", "body")


def wire(
    disk: Disk, install: Install, host: Host, targets: Sequence[Target], only: str = ""
) -> Iterator[Thing]:
    """Yield what connects the install to the host, or `only` what is written for each thing of one kind."""
    facts = _facts(install, host, targets)
    shared = {
        "pack": install.name,
        "version": install.member.pin.version or "0.0.0",
        "host": host.name,
        "scope": install.scope,
        "home": host.home,
        "entry": install.entry.folder if install.entry else None,
        "bootstrap": install.bootstrap(disk, host) if install.scope == "user" else "",
        "events": install.events(host),
        "only_tools": hooks.only_tools(install, host),
        "options": host.profile.options,
        "data": spellings.data_folder(disk.places, install.scope),
        "cli": launcher.CLI,
    }
    chosen = {each.name for each in install.hosts}
    for wiring in host.profile.wiring:
        patterns = wiring.patterns(install.scope)
        if not patterns or wiring.yields_to in chosen or only not in ("", wiring.each):
            continue
        for own in _repeats(disk, install, host, wiring):
            holding = facts | own.get(FACTS, set())
            if holding.issuperset(wiring.when) and holding.isdisjoint(wiring.unless):
                values = shared | {name: value for name, value in own.items() if name != FACTS}
                paths = [host.path(fill(pattern, values | {"home": "{home}"})) for pattern in patterns]
                path = next((each for each in paths if disk.entry(each)), paths[-1])
                render = partial(thing_of, install, path, wiring)
                thing = spellings.as_found(disk, install, host, _defused(values, wiring, host), render)
                if wiring.former is not None and isinstance(thing, WantedPart):
                    thing = spellings.or_former(disk, install, thing, fill(wiring.former, values))
                if isinstance(thing, WantedPart) and ("server" in values or wiring.named_by):
                    thing = thing._replace(claim=_claim(wiring, values, tuple(set(paths) - {path})))
                yield from _parked(install, wiring, thing)


def _parked(install: Install, wiring: Wiring, thing: Thing) -> Iterator[Thing]:
    """Yield the thing as the mode has it. No host can hide a subagent or a rule, so its file is renamed."""
    is_off = {"subagent": install.stored.strict, "rule": install.stored.mode != "auto"}.get(wiring.each)
    if is_off is not None and isinstance(thing, WantedFile):
        paths = (thing.path, f"{thing.path}.off")
        yield thing._replace(path=paths[is_off], other_path=paths[not is_off])
    elif not is_off:
        yield thing


def _facts(install: Install, host: Host, targets: Sequence[Target]) -> set[str]:
    holds = {
        install.stored.mode: True,
        "strict": install.stored.strict,
        "skills": install.skills or commands.become_skills(install, host),
        "plugin": install.is_native(host),
        "of-plugin": install.pack.plugin,
        "entry": install.entry,
        "hooked": install.events(host),
        "halts": dialects.is_spoken(install.pack) and "before-tool" in install.events(host),
        "shared": all(bootstrap_host(install, target) != host for target in targets_of(install, targets)),
        "moved": host.home != host.places.expand(host.profile.home.default),
        "free-name": all(skill.folder != install.name for skill in install.skills),
    }
    return {fact for fact, true in holds.items() if true}


def _repeats(disk: Disk, install: Install, host: Host, wiring: Wiring) -> Iterator[Values]:
    if wiring.each == "pack":
        yield {}
    elif wiring.each == "skill":
        for skill in filter(install.is_hidden, install.skills) if "strict" in wiring.when else install.skills:
            folder = install.skill_folder(host, skill)
            disk.confine(install.scope, f"{folder}/SKILL.md")
            yield {
                FACTS: {"strict"} if install.is_hidden(skill) else set(),
                "skill": skill.folder,
                "description": skill.description,
                "folder": launcher.portable_path(disk.places, install.scope, folder),
                "body": skill_body(decode(disk.read(f"{folder}/SKILL.md") or b"", folder)),
            }
    elif wiring.each in ("command", "subagent", "rule"):
        yield from _components(install, host, wiring.each)
    elif wiring.each == "hook":
        yield from hooks.entries(install, host)
    else:
        yield from servers.entries(install, host, wiring.each)


def _components(install: Install, host: Host, kind: str) -> Iterator[Values]:
    adapter = Adapter(install, install.root(host), native=False)
    for each in install.of_kind(kind):
        if kind == "command":
            yield commands.values(install, adapter.component(each))
        elif kind == "subagent":
            facts = set() if subagents.has_shell(each) else {"no-shell"}
            ready = servers.with_hosts_names(install.member.pack, adapter.component(each))
            yield {FACTS: facts, **subagents.values(install.name, ready, host.profile.tools)}
        else:
            yield rules.values(install.name, adapter.component(each))


def _claim(wiring: Wiring, values: Values, other_files: tuple[str, ...]) -> Claim:
    if "server" in values:
        mark = values.get("address") or fill("serve {host} {scope} {pack}", values)
        return Claim("an MCP server", values["server"], mark, wiring.named_by, other_files)
    return Claim("a plugin", values["pack"], fill(wiring.tag, values), wiring.named_by, other_files)


def _defused(values: Values, wiring: Wiring, host: Host) -> Values:
    """Return the values with nothing in the pack's text that the host would act on, but for arguments."""
    texts = {name: values[name] for name in PACK_TEXTS if values.get(name)}
    for live, harmless in wiring.defuse.items():
        texts = {name: text.replace(live, harmless) for name, text in texts.items()}
    if wiring.each == "command":
        texts["body"] = commands.with_arguments(texts.get("body", ""), host.profile.commands)
    return values | texts


def _rendered(install: Install, wiring: Wiring, values: Values) -> str:
    """Render the templates. Those of code take `json.NAME`, so that a value cannot end its string."""
    context = values | {"json": {name: json.dumps(value) for name, value in values.items()}}
    names = map(as_first_released, wiring.templates) if install.pack.loader == 1 else wiring.templates
    return "\n".join(install.renderer.file(name, context) for name in names)


def thing_of(install: Install, path: str, wiring: Wiring, values: Values) -> Thing:
    pack = install.name
    value: Any = _rendered(install, wiring, values) if wiring.templates else fill(wiring.value, values)
    if wiring.format == "markdown":
        body = value.pop("body")
        return WantedFile(pack, path, new_files.markdown(value, body).encode())
    if wiring.format == "file":
        return WantedFile(pack, path, f"{new_files.text_of(path, value).rstrip()}\n".encode())
    keys = tuple(fill(wiring.keys, values))
    if wiring.format in ("block", "toml-block"):
        return WantedPart(
            Part(pack, path, wiring.format, Address(keys, pack), blocks.as_text(value).strip() + "\n")
        )
    address = Address(keys, fill(wiring.tag, values), fill(wiring.group, values), wiring.shorthand)
    return WantedPart(Part(pack, path, wiring.format, address, value), preamble=wiring.preamble)
