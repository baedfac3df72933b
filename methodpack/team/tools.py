"""The MCP tools. Clients depend on their schemas."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from methodpack import __version__
from methodpack.errors import Refusal
from methodpack.handoff.record import Texts, Work
from methodpack.runtime.places import Places
from methodpack.team import actions, reach, reports, task_queue, wording
from methodpack.team.board import Board
from methodpack.team.consulting import TeamReport, consulted, of_host

NAME = "methodpack-team"
MAX_LINES = 150
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_KIND_OF_NOTE = {"action": "ask", "feedback": "ask", "fyi": "fyi"}


@dataclass
class NoteTo:
    dev: str
    text: str
    intent: Literal["action", "feedback", "fyi"] = "fyi"


@dataclass
class HandoffSummary:
    goal: str = ""
    done: Texts = ()
    changed: Texts = ()
    interfaces_changed: Texts = ()
    decisions: Texts = ()
    blockers: Texts = ()
    next: Texts = ()
    notes_to: tuple[NoteTo, ...] = ()


def server_for(places: Places) -> MCPServer:
    server = MCPServer(NAME, version=__version__, log_level="WARNING")
    _add_questions(server, places)
    _add_actions(server, places)
    _add_tasks(server, places)
    return server


def _answer(places: Places, work: Callable[[Board, Places], TeamReport], fresh: bool = False) -> str:
    """Return the report as quoted text. The SDK shows the client the message of only one kind of error."""
    try:
        with consulted(here := of_host(places), fresh) as board:
            lines = work(board, here).lines
    except Refusal as refusal:
        raise ToolError(wording.one_line(f"{refusal}. {refusal.hint}")) from None
    except OSError as error:
        raise ToolError(str(error)) from None
    left = len(lines) - MAX_LINES
    return wording.framed([*lines[:MAX_LINES], *[f"and {left} more lines"] * (left > 0)])


def _add_questions(server: MCPServer, places: Places) -> None:
    tool = server.tool(annotations=_READS, structured_output=False)

    @tool
    def status(project: Literal["current", "all"] = "current") -> str:
        """Who is working on what, the claims, and counts of your impacts, messages and tasks."""
        return _answer(places, lambda board, _: reports.status(board, project == "all"), fresh=True)

    @tool
    def who_is_on(target: str) -> str:
        """Who has edited, claimed or owns an area, a path or a glob."""
        return _answer(places, lambda board, here: reports.who(board, here, target), fresh=True)

    @tool
    def recent_changes(
        area: str = "", since: str = "1d", kind: Literal["contracts", "commits", "edits", "all"] = "all"
    ) -> str:
        """Interface changes, commits and edits in every worktree. `since` is an ISO time, or like 7d."""
        return _answer(
            places, lambda board, here: reports.recent_changes(board, here, area, since, kind), fresh=True
        )

    @tool
    def decisions(topic: str = "", area: str = "", since: str = "") -> str:
        """The team's decisions that still stand."""
        return _answer(places, lambda board, _: reports.decisions(board, topic, area, since))

    @tool
    def impact_of(path: str = "", sha: str = "") -> str:
        """Which files and people depend on a file, on a commit's changes, or on your uncommitted ones."""
        return _answer(places, lambda board, here: reach.impact_of(board, here, path, sha))

    @tool
    def handoffs(dev: str = "", n: int = 3, repo: str = "", full: bool = False) -> str:
        """The latest handoffs. `dev` is a person, a conversation or `me`."""
        return _answer(places, lambda board, _: reports.handoffs(board, dev, n, repo, full), fresh=True)


def _add_actions(server: MCPServer, places: Places) -> None:
    tool = server.tool(annotations=_ADDS, structured_output=False)

    @tool
    def notify(dev: str, message: str, ref: str = "", kind: Literal["fyi", "ask", "blocker"] = "fyi") -> str:
        """Send a message to a person, a conversation or `all`. An ask or a blocker arrives in mid-turn."""
        return _answer(places, lambda board, _: actions.notify(board, dev, message, ref, kind))

    @tool
    def inbox(ack: str = "") -> str:
        """Your messages, and how far those that you sent have got. `ack` marks one as read, or `all`."""
        return _answer(places, lambda board, _: actions.inbox(board, ack))

    @tool
    def claim(target: str, note: str = "", ttl: str = "4h", hard: bool = False, keep: bool = False) -> str:
        """Warn others off an area, path or glob. `hard` denies edits; `keep` outlasts the conversation."""
        return _answer(places, lambda board, here: actions.claim(board, here, target, note, ttl, hard, keep))

    @tool
    def release(target: str = "all") -> str:
        """Release one of your claims, or all."""
        return _answer(places, lambda board, here: actions.release(board, here, target))

    @tool
    def impacts(mine: bool = True, ack: str = "") -> str:
        """Others' interface changes that are not in your branch. `ack` silences a change set by its id."""
        return _answer(places, lambda board, _: actions.impacts(board, mine, ack), fresh=True)

    @tool
    def handoff(summary: HandoffSummary | None = None) -> str:
        """Seal and share a signed handoff now. What you leave out comes from the conversation and git."""
        given = summary or HandoffSummary()
        work = Work(
            goal=given.goal,
            done=(*given.done, *(f"Changed {each}" for each in given.changed)),
            interfaces=given.interfaces_changed,
            decisions=given.decisions,
            blockers=given.blockers,
            next=given.next,
        )
        notes = [(each.dev, _KIND_OF_NOTE[each.intent], each.text) for each in given.notes_to]
        return _answer(places, lambda board, here: actions.hand_off(board, here, work, notes), fresh=True)

    @tool
    def decide(text: str, topic: str = "", area: str = "", supersedes: str = "") -> str:
        """Record a decision that other conversations should keep to. `supersedes` is an earlier one's id."""
        return _answer(places, lambda board, _: actions.decide(board, text, topic, area, supersedes))

    @tool
    def whoami(iam: str = "") -> str:
        """Your person, project and conversation. Set `iam` only when the user gives their name."""
        return _answer(places, lambda board, here: actions.iam(board, here, iam))


def _add_tasks(server: MCPServer, places: Places) -> None:
    tool = server.tool(annotations=_ADDS, structured_output=False)

    @server.tool(annotations=_READS, structured_output=False)
    def task_list(closed: bool = False) -> str:
        """The task queue, the most urgent first."""
        return _answer(places, lambda board, _: task_queue.listing(board, closed))

    @tool
    def task_add(title: str, priority: int = task_queue.USUAL_PRIORITY, dev: str = "") -> str:
        """Queue a task for anyone, or for a person or conversation. Priority 0 is the most urgent."""
        return _answer(places, lambda board, _: task_queue.add(board, title, priority, dev))

    @tool
    def task_take(id: str = "") -> str:
        """Take a task, by default the most urgent one that is meant for you or for anyone."""
        return _answer(places, lambda board, here: task_queue.take(board, here, id))

    @tool
    def task_step(step: str = "", done: bool = False, id: str = "") -> str:
        """Add a step to your task. With `done`, finish the step with that text or number, or the next."""
        return _answer(places, lambda board, _: task_queue.step(board, step, done, id))

    @tool
    def task_done(id: str, link: str = "") -> str:
        """Finish a task, with a link to its commit or pull request."""
        return _answer(places, lambda board, _: task_queue.finish(board, id, link))

    @tool
    def task_drop(id: str) -> str:
        """Give a task that you took back to the queue, or close an open one that is not to be done."""
        return _answer(places, lambda board, _: task_queue.drop(board, id))
