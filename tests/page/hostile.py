"""Facts in which every text that the page shows is markup."""

import time

from methodpack.team.facts import (
    FileClaim,
    InterfaceChange,
    Presence,
    QueuedTask,
    SharedHandoff,
    TaskOutcome,
    TaskTake,
    TeamDecision,
    TeamMessage,
    Touch,
)
from methodpack.team.hub_facts import SharedAudit, SharedUsage

MARKUP = """'"><img src=x onerror=alert(1) data-planted><script data-planted>alert(2)</script>{{ 7 * 7 }}"""


def facts_full_of_markup(project, person):
    now, text = time.time(), MARKUP
    base = {"project": project, "person": person, "time": now}
    place = {**base, "repository": "r", "folder": text, "name": text, "branch": text}
    here = {**place, "worktree": "w1", "conversation": "c1"}
    there = {**place, "worktree": "w2", "conversation": "c2"}
    symbol = {"symbol": text, "kind": "changed", "before": text, "after": text}
    change = {"symbols": [symbol], "diff": f"+{text}", "dependents": [text]}
    work = {"goal": text, "blockers": [text], "interfaces": [text]}
    signed = {"key": "", "signature": ""}
    return [
        Presence(id="c1", host=text, started=now, asked=text, recent=[(text, now)], **here),
        Touch(id="t1", path=text, mark="1", **here),
        Touch(id="t2", path=text, mark="2", **there),
        FileClaim(id="f1", target=text, globs=[text], until=now + 600, note=text, **here),
        InterfaceChange(id="i1", set="s1", path=text, status="pushed", revision="1", **change, **here),
        SharedHandoff(id="h1", record={"work": work}, **signed, **here),
        SharedHandoff(id="h2", record={"work": [text]}, **signed, **there),
        TeamDecision(id="d1", text=text, topic=text, **here),
        TeamMessage(id="m1", to="all", text=text, ref=text, **here),
        *(QueuedTask(id=name, title=text, priority=1, **here) for name in ("q1", "q2")),
        TaskTake(id="k1", task="q1", number=1, steps=[(text, False)], **here),
        TaskOutcome(id="o1", task="q2", outcome="done", link="javascript:alert(3)", **here),
        SharedUsage(
            id="u1", day=time.strftime("%Y-%m-%d", time.gmtime()), host=text, tokens=5, requests=1, **base
        ),
        SharedAudit(id="a1", kind="denial", host=text, tool=text, detail=text, **base),
    ]


def holds_only_text(sheet):
    """Tell whether the markup can be read on the page, and has become no element, attribute or address."""
    names = {name for _, attributes in sheet.elements for name in attributes}
    addresses = [each.get(name, "") for _, each in sheet.elements for name in ("href", "src", "action")]
    is_inert = names.isdisjoint({"data-planted", "onerror"}) and not any(
        "javascript:" in each for each in addresses
    )
    return is_inert and MARKUP in sheet.text()
