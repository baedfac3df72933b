"""Judging a request by its text alone."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from methodpack.doctor.live.evidence import Arrival, Sent, lines_of, plain
from methodpack.doctor.live.expected import OwnFile, PackDue
from methodpack.formats.wording import some
from methodpack.hosts.probe import PartTopic, Topic
from methodpack.runtime import gate

Severity = Literal["ok", "warning", "error"]
Fault = tuple[Severity, str, str]  # With a word for the table, and a phrase for the detail.
TWICE: Fault = ("error", "twice", "listed more than once")
MISSING: Fault = ("error", "missing", "not listed")


class Verdict(NamedTuple):
    topic: Topic | PartTopic
    severity: Severity
    word: str  # For a table.
    detail: str
    pack: str = ""
    fix: str = ""  # Where the request and the files already show the cause.


def bootstrap(sent: Sent, due: PackDue, before: Sent | None = None) -> Verdict:
    """Judge the bootstrap. `before` is the request ahead of the one in which a deferred one is due."""

    def verdict(severity: Severity, word: str, detail: str) -> Verdict:
        return Verdict("bootstrap", severity, word, f"the bootstrap of {due.name} {detail}", due.name)

    others = [*due.other_texts, *(skill.description for skill in due.skills)]
    shared = {line for text in others for line in lines_of(text)}
    found = sent.arrival(due.bootstrap, shared)
    if not (due.bootstrap_due and found.size):
        if (
            due.in_files
            and found.times == 1
            and gate.stand_down(due.name, due.settings, due.required) in sent.text
        ):
            return verdict("ok", "stood down", "is in the host's files, and a hook sets it aside")
        if found.times or found.cut:
            why = (
                f"the mode is {due.reason}" if due.mode == "explicit" else "this profile and scope give none"
            )
            return verdict("error", "sent", f"is sent, though {why}")
        why = "in explicit mode" if due.mode == "explicit" else "for this pack, profile and scope"
        return verdict("ok", "none", f"is not sent, as is right {why}")
    if found.cut:
        return verdict("error", "cut", f"is {_cut(found)}")
    if not found.times:
        return verdict("error", "missing", f"is not sent, though the mode is {due.reason}")
    if found.times > 1:
        return verdict("error", f"{found.times} times", f"is sent {found.times} times")
    if before is None:
        return verdict("ok", "once", "is sent once")
    if before.arrival(due.bootstrap, shared).times:
        return verdict("error", "early", "is in the first request, though the profile defers it")
    return verdict("ok", "deferred", "is sent once, after the model's first step")


def block(sent: Sent, due: PackDue) -> Verdict:
    state = "full" if due.mode == "auto" else "slim"

    def verdict(severity: Severity, word: str, detail: str, state: str = state) -> Verdict:
        return Verdict("block", severity, word, f"the {state} block of {due.name} {detail}", due.name)

    def says(mode: str) -> bool:
        return bool(re.search(rf"(?<![\w-]){re.escape(due.name)} mode: {mode}\b", sent.text))

    if due.mode == "explicit" and says("auto"):
        if gate.stand_down(due.name, due.settings, due.required) in sent.text:
            return verdict("ok", "stood down", "is sent with the line that stands it down", "full")
        return verdict("error", "full", f"is sent, though the mode is {due.reason}", "full")
    if not due.blocks:
        if due.strict and says("explicit"):
            return verdict("error", "slim", "is sent, though strict mode has none")
        return Verdict("block", "ok", "none", f"no block of {due.name} is due", due.name)
    # The fixed line is judged apart, since the gate may have sent one just like it.
    line = gate.fixed_line(due.name, due.mode, due.settings)
    arrivals = [sent.arrival(text, {line}) for text in due.blocks]
    if cut := next((each for each in arrivals if each.cut), None):
        return verdict("error", "cut", f"is {_cut(cut)}")
    if not all(each.times for each in arrivals):
        return verdict("error", "missing", f"is not sent, though the mode is {due.reason}")
    if line not in sent.text:
        return verdict("error", "stale", f"comes without the line `{line}`")
    if (times := max(len(arrivals), *(each.times for each in arrivals))) > 1:
        return verdict("warning", f"{times} times", f"is sent {times} times")
    return verdict("ok", state, "is sent whole")


def skills(sent: Sent, due: PackDue, listing: str, own: Sequence[OwnFile] = ()) -> Verdict:
    catalog = _catalog(sent, due, own)
    flowing = plain(catalog)
    faults: dict[Fault, list[str]] = {}
    listed = 0
    for skill in due.skills:
        times = times_listed(skill.name, listing, catalog)
        description = plain(skill.description)
        fault: Fault | None = None
        # The description counts too, so that a new list format cannot pass for a hidden skill.
        if skill.listing == "hidden" and (times or (description and description in flowing)):
            why = "strict mode should hide them" if due.strict else "only the user may call them"
            fault = ("error", "shown", f"listed, though {why}")
        elif times > 1:
            fault = TWICE
        elif skill.listing == "listed" and not times:
            fault = MISSING
        elif times and description[:40] not in flowing:
            fault = ("error", "bare", "listed without their own description")
        elif times and description not in flowing:
            fault = ("warning", "cut", "listed with the description cut short")
        listed += times
        if fault:
            faults.setdefault(fault, []).append(skill.name)
    if faults:
        return of_faults("skills", due.name, faults)
    if due.strict and not listed:
        return Verdict("skills", "ok", "hidden", f"the skills of {due.name} are hidden", due.name)
    detail = f"{listed} of the {len(due.skills)} skills of {due.name} are listed, each once"
    return Verdict("skills", "ok", f"{listed} once", detail, due.name)


def times_listed(name: str, listing: str, text: str) -> int:
    """Count a name's entries in a text. `listing` is the profile's pattern for one."""
    return len(re.findall(listing.replace("{name}", re.escape(name)), text, re.MULTILINE))


def of_faults(topic: Topic | PartTopic, pack: str, faults: Mapping[Fault, Sequence[str]]) -> Verdict:
    """Return the verdict on a list, from the names that have each fault."""
    severity, word, _ = worst = min(faults)  # "error" sorts before "warning".
    details = [f"{topic} {what}: {some(names)}" for (_, _, what), names in sorted(faults.items())]
    return Verdict(topic, severity, f"{len(faults[worst])} {word}", "; ".join(details), pack)


def _catalog(sent: Sent, due: PackDue, own: Sequence[OwnFile]) -> str:
    """Return the request without our index and the instructions, which can look like a host's list."""
    lines = list(sent.lines)
    while due.index_heading in lines:
        start = lines.index(due.index_heading)
        index = takewhile(lambda line: line.startswith("- `"), lines[start + 1 :])
        del lines[start : start + 1 + len(list(index))]
    known = {line for text in (due.bootstrap, *(file.text for file in own)) for line in lines_of(text)}
    known -= {plain(skill.description) for skill in due.skills}
    return "\n".join(line for line in lines if line not in known)


