"""Putting one host to the test: what is read beforehand, and what is made of its run."""

import os
import shlex
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from methodpack.doctor.check import Check
from methodpack.doctor.live import causes, expected, judge, listed, stand_in
from methodpack.doctor.live.evidence import Sent, plain
from methodpack.doctor.live.expected import OwnFile, PackDue
from methodpack.doctor.live.judge import Verdict
from methodpack.doctor.live.listed import ListDue
from methodpack.doctor.live.ours import Ours
from methodpack.doctor.live.proof import Proof, unproven
from methodpack.doctor.live.replies import Reply, ToolCall
from methodpack.doctor.live.run import Limits, Run, run
from methodpack.doctor.live.stand_in import StandIn
from methodpack.errors import Refusal
from methodpack.hosts.host import Host
from methodpack.hosts.probe import Probe
from methodpack.storage import Disk
from methodpack.wanted import Install
from methodpack.wanted.approval import unapproved


@dataclass(frozen=True)
class Trial:
    host: Host
    probe: Probe
    named: bool
    in_project: bool  # A pack is installed for it at project or local scope.
    stand_in: StandIn
    control: StandIn  # An empty one, to tell a host that cannot run from files that stop it.
    packs: Sequence[PackDue]
    lists: Sequence[ListDue]
    own: Sequence[OwnFile]


def prepare(disk: Disk, host: Host, installs: Sequence[Install], own: Ours, root: str, named: bool) -> Trial:
    """Build the stand-ins and work out what is due. Refuse a host that cannot be probed safely."""
    probe = host.profile.probe
    if probe is None:
        raise Refusal(
            "there is no known way to point it at a fake model",
            "Start it and ask the model which skills it has.",
        )
    if os.name != "posix":
        raise Refusal("a stand-in home cannot be built on Windows", "Run methodpack and the host in WSL.")
    if not shutil.which(probe.command[0], path=disk.places.env.get("PATH", "")):
        raise Refusal(f"`{probe.command[0]}` is not on PATH", "Install it, or add its folder to PATH.")
    if managed := next(filter(os.path.exists, probe.managed), None):
        raise Refusal(
            f"{managed} could send the probe to a real service or start other programs",
            "Start the host yourself and ask the model which skills it has.",
        )
    mine = [each for each in installs if any(one.name == host.name for one in each.hosts)]
    packs, lists = list(expected.packs_due(disk, host, mine)), list(listed.lists_due(disk, host, probe, mine))
    if not (packs or any(each.entries for each in lists)):
        raise Refusal(
            "its packs have no skills, subagents or commands that it would list in a request",
            "The plain doctor checks their files and hooks.",
        )
    if not any(unapproved(disk, each, one) for each in mine for one in each.hosts if one.name == host.name):
        probe = replace(probe, command=(*probe.command, *probe.approved))
    furnished, control = (stand_in.empty(f"{root}/{name}", host, probe, installs) for name in ("a", "b"))
    stand_in.furnish(furnished, host, probe, installs, own)
    for path in furnished.edited:
        if path in own.paths[host.name]:
            raise Refusal(
                f"what we wrote in {path} has been edited, and a probe runs nothing but our own gate",
                f"See `methodpack diff`; `methodpack resolve {shlex.quote(path)} --take-new` puts ours back.",
            )
    in_project = any(each.scope != "user" for each in mine)
    theirs = expected.own_files(disk, host)
    return Trial(host, probe, named, in_project, furnished, control, packs, lists, theirs)


