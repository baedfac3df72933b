"""The hooks that keep the journal, and seal a handoff when one is called for."""

from methodpack.handoff import errands, payloads, quota, settings, shelf
from methodpack.handoff.journal import NOTES, TURNS, Journal, of_event
from methodpack.runtime import audit
from methodpack.runtime.pack_code import Event, Reply
from methodpack.runtime.places import Places

ADVICE = "To carry on elsewhere, start another host in this folder or run `methodpack handoff to HOST`."
NEAR = 5  # Points of quota before the mark, which leave the agent room to answer.
REQUEST = (
    "methodpack: this conversation is nearing its usage limit, and another agent may have to take over. "
    "Call the `handoff` tool of the methodpack-handoff server now, once, with the goal, the plan, what comes "
    "next, the user's constraints and what was tried and dropped. Without that tool, run "
    "`methodpack handoff create --goal TEXT --next TEXT`. Then go on with your work."
)


def on_start(event: Event, places: Places) -> Reply:
    of_event(event, places).begin()
    return {}


def on_prompt(event: Event, places: Places) -> Reply:
    journal = of_event(event, places)
    if not (text := payloads.prose(event["payload"].get("prompt"))):  # Qwen sends one after each tool.
        return {}
    if not journal.entries(NOTES, "prompt"):
        journal.add(NOTES, "prompt", text=text)
    journal.say("prompt", text)
    _note_nearness(journal, _used(journal, is_request=True))
    return _ask_once(event, journal)


def on_tool(event: Event, places: Places) -> Reply:
    journal = of_event(event, places)
    journal.add(TURNS, "tool", **payloads.tool_facts(event, places))
    return {**_watch_quota(journal, _used(journal, is_request=True)), **_ask_once(event, journal)}


def on_stop(event: Event, places: Places) -> Reply:
    journal = of_event(event, places)
    journal.say("reply", payloads.reply(event["payload"]))
    reply = _watch_quota(journal, _used(journal, is_request=False))
    if "end" not in settings.host_hooks(event, places)["events"]:  # Then any turn may be the last.
        _seal_if_worked(journal)
    return reply


def on_status(event: Event, places: Places) -> Reply:
    journal = of_event(event, places)
    if (used := quota.in_status_line(event["payload"])) and not journal.count("metered"):
        journal.tally("metered")
    _watch_quota(journal, used)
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


def _used(journal: Journal, is_request: bool) -> float:
    """Return the quota used, in percent. Where the host shows none, the user's request limit stands in."""
    if used := quota.in_transcript(journal.conversation.transcript):
        return used
    if journal.count("metered") or not (limit := settings.request_limit(journal.places)):
        return 0
    return 100 * (journal.tally if is_request else journal.count)("requests") / limit


def _note_nearness(journal: Journal, used: float) -> None:
    """The hook that learns of it may be one that cannot speak to the model, such as the status line."""
    if used and not journal.count("near") and settings.past_threshold(journal.places, used + NEAR):
        journal.tally("near")


def _ask_once(event: Event, journal: Journal) -> Reply:
    is_due = event["injects"] and journal.count("near") and not journal.count("asked")
    if is_due and settings.is_active(journal.places) and journal.tally("asked") == 1:
        return {"context": REQUEST}
    return {}


def _watch_quota(journal: Journal, used: float) -> Reply:
    """Seal on crossing the threshold, and after each further turn so that the record stays current."""
    _note_nearness(journal, used)
    if not settings.past_threshold(journal.places, used):
        return {}
    news = journal.unsealed()
    if any(entry["reason"] == "quota" for entry in journal.entries(TURNS, "sealed")):
        if "reply" in news:
            errands.seal(journal, "quota")
    elif news and errands.seal(journal, "quota"):
        return {"notice": f"methodpack sealed a handoff, since {_in_words(journal, used)}. {ADVICE}"}
    return {}


def _in_words(journal: Journal, used: float) -> str:
    if journal.count("metered") or quota.in_transcript(journal.conversation.transcript):
        return f"{used:.0f}% of the quota is used"
    limit = settings.request_limit(journal.places)
    return (
        f"this conversation has made {journal.count('requests')} requests, and your request_limit is {limit}"
    )


def _seal_if_worked(journal: Journal) -> None:
    # A last turn without tools can still change the plan, and some hosts do not report a tool that failed.
    if journal.unsealed() and journal.entries(TURNS, "tool"):
        errands.seal(journal, "end")


def _give_back(journal: Journal) -> None:
    """A host that was opened and closed without a word never showed the handoff to a model."""
    places, conversation = journal
    received = journal.held()
    for handoff in shelf.stored(places):
        if handoff.id in received and not journal.entries(NOTES, "returned"):
            journal.add(NOTES, "returned")
            handoff.release(shelf.DELIVERED)
            detail = f"returned {handoff.id} unread"
            audit.record(places, "handoff", detail, host=conversation.host, session=conversation.session)
