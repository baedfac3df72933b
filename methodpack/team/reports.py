"""The questions that tools and commands answer. None of them changes a shared fact."""

from collections.abc import Sequence
from typing import Any

from methodpack.errors import unknown
from methodpack.runtime.places import Places
from methodpack.team import DAY, arguments, globs, identity, lookup, wording
from methodpack.team.board import Board
from methodpack.team.consulting import TeamReport, shown
from methodpack.team.facts import InterfaceChange, Presence, SharedHandoff, TeamMessage, Touch
from methodpack.team.local_facts import Mute
from methodpack.team.rules import collisions, digest, messages, presence
from methodpack.team.rules.routing import Impact

CHANGE_KINDS = ("all", "contracts", "commits", "edits")
MAX_ROWS = 50


def section(heading: str, lines: Sequence[str]) -> list[str]:
    return [f"## {heading}", *lines] if lines else []


def conversation_json(each: Presence, now: float) -> dict[str, Any]:
    objective, source = presence.objective(each)
    recent = list(dict.fromkeys(path for path, _ in each.recent))[:10]
    return shown(
        each, state=presence.state(each, now), objective=objective, objective_source=source, recent=recent
    )


def status(board: Board, everywhere: bool = False) -> TeamReport:
    store, desk, now = board
    projects = filter(None, store.projects()) if everywhere else [desk.project]
    live = [each for name in projects for each in board._replace(desk=desk.but(project=name)).live()]
    claims, impacts = board.claims(), [each for each in board.impacts() if each.priority != "low"]
    unread, tasks = board.unread(), [each for each in board.tasks() if not each.outcome]

    def line(each: Presence) -> str:
        return (
            f"{each.project} · " * everywhere
            + digest.of_presence(each, now)
            + " (you)" * (each.id == desk.conversation)
        )

    lines = [
        f"Project {desk.project}. You are {desk.person}" + f" ({desk.name})" * bool(desk.name) + ".",
        *(section("Team now", list(map(line, live))) or ["No conversation is at work."]),
        *section("Claims", list(map(wording.claim, claims))),
        f"Impacts: {len(impacts)}. Unread messages: {len(unread)}. Unfinished tasks: {len(tasks)}.",
    ]
    data = {
        "project": desk.project,
        "person": desk.person,
        "conversations": [conversation_json(each, now) for each in live],
        "claims": list(map(shown, claims)),
        "impacts": len(impacts),
        "unread": len(unread),
        "tasks": len(tasks),
        "mutes": [each.target for each in store.all(Mute, desk.project)],
    }
    return TeamReport(lines, data)


def who(board: Board, places: Places, word: str) -> TeamReport:
    store, desk, now = board
    target = arguments.target(desk, places, word)
    claims = [each for each in board.claims() if globs.overlap(each.globs, target.globs)]
    recent = {
        each.id: each
        for each in (
            *store.about(Touch, desk.project, target.name),
            *store.all(Touch, desk.project, now - DAY),
        )
    }
    touches = [
        each for each in recent.values() if each.time > now - DAY and globs.covers(target.globs, each.path)
    ]
    touches = sorted(collisions.latest(touches), key=lambda each: -each.time)[:MAX_ROWS]
    found = (
        each
        for path in {one.path for one in touches}
        for each in lookup.collisions_on(store, desk, path, now)
    )
    levels = {each.fact.id: each.level for each in found}
    busy = {each.conversation for each in (*touches, *claims)}
    live = [each for each in board.live() if each.id in busy or each.area == target.name]
    owners = desk.settings.owners.get(target.name) or desk.settings.owners.get(
        desk.settings.area_of(target.name), ()
    )
    lines = [
        *section("At work there", [digest.of_presence(each, now) for each in live]),
        *section("Claims", list(map(wording.claim, claims))),
        *section(
            "Edits of the last day",
            [_edit(each) + f", {levels.get(each.id)}" * (each.id in levels) for each in touches],
        ),
    ] or [f"Nobody is on {target.name}."]
    data = {
        "target": target.name,
        "owners": owners,
        "conversations": [conversation_json(each, now) for each in live],
        "claims": list(map(shown, claims)),
        "edits": [shown(each, level=levels.get(each.id, "")) for each in touches],
    }
    return TeamReport([*lines, *[f"Owners: {', '.join(owners)}"] * bool(owners)], data)


def recent_changes(board: Board, places: Places, area: str, since: str, kind: str) -> TeamReport:
    store, desk, now = board
    if kind not in CHANGE_KINDS:
        raise unknown("kind", kind, list(CHANGE_KINDS))
    start, within = (
        arguments.since(since, now),
        arguments.target(desk, places, area).globs if area else ["**"],
    )
    changes = [each for each in board.changes() if each.time >= start and globs.covers(within, each.path)]
    touches = [each for each in store.all(Touch, desk.project, start) if globs.covers(within, each.path)]
    commits: dict[str, list[Touch]] = {}
    for each in (one for one in touches if one.commit and kind in ("all", "commits")):
        commits.setdefault(each.commit, []).append(each)
    changes = changes[:MAX_ROWS] if kind in ("all", "contracts") else []
    edits = [each for each in touches if not each.commit][:MAX_ROWS] if kind in ("all", "edits") else []
    listed = list(commits.values())[:MAX_ROWS]
    lines = [
        *section("Interface changes", [line for each in changes for line in _change(each)]),
        *section("Commits", list(map(_commit, listed))),
        *section("Uncommitted edits", list(map(_edit, edits))),
    ]
    data = {
        "changes": list(map(shown, changes)),
        "commits": [shown(files[0], paths=sorted({each.path for each in files})) for files in listed],
        "edits": list(map(shown, edits)),
    }
    return TeamReport(lines or ["No changes are known in that time."], data)


