"""The tabs that look back: token use, and the audit."""

from collections import Counter
from collections.abc import Callable, Sequence

from methodpack.page.rendering import utc
from methodpack.page.scene import Scene
from methodpack.page.views import MAX_ROWS, Query, Values
from methodpack.runtime.audit import KINDS
from methodpack.team import DAY, HOUR
from methodpack.team.hub_facts import SharedAudit, SharedUsage

USAGE_PERIODS = {"1": "Today", "7": "7 days"}
HUB_PERIODS = {"30": "30 days"}  # A machine works out only the last week, and the hub keeps what it is sent.
AUDIT_PERIODS = {"1h": ("Last hour", HOUR), "1d": ("Last day", DAY), "7d": ("Last week", 7 * DAY)}
MAX_USAGE = 50_000  # Each is one conversation's day.


def tokens(scene: Scene, query: Query) -> Values:
    periods = USAGE_PERIODS | HUB_PERIODS if scene.visitor.on_hub else USAGE_PERIODS
    period = query["days"] if query.get("days") in periods else "7"
    days = dict.fromkeys((utc(scene.now - back * DAY)[:10] for back in reversed(range(int(period)))), 0)
    found = scene.facts(SharedUsage, scene.now - (len(days) + 1) * DAY, MAX_USAGE)
    usage = [each for each in found if each.day in days and each.tokens > 0]
    for each in usage:
        days[each.day] += each.tokens
    return {
        "period": period,
        "periods": periods,
        "days": days,
        "usage": usage,
        "is_cut": len(found) >= MAX_USAGE,
        "shares": {
            "person": _shares(usage, lambda each: each.person),
            "host": _shares(usage, lambda each: each.host),
            "conversation": _shares(usage, lambda each: _conversation(scene, each)),
        },
    }


def audit(scene: Scene, query: Query) -> Values:
    period = AUDIT_PERIODS.get(query.get("since", ""))
    every = [(each, _conversation(scene, each)) for each in scene.facts(SharedAudit)]
    words = query.get("find", "").casefold().split()
    found = [
        (each, name)
        for each, name in every
        if all(query.get(field, "") in ("", getattr(each, field)) for field in ("kind", "person", "host"))
        and (not period or scene.now - each.time <= period[1])
        and all(word in f"{name} {each.tool} {each.detail}".casefold() for word in words)
    ]
    pages = max(1, -(-len(found) // MAX_ROWS))
    page = min(max(1, int(query["page"][:9])) if query.get("page", "").isdecimal() else 1, pages)
    return {
        "entries": found[(page - 1) * MAX_ROWS : page * MAX_ROWS],
        "matches": len(found),
        "total": len(every),
        "page": page,
        "pages": pages,
        "kinds": KINDS,
        "people": sorted({query.get("person", ""), *(each.person for each, _ in every)} - {""}),
        "hosts": sorted({query.get("host", ""), *(each.host for each, _ in every)} - {""}),
        "periods": [(name, title) for name, (title, _) in AUDIT_PERIODS.items()],
    }


def _shares(usage: Sequence[SharedUsage], name_of: Callable[[SharedUsage], str]) -> list[tuple[str, int]]:
    shares: Counter[str] = Counter()
    for each in usage:
        shares[name_of(each)] += each.tokens
    return shares.most_common()


def _conversation(scene: Scene, fact: SharedUsage | SharedAudit) -> str:
    known = scene.presences.get(fact.conversation)
    return known.name if known else fact.conversation
