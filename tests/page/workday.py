"""A made-up morning in the shop, played through the real hooks and commands."""

import time
from types import SimpleNamespace

from methodpack.runtime.audit import TIME_FORMAT
from methodpack.team import DAY
from tests.brake.agent import Agent, claude
from tests.machine import write
from tests.team.crew import AFTER, AT_ONCE, BILLING, INVOICES, STOCK, Mate, Shop

SCHEMA = "packages/contracts/schema.prisma"
MODEL = "model Invoice {\n  id    Int @id\n  total Int\n}\n"
TOKENS = (410_000, 1_250_000, 0, 860_000, 2_100_000, 1_480_000, 730_000)  # By day, ending today.


def furnished(root, packs=("team", "brake")):
    shop = Shop(root)
    shop.env["USER"] = "sam"
    for pack in packs:
        shop.run("install", pack, "--host=claude-code", "--host=codex", "--host=opencode")
    write(shop.project / SCHEMA, MODEL)
    return shop.open(AT_ONCE)


def at_work(shop, folder=None, prompt="go on", **options):
    """Return a Claude Code conversation as the team pack's hooks see it, and as the brake pack's do."""
    mate = Mate(shop, folder, **options).begin(prompt)
    agent = Agent(shop, mate.session, folder)
    agent.prompt()
    return mate, agent


def play(shop):
    sam, agent = at_work(shop, prompt="Add currency support to invoices")
    sam.edits(BILLING, AFTER)
    sam.edits(SCHEMA, MODEL.replace("  total Int\n", "  total Int\n  currency String\n"))
    sam.commits()
    sam.team("claim", "packages/contracts", "--note", "Migrating to currencies", "--ttl", "2h")
    sam.team("notify", "all", "Pass EUR to createInvoice until the picker exists.")
    sam.team("decide", "Amounts are whole cents", "--topic", "money")
    sam.edits(INVOICES)
    days = (time.strftime(TIME_FORMAT, time.gmtime(time.time() - back * DAY)) for back in range(6, -1, -1))
    agent.writes(*(claude(f"m-{day}", tokens, day) for day, tokens in zip(days, TOKENS, strict=True)))

    priya = Mate(shop, shop.annex, "codex", "priya").begin("Show totals by month on the dashboard")
    priya.edits(INVOICES)
    priya.team("notify", "sam", "Will createInvoice keep returning a string?", "--kind", "ask")
    done, next_ = ("--done", "Grouped the invoices by month"), ("--next", "Draw the chart")
    priya.team("handoff", *done, *next_, "--blocker", "Waiting for the tax table")

    stock = Mate(shop, shop.worktree("stock", "stock-alerts"), "opencode").begin()
    stock.edits(STOCK)
    for title, priority in (("Warn when a shelf is nearly empty", 1), ("Export invoices as CSV", 3)):
        stock.task("add", title, "--priority", priority)
    stock.task("take")
    for step in (["Count what is on each shelf"], ["Send the warning"], ["--done"]):
        stock.task("step", *step)
    closed = stock.task("add", "Round the totals")["id"]
    priya.task("done", closed, "--link", "https://example.com/pull/7")
    stock.team("claim", "apps/store", "--hard", "--note", "Stocktaking")
    shop.settle()
    return SimpleNamespace(shop=shop, sam=sam, agent=agent, priya=priya, stock=stock)