def impacts(board: Board, mine: bool = True) -> TeamReport:
    found = [each for each in board.impacts() if each.priority != "low" or not mine][:MAX_ROWS]
    lines = [line for each in found for line in (*each.lines(with_diffs=True), f" Priority: {each.priority}")]
    return TeamReport(
        lines or ["No change of anyone else's affects you."], {"impacts": list(map(_impact_json, found))}
    )


def decisions(board: Board, topic: str = "", area: str = "", since: str = "") -> TeamReport:
    start = arguments.since(since, board.now) if since else 0
    about = (each for each in board.decisions() if topic.lower() in f"{each.topic} {each.text}".lower())
    found = [each for each in about if area in ("", each.area) and each.time >= start][:MAX_ROWS]
    return TeamReport(
        list(map(digest.of_decision, found)) or ["No decision is on record."],
        {"decisions": list(map(shown, found))},
    )


def handoffs(
    board: Board, by: str = "", count: int = 3, repository: str = "", full: bool = False
) -> TeamReport:
    wanted = arguments.addressee(board, by or identity.EVERYONE)
    theirs = (each for each in board.handoffs() if wanted.to in (identity.EVERYONE, each.person))
    found = [
        each
        for each in theirs
        if wanted.to_conversation in ("", each.conversation) and repository in each.repository
    ][: max(count, 0)]
    lines = [line for each in found for line in (_whole(each) if full else digest.of_handoff(each, 3))]
    return TeamReport(lines or ["No handoff is on record."], {"handoffs": list(map(shown, found))})


def inbox(board: Board) -> TeamReport:
    store, desk, _ = board
    received = board.inbox()[-MAX_ROWS:]
    own = store.about(TeamMessage, desk.project, f"@{desk.person}")
    sent = [each for each in own if desk.conversation in ("", each.conversation)][:MAX_ROWS][::-1]
    states = {each.id: messages.state(board.receipts(each)) for each in sent}
    states |= {each.id: board.state_of(each) for each in received if each not in sent}

    def line(each: TeamMessage) -> str:
        return f"[{states[each.id]}, to {each.to_name or each.to}] {wording.message(each)}"

    lines = [
        *section("For you", list(map(line, received))),
        *section("From you", [line(each) for each in sent if each not in received]),
    ]
    data = {
        name: [shown(each, state=states[each.id]) for each in group]
        for name, group in (("messages", received), ("sent", sent))
    }
    return TeamReport(lines or ["There are no messages."], data)


def whoami(board: Board, places: Places) -> TeamReport:
    desk = board.desk
    name, source = identity.person(places, desk.root)
    # A host can start its servers without the variable by which its hooks know the person.
    if (each := board.store.get(Presence, desk.conversation)) and each.person != name:
        name, source = each.person, "this conversation's hooks"
    lines = [
        f"You are {name}, from {source}.",
        f"Project {desk.project}, worktree {desk.root}"
        + f", conversation {desk.name}" * bool(desk.name)
        + ".",
    ]
    return TeamReport(
        lines, {"person": name, "source": source, "project": desk.project, "conversation": desk.name}
    )


def _edit(each: Touch) -> str:
    return f"{each.path} by {wording.author(each)} at {wording.moment(each.time)} ({wording.place(each)})"


def _commit(files: Sequence[Touch]) -> str:
    first, paths = files[0], wording.some(sorted({each.path for each in files}), 5)
    return (
        f'{first.commit[:7]} "{first.subject}" by {wording.author(first)} ({wording.place(first)}): {paths}'
    )


def _change(each: InterfaceChange) -> list[str]:
    origin = f"{wording.author(each)} at {wording.moment(each.time)} ({wording.place(each)})"
    return [
        f"{each.path} ({wording.status(each)}), in change set {each.set} by {origin}",
        *(f" {line}" for line in wording.symbols(each.symbols)),
        *[f" Dependents: {wording.some(each.dependents, 8)}"] * bool(each.dependents),
    ]


def _impact_json(each: Impact) -> dict[str, Any]:
    return each.as_json() | {"id": each.changes[0].set, "changes": list(map(shown, each.changes))}


def _whole(each: SharedHandoff) -> list[str]:
    files = each.record.get("files")
    paths = [str(one.get("path")) for one in files] if isinstance(files, list) else []
    return [*digest.of_handoff(each, MAX_ROWS), *[f" Files: {wording.some(paths, MAX_ROWS)}"] * bool(paths)]