def instructions(sent: Sent, files: Sequence[OwnFile]) -> Iterator[Verdict]:
    whole = 0
    for file in files:
        found = sent.arrival(file.text)
        severity: Severity = "warning" if file.excused else "error"
        if found.times or not found.size:
            whole += 1
        elif file.hider:
            detail = f"your {file.path} is not sent, because {file.hider} is read in its place"
            fix = f"Merge the two files, or remove {file.hider}."
            yield Verdict("instructions", severity, "hidden", detail, fix=fix)
        elif found.cut:
            yield Verdict("instructions", "error", "cut", f"your {file.path} is {_cut(found)}")
        else:
            yield Verdict("instructions", severity, "missing", f"your {file.path} is not sent")
    if whole == len(files):
        detail = f"your instruction files are sent whole: {some([file.path for file in files])}"
        yield Verdict(
            "instructions",
            "ok",
            "whole" if files else "-",
            detail if files else "you have none for this host",
        )


def cost(sent: Sent, due: PackDue) -> int:
    """Return the characters on the request's lines that are there for the pack."""
    texts = [due.bootstrap, *due.blocks, *due.other_texts, gate.stand_down(due.name, due.settings)]
    return sent.characters([*texts, *(skill.description for skill in due.skills)], _naming(due))


def _naming(due: PackDue) -> re.Pattern[str]:
    """Return a pattern for a skill's name as hosts list it: opening a line, in a tag, or in a path."""
    names = "|".join(re.escape(skill.name) for skill in due.skills)
    return re.compile(rf"(?:^|^- `?|[>/])(?:{names})(?:$|[:`<]|/SKILL)")


def _cut(found: Arrival) -> str:
    return f"cut: {found.found:,} of its {found.size:,} characters arrive"