def conduct(trial: Trial, findings: Sequence[Check], limits: Limits) -> Proof:
    """Run the host and judge its request. `findings` are the plain doctor's."""
    probe, remarks, unseen = trial.probe, [], trial.probe.unseen
    script = [Reply(ToolCall(probe.harmless_tool))] if trial.host.profile.options.get("deferred") else []
    done = run(trial.stand_in, probe, {}, script, limits)
    if probe.trust and _gave_up(done):
        done = run(trial.stand_in, probe, probe.trust, script, limits)
        unseen += ("this folder while it is untrusted (the probe had to trust it)",)
        if done.turns and trial.in_project:
            detail = "it does not trust this folder, so what follows holds only once it does"
            remarks.append(Check("live", "warning", detail, "Start it here once and trust the folder."))
    if not done.turns:
        return _without_request(trial, done, findings, limits)

    if any(each.name == "native" for each in findings):
        detail = "the probe ran without the host's own copy of the pack, so a real conversation differs"
        remarks.append(Check("live", "error", detail, "Remove that copy, and run the doctor again."))
    *earlier, sent = map(Sent, done.turns)
    subagents, skills = listed.apart(sent, probe)
    verdicts = []
    for due in trial.packs:
        verdicts += [
            judge.bootstrap(sent, due, earlier[0] if earlier else None),
            judge.block(sent, due),
            judge.skills(skills, due, probe.listing, trial.own),
        ]
    cost = {due.name: judge.cost(sent, due) for due in trial.packs}
    known = list(_known_texts(trial))
    for each in trial.lists:
        text, listing = (
            (subagents, probe.subagent_listing) if each.topic == "subagents" else (skills, probe.listing)
        )
        verdicts.append(listed.verdict(text, each, listing, known))
        if each.entries:
            cost[each.pack] = cost.get(each.pack, 0) + listed.cost(sent, each)
    verdicts += judge.instructions(sent, trial.own)
    return Proof(
        trial.host.name, [_explained(trial, each, findings) for each in verdicts], remarks, cost, unseen
    )


def _known_texts(trial: Trial) -> Iterator[str]:
    """Yield each text that may rightly be in the request."""
    yield from (entry.description for each in trial.lists for entry in each.entries)
    yield from (file.text for file in trial.own)
    for due in trial.packs:
        yield from (due.bootstrap, *due.blocks, *(skill.description for skill in due.skills))


def _gave_up(done: Run) -> bool:
    return not done.turns and done.outcome.exit_code is not None


def _without_request(trial: Trial, done: Run, findings: Sequence[Check], limits: Limits) -> Proof:
    name, program = trial.host.name, trial.probe.command[0]
    if not _gave_up(done):
        why = f"it sent no request within {limits.deadline:g} s"
        return unproven(name, why, "Try again with a longer --deadline.", trial.named)
    lines = (done.outcome.stderr or done.outcome.stdout).replace(trial.stand_in.mirror.root, "").splitlines()
    said = next((line for line in lines if "error" in line.lower()), lines[-1] if lines else "")
    ending = f"exit {done.outcome.exit_code}" + (f": {plain(said)[:200]}" if said.strip() else "")
    if not run(trial.control, trial.probe, trial.probe.trust, [], limits).turns:
        fix = f"Check that `{program}` runs; a version manager's shim may need the real home."
        return unproven(name, f"it does not start in an empty home either ({ending})", fix, trial.named)
    suspect = causes.of_not_starting(findings, trial.stand_in.suspects)
    detail = f"it does not start with your files ({ending}). Likely cause: {suspect.cause}"
    return Proof(name, remarks=[Check("live", "error", detail, suspect.fix)])


def _explained(trial: Trial, verdict: Verdict, findings: Sequence[Check]) -> Verdict:
    if verdict.severity == "ok" or verdict.fix:
        return verdict
    places = trial.host.places
    below = trial.in_project and places.cwd != places.project
    suspects = [*trial.stand_in.suspects, *([causes.subfolder(places.project)] if below else [])]
    is_switch = verdict.word == "shown" and any(each.trust for each in trial.host.profile.switches)
    suspect = causes.likely(verdict.topic, verdict.word, findings, suspects, trial.in_project or is_switch)
    return verdict._replace(detail=f"{verdict.detail}. Likely cause: {suspect.cause}", fix=suspect.fix)
