"""The page in a real browser. `make test-page` names this file, which `make test` does not collect."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.page import workday
from tests.page.hostile import MARKUP, facts_full_of_markup
from tests.page.visiting import TABS, team_web
from tests.page.workday import at_work
from tests.team.crew import Mate

LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
expect.set_options(timeout=60_000)


@contextmanager
def chromium():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "Put chromium on PATH, or name the program in CHROMIUM."
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser


@pytest.fixture
def page():
    with chromium() as browser:
        yield browser.new_page(viewport=LAPTOP)


def test_every_tab_fits_each_screen_runs_no_planted_code_and_asks_no_other_site(shop, page):
    workday.play(shop)
    project = shop.team("iam")["project"]
    with shop.store() as store:
        for fact in facts_full_of_markup(project, "a-name-that-is-as-long-as-a-name-may-be"):
            store.put(fact)
    asked, complaints = [], []
    page.on("request", lambda request: asked.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda each: complaints.append(each))

    with team_web(shop) as link:
        page.goto(link)
        for tab in TABS:
            page.get_by_role("link", name=tab.capitalize(), exact=True).click()
            expect(page).to_have_url(f"{link.partition('/enter')[0]}/{tab}")
            expect(page.locator("main")).to_contain_text(MARKUP)
            for screen in (PHONE, LAPTOP):
                page.set_viewport_size(screen)
                assert page.evaluate("document.documentElement.scrollWidth") == screen["width"], tab
                expect(page.get_by_role("link", name="Audit")).to_be_in_viewport(ratio=0.95)

    assert complaints == []
    assert [each for each in asked if not each.startswith(link.partition("/enter")[0])] == []


def test_it_updates_by_itself_keeps_what_is_typed_and_says_when_the_server_is_gone(shop, page):
    with team_web(shop) as link:
        page.goto(link)
        expect(page.get_by_text("No agent is at work")).to_be_visible()
        mate, agent = at_work(shop, prompt="Add currency support to invoices")

        page.get_by_role("button", name=f"Brake {mate.name}").click()
        expect(page.get_by_text("Its tool calls are denied")).to_be_visible()
        assert agent.denial()
        page.get_by_role("button", name="Release").click()
        expect(page.get_by_text("Its tool calls are denied")).to_be_hidden()
        assert agent.runs("ls") == "runs"

        page.get_by_role("link", name="Message", exact=True).click()
        page.locator("#to").select_option("@sam")
        page.locator("textarea").fill("Half a thought")
        Mate(shop, shop.annex, person="priya").begin().team("notify", "all", "Good morning")
        expect(page.locator("#messages")).to_contain_text("Good morning")
        expect(page.locator("#to")).to_contain_text("priya")
        page.keyboard.type(", finished")
        page.get_by_role("button", name="Send").click()
        expect(page.locator("#messages")).to_contain_text("to sam")
        assert "Half a thought, finished" in mate.say()

    expect(page.get_by_text("The server does not answer")).to_be_visible()
