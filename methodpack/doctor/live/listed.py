"""Which subagents and commands a request should list, and whether it does."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from methodpack.doctor.live.evidence import TELLING, Sent, plain
from methodpack.doctor.live.expected import Listing, SkillDue, switched_listings
from methodpack.doctor.live.judge import MISSING, TWICE, Fault, Verdict, of_faults, times_listed
from methodpack.hosts.host import Host
from methodpack.hosts.probe import PartTopic, Probe
from methodpack.packs.model import Component
from methodpack.storage import Disk
from methodpack.wanted import Install
from methodpack.wanted.switches import name_on


@dataclass(frozen=True)
class ListDue:
    """A pack's subagents or its commands, on one host."""

    pack: str
    topic: PartTopic
    entries: Sequence[SkillDue]
    unproven: str = ""  # Why no request can show them.


def lists_due(disk: Disk, host: Host, probe: Probe, installs: Sequence[Install]) -> Iterator[ListDue]:
    """Yield the subagents and the commands of each pack. `installs` are this host's."""
    for pack in dict.fromkeys(each.name for each in installs):
        places = [
            (install, each)
            for install in installs
            for each in install.hosts
            if (install.name, each.name) == (pack, host.name)
        ]
        if any(install.of_kind("subagent") for install, _ in places):
            yield _subagents(disk, pack, probe, places)
        if any(install.of_kind("command") for install, _ in places):
            yield _commands(disk, pack, probe, places)


def _subagents(disk: Disk, pack: str, probe: Probe, places: Sequence[tuple[Install, Host]]) -> ListDue:
    entries = [
        SkillDue(
            name_on(install, host, each),
            each.description,
            switched.get(each.key, "hidden" if install.stored.strict else "listed"),
        )
        for install, host in places
        if install.is_native(host) or host.wiring_for("subagent")
        for switched in [switched_listings(disk, install, host)]
        for each in install.of_kind("subagent")
    ]
    if not (entries and probe.subagent_listing):
        why = "its profile does not say how it lists them" if entries else "it takes none here"
        return ListDue(pack, "subagents", (), why)
    return ListDue(pack, "subagents", _one_each(entries))


def _commands(disk: Disk, pack: str, probe: Probe, places: Sequence[tuple[Install, Host]]) -> ListDue:
    if not probe.lists_commands:
        return ListDue(pack, "commands", (), "it does not list commands to the model")
    entries = [
        SkillDue(
            f"{pack}:{each.name}", each.description, switched.get(each.key, _listing(install, host, each))
        )
        for install, host in places
        for switched in [switched_listings(disk, install, host)]
        for each in install.of_kind("command")
    ]
    return ListDue(pack, "commands", _one_each(entries))


def _listing(install: Install, host: Host, command: Component) -> Listing:
    if install.is_hidden(command):
        return "hidden"
    # Claude Code lists a plugin's command only if it has a description of its own.
    return "either" if install.is_native(host) and not command.fields.get("description") else "listed"


def _one_each(entries: Sequence[SkillDue]) -> list[SkillDue]:
    """Join those of a pack's scopes. Where these disagree, it is for the host to choose."""
    found: dict[str, SkillDue] = {}
    for each in entries:
        if found.setdefault(each.name, each).listing != each.listing:
            found[each.name] = SkillDue(each.name, each.description, "either")
    return list(found.values())


def apart(sent: Sent, probe: Probe) -> tuple[Sent, Sent]:
    """Return the text to look for subagents in, and that for skills and commands, which may share a name."""
    if not probe.subagent_list:
        return sent, sent
    whole = re.compile(probe.subagent_list, re.MULTILINE)
    return Sent("\n".join(whole.findall(f"{sent.text}\n"))), Sent(whole.sub("", f"{sent.text}\n"))


def verdict(sent: Sent, due: ListDue, listing: str, descriptions: Collection[str]) -> Verdict:
    """Judge one list. `descriptions` has every text that the request may hold, the list's included."""
    what = f"{due.topic} of {due.pack}"
    if due.unproven:
        return Verdict(due.topic, "ok", "not shown", f"the {what} are not proven: {due.unproven}", due.pack)
    faults: dict[Fault, list[str]] = {}
    flowing, known, listed = plain(sent.text), "\n".join(map(plain, descriptions)), 0
    for entry in due.entries:
        times = times_listed(entry.name, listing, sent.text)
        description = plain(entry.description)
        fault: Fault | None = None
        if times and entry.listing == "hidden":
            fault = ("error", "shown", "listed, though they should be hidden")
        elif times > 1:
            fault = TWICE
        elif entry.listing == "listed" and not times:
            fault = MISSING
        # A host keeps one entry for each name, so a second copy shows only under another.
        elif len(description) >= TELLING and flowing.count(description) > known.count(description):
            fault = ("error", "twice", "listed under another name too")
        listed += times
        if fault:
            faults.setdefault(fault, []).append(entry.name)
    if faults:
        return of_faults(due.topic, due.pack, faults)
    if all(each.listing == "hidden" for each in due.entries):
        return Verdict(due.topic, "ok", "hidden", f"the {what} are hidden", due.pack)
    detail = f"{listed} of the {len(due.entries)} {what} are listed, each once"
    if listed < len(due.entries):
        detail += "; the host keeps the others for the user to call, so they are not proven"
    return Verdict(due.topic, "ok", f"{listed} once" if listed else "not shown", detail, due.pack)


def cost(sent: Sent, due: ListDue) -> int:
    """Return the characters on the request's lines that list them."""
    names = "|".join(re.escape(each.name) for each in due.entries)
    naming = re.compile(rf"^(?:- \W*)?(?:{names})(?![\w-]|:\S)")
    return sent.characters([each.description for each in due.entries], naming) if names else 0
