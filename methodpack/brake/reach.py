"""On which hosts the pack's hooks can stop a tool call, and on which they can end the turn."""

import os
import sqlite3
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from methodpack.brake import conversations, full_disk_file, turns, urgent
from methodpack.doctor.check import Check
from methodpack.doctor.examine import examine
from methodpack.errors import Refusal
from methodpack.hosts.catalog import detect, load_catalog
from methodpack.runtime import activation, gate
from methodpack.runtime.places import Places
from methodpack.wanted.launcher import is_windows

PACK = "brake"


class Reach(NamedTuple):
    hosts: list[str]
    gaps: list[str]  # Each a sentence with its next step.


def reach(places: Places) -> Reach:
    """Return the hosts that obey, by the cards: hooks go by them, and a broken config leaves them whole."""
    cards = gate.read_cards(places, PACK)
    wired = _wired(cards)
    if not wired:
        return Reach([], ["The brake pack is not installed. Run `methodpack install brake`."])
    hosts = {host for host, wiring in wired.items() if "before-tool" in wiring["hooks"]["events"]}
    gaps = [f"{host} cannot be stopped: it has no before-tool hook." for host in sorted(wired.keys() - hosts)]
    if any("dialect" not in wired[host] for host in hosts) and (scope := _outdated_scope(cards)):
        gaps.append(
            "The pack was installed by an earlier methodpack, so a stop may only deny calls. "
            f"It ends the turn after `methodpack upgrade brake --scope {scope}` and a restart of the hosts."
        )
    if not os.path.isfile(f"{places.data}/lib/methodpack/brake/enforcing.py"):
        gaps.append(
            "The hooks are out of date: they know no worktrees, live systems or limit on conversations, "
            "and take a brake on live systems for one on all calls. Run `methodpack sync`."
        )
        if os.path.exists(full_disk_file(places)):
            return Reach([], [*gaps, "Nor do they see a brake that was put on while the disk was full."])
    if "user" not in cards:
        gaps.append(
            "The pack is installed for this project only. `methodpack install brake` covers the others."
        )
    if unseen := hosts - {each.host for each in conversations.recent(places)}:
        gaps.append(
            f"The hooks have not been seen to run in {', '.join(sorted(unseen))}. "
            "They need a conversation begun after the install, and your approval if the host asks."
        )
    if broken := _broken_project_files(places):
        gaps += [f"The project's own settings were not checked, because of {each}." for each in broken]
        places = _without_project(places)
    try:
        for host in detect(load_catalog(places), places):
            if host not in wired:
                gaps.append(f"{host} lacks the pack. Run `methodpack install brake --host {host}`.")
        urgent.require_free_journal(places)
        faults = _faults(places, sorted(hosts), cards["user"]["hosts"] if "user" in cards else ())
    except (Refusal, OSError, RecursionError, sqlite3.Error) as error:
        doubt = "A host in which they are switched off or not yet approved will not stop."
        return Reach(sorted(hosts), [*gaps, f"The hooks could not be checked: {error}. {doubt}"])
    for fault in faults:
        if fault.host in hosts:
            gaps.append(f"{fault.host} may not stop: {fault.detail}. {fault.fix}")
        elif fault.severity == "error":
            gaps.append(f"The doctor finds a fault: {fault.detail}. {fault.fix}")
    if not all(os.path.isfile(f"{places.data}/{name}") for name in ("hook", "interpreters", "lib/main.py")):
        return Reach([], gaps)
    return Reach(sorted(hosts - {each.host for each in faults}), gaps)


class Stopping(NamedTuple):
    """Hosts, by what a stop does there."""

    ends_turn: list[str]
    ends_turn_at_shell: list[str]  # Calls of any other tool are only denied.
    denies_only: list[str]


def stopping(places: Places, hosts: Sequence[str]) -> Stopping:
    """Sort the hosts that obey. A host's limits are named even while something else keeps it from obeying."""
    found = Stopping([], [], [])
    for host, wiring in sorted(_wired(gate.read_cards(places, PACK)).items()):
        if "before-tool" not in wiring["hooks"]["events"]:
            continue
        replies = wiring.get("dialect", {}).get("replies", {})
        events = replies.get("halt", {}).get("events", ())
        if "before-tool" in events or ("prompt" in events and host in turns.REPEAT_PROMPTS):
            found.ends_turn.extend([host] if host in hosts else [])
        elif "halt-shell" in replies and not is_windows(places):
            found.ends_turn_at_shell.append(host)
        else:
            found.denies_only.append(host)
    return found


def _wired(cards: dict[str, gate.Card]) -> dict[str, Any]:
    """Return each host's part of the card that answers for it."""
    return {host: wiring for card in reversed(cards.values()) for host, wiring in card["hosts"].items()}


def _outdated_scope(cards: Mapping[str, gate.Card]) -> str:
    """Return the first scope whose card has none of the hosts' further replies."""
    old = (
        scope
        for scope, card in cards.items()
        if all("dialect" not in each for each in card["hosts"].values())
    )
    return next(old, "")


def _faults(places: Places, hosts: list[str], at_user_scope: Collection[str]) -> list[Check]:
    """Return what the doctor finds, but for faults of a project's copy where the user's own hooks answer.

    A host's settings count wherever they stand, since a project's can switch all hooks off.
    """
    faults = [each for each in examine(places, hosts, PACK) if each.severity != "ok"]
    doubtful = [each for each in faults if each.host in at_user_scope and each.name != "settings"]
    confirmed = examine(_without_project(places), hosts, PACK) if doubtful else []
    return [each for each in faults if each not in doubtful or each in confirmed]


def _without_project(places: Places) -> Places:
    """Return the same machine as seen from a folder that has no project's files."""
    return places._replace(cwd=places.data, project=places.data)


def _broken_project_files(places: Places) -> list[str]:
    """Return what is wrong with the project's cards and configs, as far as hooks pass over them."""
    configs = [places.config_file(scope) for scope in ("local", "project")]
    problems = [table.problem for table in activation.read_tables(places, PACK) if table.path in configs]
    for scope in ("local", "project"):
        try:
            gate.read_card(places, scope, PACK)
        except (Refusal, OSError) as error:
            problems.append(str(error))
    return list(dict.fromkeys(filter(None, problems)))
