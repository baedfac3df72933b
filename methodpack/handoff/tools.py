"""The MCP tools by which an agent improves its handoff. Clients depend on their schemas."""

from collections.abc import Iterator
from contextlib import contextmanager

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from methodpack import __version__
from methodpack.errors import Refusal
from methodpack.handoff import discovery, overview, rendering, sealing, shelf
from methodpack.handoff.journal import NOTES, TURNS
from methodpack.handoff.payloads import MAX_ITEM
from methodpack.handoff.record import Texts, Work, WorkStep
from methodpack.runtime.places import Places
from methodpack.runtime.redaction import excerpt

NAME = "methodpack-handoff"
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)


def server_for(places: Places) -> MCPServer:
    server = MCPServer(NAME, version=__version__, log_level="WARNING")

    @server.tool(annotations=_ADDS, structured_output=False)
    def handoff(
        goal: str = "",
        plan: Texts = (),
        done: Texts = (),
        next: Texts = (),
        constraints: Texts = (),
        do_not_redo: Texts = (),
    ) -> str:
        """Seal a record of this conversation's work for the next one, on any host.

        What you leave out is filled in from the conversation and git. Start a finished plan step with [x].
        """
        given = Work(
            goal=goal,
            plan=tuple(map(_step, plan)),
            done=done,
            next=next,
            constraints=constraints,
            do_not_redo=do_not_redo,
        )
        with _explained():
            sealed = sealing.seal(sealing.read(discovery.latest(places)), "agent", given)
        return f"Sealed. The next conversation here will get:\n\n{rendering.render(places, sealed)}"

    @server.tool(annotations=_ADDS, structured_output=False)
    def decide(decision: str, reason: str = "") -> str:
        """Record a decision, so that this conversation's handoffs carry it."""
        if not decision.strip():
            raise ToolError("The decision is empty. Say what was decided.")
        text = excerpt(f"{decision} (reason: {reason})" if reason else decision, MAX_ITEM)
        with _explained():
            journal = discovery.latest(places)
            journal.add(NOTES, "decision", text=text)
            journal.add(TURNS, "tool")  # Makes any handoff sealed so far out of date.
        return f"Recorded: {text}"

    @server.tool(annotations=_READS, structured_output=False)
    def status() -> str:
        """Read this workspace's latest handoff, and see whether it has been delivered."""
        with _explained():
            latest = next((overview.standing(places, each) for each in shelf.stored(places)), None)
        if latest is None:
            return "This workspace has no handoff."
        if latest.verified is None:
            return f"Handoff {latest.id} cannot be used: {latest.problem}."
        return f"Handoff {latest.id} is {latest.state}.\n\n{rendering.render(places, latest.verified)}"

    return server


def _step(text: str) -> WorkStep:
    is_done = text[:3].lower() == "[x]"
    return WorkStep(text[3:].strip() if is_done else text.removeprefix("[ ]").strip(), is_done)


@contextmanager
def _explained() -> Iterator[None]:
    """Turn our errors into the one kind whose message the SDK shows to the client."""
    try:
        yield
    except Refusal as refusal:
        raise ToolError(f"{refusal}. {refusal.hint}") from None
    except OSError as error:
        raise ToolError(str(error)) from None
