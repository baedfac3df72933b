"""The hooks that keep the journal, and seal a handoff when one is called for."""

from methodpack.handoff import errands, payloads, quota, settings, shelf
from methodpack.handoff.journal import NOTES, TURNS, Journal, of_event
from methodpack.runtime import audit
from methodpack.runtime.pack_code import Event, Reply
from methodpack.runtime.places import Places

ADVICE = "To carry on elsewhere, start another host in this folder or run `methodpack handoff to HOST`."


def on_start(event: Event, places: Places) -> Reply:
    of_event(event, places).begin()
    return {}


def on_prompt(event: Event, places: Places) -> Reply:
    journal = of_event(event, places)
    if text := payloads.prose(event["payload"].get("prompt")):  # Qwen sends an empty one after each tool.
        if not journal.entries(NOTES, "prompt"):
            journal.add(NOTES, "prompt", text=text)
        journal.add(TURNS, "prompt", text=text)
    return {}


def on_tool(event: Event, places: Places) -> Reply:
    journal = of_event(event, places)
    journal.add(TURNS, "tool", **payloads.tool_facts(event, places))
    return _watch_quota(journal, quota.in_transcript(journal.conversation.transcript))


def on_stop(event: Event, places: Places) -> Reply:
    journal = of_event(event, places)
    journal.add(TURNS, "reply", text=payloads.reply(event["payload"]))
    reply = _watch_quota(journal, quota.in_transcript(journal.conversation.transcript))
    if "end" not in settings.host_hooks(event, places)["events"]:  # Then any turn may be the last.
        _seal_if_worked(journal)
    return reply


def on_status(event: Event, places: Places) -> Reply:
    _watch_quota(of_event(event, places), quota.in_status_line(event["payload"]))
    return {}  # The line is the user's own.


def on_limit(event: Event, places: Places) -> Reply:
    journal = of_event(event, places)
    if journal.unsealed() and errands.seal(journal, "limit"):
        return {"notice": f"methodpack sealed a handoff, since the usage limit is reached. {ADVICE}"}
    return {}


def on_end(event: Event, places: Places) -> Reply:
    journal = of_event(event, places)
    if not journal.last_active():
        if "prompt" in settings.host_hooks(event, places)["events"]:
            _give_back(journal)
    elif journal.unsealed() and quota.ran_out(journal.conversation.transcript):
        errands.seal(journal, "limit")
    else:
        _seal_if_worked(journal)
    return {}


def _watch_quota(journal: Journal, used: float) -> Reply:
    """Seal on crossing the threshold, and after each further turn so that the record stays current."""
    if not settings.past_threshold(journal.places, used):
        return {}
    news = journal.unsealed()
    if any(entry["reason"] == "quota" for entry in journal.entries(TURNS, "sealed")):
        if "reply" in news:
            errands.seal(journal, "quota")
    elif news and errands.seal(journal, "quota"):
        return {"notice": f"methodpack sealed a handoff, since {used:.0f}% of the quota is used. {ADVICE}"}
    return {}


def _seal_if_worked(journal: Journal) -> None:
    if "tool" in journal.unsealed():
        errands.seal(journal, "end")


def _give_back(journal: Journal) -> None:
    """A host that was opened and closed without a word never showed the handoff to a model."""
    places, conversation = journal
    received = {entry["id"] for entry in journal.entries(NOTES, "received")}
    for handoff in shelf.stored(places):
        if handoff.id in received and not journal.entries(NOTES, "returned"):
            journal.add(NOTES, "returned")
            handoff.release(shelf.DELIVERED)
            detail = f"returned {handoff.id} unread"
            audit.record(places, "handoff", detail, host=conversation.host, session=conversation.session)
