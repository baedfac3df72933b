"""The manual's links lead somewhere, and its examples print what it says. No host is needed."""

import re

import pytest
from markdown_it import MarkdownIt

from tests.manual import ROOT, examples, follow, guide

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def links(page):
    inline = (child for token in parse(page) for child in token.children or ())
    targets = (each.attrs.get("href") or each.attrs.get("src") for each in inline)
    return [target for target in targets if target and not re.match(r"\w+:", target)]


def anchors(page):
    """The headings, spelt as GitHub spells them in a link."""
    tokens = parse(page)
    headings = (tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_links_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links(ROOT / "README.md")}
    assert set(PAGES[1:]) - linked == set()


def test_the_guide_works_as_shown_and_stays_in_its_practice_home(machine):
    opening, typed = guide()
    before = machine.snapshot(ours=True)
    follow(machine, [each for each in typed if "--live" not in each.command], opening)
    assert machine.snapshot(ours=True) == before


@pytest.mark.parametrize("page", ["activation", "doctor", "hosts", "packs"])
def test_a_pages_transcripts_are_real(machine, page):
    machine.run("install", "--host", "claude-code")
    follow(machine, [each for each in examples(f"docs/{page}.md") if each.shown is not None])
