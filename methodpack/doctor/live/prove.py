"""Probing every host that has a pack, side by side."""

import os
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from threading import Event

from methodpack.doctor.check import Check
from methodpack.doctor.examine import READ_ONLY
from methodpack.doctor.live import ours, trial
from methodpack.doctor.live.proof import Proof, unproven
from methodpack.doctor.live.run import Limits
from methodpack.doctor.live.trial import Trial
from methodpack.errors import Refusal
from methodpack.hosts.catalog import find_profile
from methodpack.hosts.host import Host, host_at
from methodpack.operations.queries import current_installs
from methodpack.runtime.places import Places, ancestors, inside, slashed
from methodpack.storage import Plan, transaction

# Hosts look for these, as for their own files, in the folders above the one they start in.
_INHERITED = (".git", ".env", ".mcp.json")


def prove(
    places: Places,
    hosts: Sequence[str],
    findings: Sequence[Check],
    deadline: float,
    progress: Callable[[str], None],
) -> list[Proof]:
    """Probe the hosts that the user named, or else all. `findings` are the plain doctor's."""
    try:
        parent = transaction.run(places, "", _neutral_folder, READ_ONLY)[1]
    except Refusal as error:
        return [unproven("", str(error), error.hint, named=True)]
    with tempfile.TemporaryDirectory(prefix="methodpack-", dir=parent) as root:
        _, prepared = transaction.run(places, "", partial(_prepare, words=hosts, root=root), READ_ONLY)
        trials = [each for each in prepared if isinstance(each, Trial)]
        proofs = [each for each in prepared if isinstance(each, Proof)]
        proofs += _side_by_side(trials, findings, deadline, progress)
    return sorted(proofs, key=lambda proof: proof.host)


def _neutral_folder(plan: Plan) -> str:
    """Return a temporary folder with nothing above it that a host would take for the project's."""
    layouts = [profile.project for profile in plan.catalog.values()]
    paths = [path for each in layouts for path in (*each.skills, *(file.path for file in each.instructions))]
    probes = filter(None, (profile.probe for profile in plan.catalog.values()))
    paths += [path for probe in probes for each in probe.settings for path in each.paths]
    names = {
        *_INHERITED,
        *(path.partition("/")[0] for path in paths if path.startswith(".") or "/" not in path),
    }
    places = plan.places
    for candidate in filter(None, (places.env.get("TMPDIR"), "/tmp", "/var/tmp")):
        folder = slashed(os.path.realpath(candidate))
        theirs = any(
            inside(folder, os.path.realpath(each)) for each in (places.home, places.project) if each != "/"
        )
        inherits = any(os.path.exists(f"{above}/{name}") for above in ancestors(folder) for name in names)
        if os.access(folder, os.W_OK) and not theirs and not inherits:
            return folder
    raise Refusal(
        "every temporary folder lies in the home, in the project or below an agent's files",
        "Set TMPDIR to a folder that does not.",
    )


def _prepare(plan: Plan, words: Sequence[str], root: str) -> list[Trial | Proof]:
    named = {find_profile(plan.catalog, word).host for word in words}
    try:
        installs = current_installs(plan)
        own = ours.gather(plan.draft, plan.catalog, installs)
    except Refusal as error:
        return [unproven("", f"what is installed cannot be read: {error}", error.hint, named=True)]
    hosts: dict[str, Host] = {}
    for host in (host for install in installs for host in install.hosts):
        # With the home that the host would use from here, wherever the pack was put.
        hosts.setdefault(host.name, host_at(host.profile, plan.places, "user"))
    prepared: list[Trial | Proof] = []
    for name in sorted(named or hosts):
        try:
            if name not in hosts:
                raise Refusal("there is no pack to look for", f"Run `methodpack install --host {name}`.")
            folder = slashed(tempfile.mkdtemp(prefix="", dir=root))
            prepared.append(trial.prepare(plan.draft, hosts[name], installs, own, folder, bool(named)))
        except Refusal as error:
            prepared.append(unproven(name, str(error), error.hint, bool(named)))
        except OSError as error:
            prepared.append(unproven(name, str(error), "Mend that and run the doctor again.", bool(named)))
    return prepared


def _side_by_side(
    trials: Sequence[Trial], findings: Sequence[Check], deadline: float, progress: Callable[[str], None]
) -> list[Proof]:
    stop, proofs = Event(), []
    if trials:
        progress(f"Starting {len(trials)} of your hosts against a fake model...")
    pool = ThreadPoolExecutor(max(2, os.cpu_count() or 2))
    try:
        futures = []
        for each in trials:
            own = [check for check in findings if check.severity != "ok" and check.host == each.host.name]
            futures.append(pool.submit(trial.conduct, each, own, Limits(deadline, stop)))
        for future in as_completed(futures):
            proofs.append(future.result())
            progress(f"[{len(proofs)}/{len(trials)}] {proofs[-1].host}")
    finally:
        # On Ctrl-C too, the hosts must be gone before their folders are removed.
        stop.set()
        pool.shutdown(cancel_futures=True)
    return proofs
