"""What the page shows of one machine."""

import html
import re
import shlex
import time

import pytest

from docs import generate_commands
from methodpack.page import rendering
from methodpack.team import MINUTE
from methodpack.team.hub_facts import SharedAudit
from tests.page import workday
from tests.page.hostile import MARKUP, facts_full_of_markup, holds_only_text
from tests.page.visiting import TABS, Reader, local_site
from tests.team.crew import BILLING, INVOICES, SIGNATURE, STOCK, Mate


def test_a_mornings_work_is_on_the_page(shop, reader):
    day = workday.play(shop)
    sam, priya = day.sam.name, day.priya.name

    now = reader.open("now")
    assert now.text("figures") == "3 Working 0 Idle 1 Collision 2 Claims"
    assert re.search(
        rf"sam you Add currency support to invoices working {sam} main in shop .* {BILLING} .*"
        rf"Warn when a shelf is nearly empty .* priya Show totals by month on the dashboard working {priya}",
        now.text("people"),
    )
    assert re.search(rf"{INVOICES} Hot .* sam {sam} edited .* priya {priya} edited", now.text("collisions"))
    assert "apps/store Hard Stocktaking" in now.text("claims")
    found = reader.open("now", find="CODEX month").text("people")
    assert (priya in found, sam in found) == (True, False)

    changes = reader.open("changes").text()
    assert re.search(rf"{BILLING} committed \w+ .*{SIGNATURE}.* 1 dependent {INVOICES}", changes)
    assert "+ currency String" in changes
    handoffs = reader.open("handoffs")
    assert "Blockers Waiting for the tax table Done Grouped the invoices by month" in handoffs.text(
        "handoffs"
    )
    assert "Amounts are whole cents money" in handoffs.text("decisions")
    assert re.search(
        "Open 1 Export invoices as CSV P3 .* In progress 1 Warn when .* 1 of 2 steps .* "
        "Review 0 None Closed 1 Round the totals done https://example.com/pull/7 priya",
        reader.open("tasks").text(),
    )
    assert "6.83M Tokens 730k Today, UTC 6 Requests" in reader.open("tokens").text()
    assert f"By conversation {sam} 730k" in reader.open("tokens", days=1).text()
    assert f"handoff priya {priya} sealed" in reader.open("audit").text()


def test_each_empty_tab_says_what_would_fill_it(reader):
    commands = dict(generate_commands.commands())
    sheets = [reader.open(tab) for tab in TABS]

    assert all(("div", {"class": "card empty"}) in each.elements for each in sheets)
    advice = [line for each in sheets for line in re.findall('"command">(.*)</pre>', each.response.text)]
    assert len(advice) == 7
    for words in map(shlex.split, map(html.unescape, advice)):
        depth = 3 if " ".join(words[:3]) in commands else 2
        commands[" ".join(words[:depth])].make_context("", words[depth:])


def test_a_collision_cools_and_ends_as_the_hooks_say(shop, reader):
    def shown():
        return reader.open("now").text("collisions")

    sam, priya = Mate(shop).begin(), Mate(shop, shop.annex, person="priya").begin()
    sam.team("claim", "apps/store")
    sam.edits(STOCK)
    assert "No collisions" in shown()
    priya.edits(STOCK)
    assert f"{STOCK} Claimed" in shown()
    sam.team("release")
    sam.team("claim", "{apps,lib}/*/stock.ts")
    assert f"{STOCK} Claimed" in shown()
    sam.team("release")
    assert f"{STOCK} Hot" in shown()
    shop.pass_time(20 * MINUTE)
    assert f"{STOCK} Warm" in shown() and "(warm)" in priya.tries(STOCK)["context"]
    shop.git("checkout", ".", cwd=shop.annex)
    shop.settle()
    assert "No collisions" in shown()


def test_the_audit_is_filtered_and_turns_its_pages(shop, reader):
    project, now = shop.team("iam")["project"], time.time()
    with shop.store() as store, store:
        for number in range(250):
            who = {"person": ("kim", "lee")[number % 2], "host": ("codex", "qwen")[number < 10]}
            what = {"kind": ("denial", "budget")[number % 5 == 0], "detail": f"Entry #{number}."}
            store.put(
                SharedAudit(id=str(number), project=project, time=now - number * 600 - 5, **who, **what)
            )

    def numbers(**query):
        return [int(each) for each in re.findall(r"#(\d+)", reader.open("audit", **query).text("entries"))]

    assert numbers() == numbers(page="²") == list(range(100))
    assert numbers(page=3) == numbers(page="9" * 5000) == list(range(200, 250))
    assert numbers(kind="budget", person="lee", since="1d") == list(range(5, 144, 10))
    assert numbers(host="qwen", person="kim") == [0, 2, 4, 6, 8]
    assert numbers(find="ENTRY #17.") == [17]
    assert "No record matches" in reader.open("audit", person="nobody").text()


def test_other_peoples_text_stays_text(shop, reader):
    project = shop.team("iam")["project"]
    with shop.store() as store:
        for fact in facts_full_of_markup(project, "kim"):
            store.put(fact)

    for tab in TABS:
        assert holds_only_text(reader.open(tab, find=MARKUP if tab == "audit" else "")), tab
    refused = reader.post("messages", to="all", kind=MARKUP, text=f"</textarea>{MARKUP}")
    assert (refused.status, holds_only_text(refused)) == (400, True)


def test_the_machines_other_projects_can_be_chosen(shop):
    (other := shop.root / "bakery").mkdir()
    Mate(shop, other).begin("Bake the bread before the morning rush")
    reader, project = Reader(*local_site(shop)), shop.team("iam", cwd=other)["project"]

    assert "Bake the bread" not in reader.open("now").text()
    (link,) = (each["href"] for _, each in reader.open("now").elements if "bakery" in each.get("href", ""))
    assert "Bake the bread" in reader.client.get(f"{reader.folder}/{link}").text
    reader.post(link.replace("now", "messages"), to="all", text="The oven is on")
    assert "The oven is on" in reader.open("messages", project=project).text()
    assert "The oven is on" not in reader.open("messages").text()
    assert reader.open("now", project="unheard of").status == 404


@pytest.mark.parametrize(
    ("number", "text"),
    [(0, "0"), (999, "999"), (1000, "1k"), (12_345, "12.3k"), (999_900, "1M"), (2 * 10**12, "2000B")],
)
def test_a_large_number_is_short(number, text):
    assert rendering.compact(number) == text
