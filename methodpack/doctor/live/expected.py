"""What a host's request should hold, worked out from the user's real files."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from methodpack.doctor.live.texts import is_text
from methodpack.errors import Refusal
from methodpack.formats import blocks, frontmatter
from methodpack.hosts.host import Host, host_at
from methodpack.hosts.reading import View, files_read, hidden_by
from methodpack.operations.queries import blocks_read, resolved
from methodpack.packs.model import Skill
from methodpack.runtime import activation, gate
from methodpack.runtime.files import decode
from methodpack.storage import Disk
from methodpack.wanted import Install, switches
from methodpack.wanted.blocks import read_block
from methodpack.wanted.instruction_files import configured, view_of

Listing = Literal["listed", "hidden", "either"]


@dataclass(frozen=True)
class SkillDue:
    """An entry in a host's list of skills, or in that of its commands or subagents."""

    name: str
    description: str  # Empty on a host that sends only names.
    listing: Listing = "listed"


@dataclass(frozen=True)
class PackDue:
    name: str
    mode: str
    reason: str
    settings: dict[str, str]
    strict: bool
    bootstrap: str  # The entry skill's body, due or not.
    bootstrap_due: bool
    blocks: Sequence[str]  # Each is due whole.
    other_texts: Sequence[str]  # What else of the pack's may be sent.
    index_heading: str
    skills: Sequence[SkillDue]
    required: bool = False
    in_files: bool = False  # The host's files hold the bootstrap, so a hook can only set it aside.


@dataclass(frozen=True)
class OwnFile:
    """An instruction file of the user's, without our blocks."""

    path: str
    text: str
    hider: str = ""  # The file that the host reads in its place.
    excused: bool = False  # The user may well mean it to be left out.


def packs_due(disk: Disk, host: Host, installs: Sequence[Install]) -> Iterator[PackDue]:
    """Yield what is due of each pack. `installs` are this host's, in the order of their scopes."""
    for name in dict.fromkeys(install.name for install in installs if install.skills):
        yield _pack_due(disk, host, [each for each in installs if each.name == name and each.skills])


def _pack_due(disk: Disk, host: Host, installs: Sequence[Install]) -> PackDue:
    first = installs[0]
    places = [(each, one) for each in installs for one in each.hosts if one.name == host.name]
    decision, settings = resolved(disk.places, first)
    active, strict = decision.value == "auto", all(each.stored.strict for each in installs)
    bodies = {
        read_block(disk, path, first.name) or "": state
        for each, one in places
        for path, state in blocks_read(disk, one, each.name).items()
    }
    # From disk where they are there, so that the user's edits are looked for.
    due = [body for body, state in bodies.items() if state == ("full" if active else "slim")]
    reachable = any(each.has_gate(one) or one.takes_block for each, one in places)
    if not due and first.has_rules and reachable and (active or not strict):
        due = [gate.text_for(first.texts.rules if active else first.texts.slim, settings)]
    # Where profile and mode are tied, the stored mode may have chosen the one without a bootstrap.
    carries = any(
        each.has_bootstrap(one)
        or (each.scope == "user" and one.profile.mode)
        or (each.has_news(one) and each.stored.mode != "auto")
        for each, one in places
    )
    installed = first.bootstrap(disk, places[0][1]).partition("\n\n")[2]
    shipped = first.entry.files["SKILL.md"].data if first.entry else b""  # For when the copy is gone.
    switched = switched_listings(disk, *places[0])
    return PackDue(
        name=first.name,
        mode=decision.value,
        reason=decision.reason,
        settings=settings,
        strict=strict,
        bootstrap=installed or gate.skill_body(decode(shipped)),
        bootstrap_due=active and carries,
        blocks=due,
        other_texts=[first.texts.block(state, settings) for state in ("full", "slim")],
        index_heading=first.texts.index.partition("\n")[0],
        skills=[
            replace(due, listing=switched.get(skill.key, due.listing))
            for skill in first.skills
            for due in [_skill_due(disk, places[0][1], installs, skill)]
        ],
        required=activation.is_required(disk.places, activation.read_tables(disk.places, first.name)),
        in_files=any(each.has_bootstrap(one) and not one.has_gate for each, one in places),
    )


def switched_listings(disk: Disk, install: Install, host: Host) -> dict[str, Listing]:
    """Return what is due of the parts that this project switches off or on, by their keys."""
    return {
        part.key: "either" if not each.works(disk) else "listed" if each.on else "hidden"
        for each in switches.in_this_project(disk, install, host)
        for part in each.parts
    }


def _skill_due(disk: Disk, host: Host, installs: Sequence[Install], skill: Skill) -> SkillDue:
    description = skill.description
    with suppress(Refusal):  # A copy that cannot be read is left to show in the request.
        data = disk.read(f"{installs[0].skill_folder(host, skill)}/SKILL.md") or b""
        description = str(frontmatter.parse(decode(data))[0].get("description") or description)
    strict = {each.stored.strict for each in installs}
    listing: Listing = "listed"
    if all(each.is_hidden(skill) for each in installs) and host.profile.strict:
        listing = "hidden"
    elif True in strict or skill.explicit_only:  # An older pin leaves that switch to the host.
        listing = "either"
    return SkillDue(
        switches.name_on(installs[0], host, skill),
        description * host.profile.lists_descriptions,
        listing,
    )


def own_files(disk: Disk, host: Host) -> list[OwnFile]:
    places, view = disk.places, view_of(disk)
    theirs = View(view.real, lambda path: blocks.without_blocks(view.text(path) or ""))
    project = host_at(configured(disk, host.profile), places, "project")
    found: dict[str, OwnFile] = {}
    for each in (host_at(host.profile, places, "user"), project):
        for path in sorted(files_read(each, view)):
            # An import is the host's to follow or not, as is a file above the project.
            named = path in {view.real(each.path(file.path)) for file in each.layout.instructions}
            found.setdefault(path, OwnFile(path, "", excused=not named))
        for file in each.layout.instructions:
            if hider := hidden_by(each, file, view):
                path = view.real(each.path(file.path))
                found.setdefault(path, OwnFile(path, "", hider, excused=theirs.filled(hider)))
    # Hosts read some names in the working folder and others only at the root.
    for path in sorted(files_read(replace(project, places=places._replace(project=places.cwd)), view)):
        if os.path.dirname(path) == places.cwd:
            found.setdefault(path, OwnFile(path, "", excused=True))
    if odd := [path for path in found if os.path.isfile(path) and not is_text(path)]:
        raise Refusal(
            f"an instruction file is a link to {odd[0]}, and only Markdown is copied to a stand-in",
            "If that file is what you meant, give it a name that ends in .md.",
        )
    return [
        replace(file, text=gate.skill_body(theirs.text(path) or ""))
        for path, file in found.items()
        if theirs.filled(path)
    ]
