"""Interface changes, and whom they reach."""

import pytest

from methodpack import impact
from tests.machine import write
from tests.team.crew import (
    AFTER,
    AT_ONCE,
    BEFORE,
    BILLING,
    FILES,
    INVOICES,
    SIGNATURE,
    STOCK,
    Mate,
    eventually,
)

AREAS = """
[areas]
contracts = "packages/contracts/**"
dashboard = { paths = ["apps/dashboard/**"] }
store = ["apps/store/**"]

[owners]
dashboard = "arjun"
store = ["lee"]
"""


def test_the_worker_finds_a_change_and_it_is_told_once_at_each_moment(shop):
    author, reader = Mate(shop).begin(), Mate(shop, shop.annex).begin()
    reader.edits(INVOICES)
    author.edits(BILLING, AFTER)
    eventually(lambda: [each for each in shop.facts() if hasattr(each, "symbols")])

    assert (reader.say(), reader.reads(INVOICES)) == ("", {}), "it has not been stable for three minutes"
    shop.pass_time(4 * 60)
    news = reader.say()
    assert SIGNATURE in news and f"Your dependents: {INVOICES}" in news
    assert reader.reads(STOCK) == author.reads(INVOICES) == {}
    assert f"Impact on {INVOICES}" in reader.reads(INVOICES)["context"]

    author.commits()
    assert (reader.say(), reader.reads(INVOICES), reader.edits(INVOICES)) == ("", {}, "")
    assert "(committed " in Mate(shop, shop.annex).start()


def test_hosts_that_cannot_be_told_before_a_call_are_told_after_it_or_by_a_denial(shop):
    author = Mate(shop).begin()
    author.edits(BILLING, AFTER)
    author.commits()
    opencode, kimi, codex = (Mate(shop, shop.annex, host) for host in ("opencode", "kimi-code", "codex"))

    assert opencode.tries(INVOICES) == {}
    assert [SIGNATURE in opencode.edits(INVOICES) for _ in range(2)] == [True, False]
    assert kimi.reads(INVOICES) == {}
    assert SIGNATURE in kimi.tries(INVOICES)["deny"]
    assert SIGNATURE in codex.ran(f"sed -n '1,20p' {INVOICES} | head")


@pytest.mark.parametrize("way", ["checkout", "comment", "revert", "reset"])
def test_a_change_that_is_taken_back_is_withdrawn(empty, way):
    shop = empty.open(AT_ONCE)
    author, reader = Mate(shop).begin(), Mate(shop, shop.annex).begin()
    author.edits(BILLING, AFTER)
    if way in ("revert", "reset"):
        author.commits()
    assert len(reader.team("impacts")["impacts"]) == 1

    if way == "comment":
        author.edits(BILLING, f"// Money.\n{BEFORE}")
    else:
        shop.git(
            way, *{"checkout": ["."], "revert": ["--no-edit", "HEAD"], "reset": ["--hard", "HEAD^"]}[way]
        )
        author.ran()

    assert reader.team("impacts")["impacts"] == []
    assert reader.reads(INVOICES) == {}


@pytest.mark.parametrize("way", ["merge", "squash", "ack"])
def test_an_impact_ends_when_it_is_in_my_branch_or_acknowledged(shop, way):
    author, reader = Mate(shop).begin(), Mate(shop, shop.annex).begin()
    author.edits(BILLING, AFTER)
    author.edits("db/schema.prisma", "model Invoice { currency String }\n")
    author.commits()
    (found,) = reader.team("impacts")["impacts"]
    assert [each["path"] for each in found["changes"]] == ["db/schema.prisma", BILLING]

    if way == "ack":
        reader.team("impacts", "--ack", found["id"][:5])
    else:
        shop.git("merge", *["--squash"] * (way == "squash"), "main", cwd=shop.annex)
        reader.edits(BILLING)

    assert reader.team("impacts")["impacts"] == []
    assert {each["name"] for each in shop.team("changes")["changes"]} == {author.name}
    author.edits(BILLING, AFTER.replace("total: number", "total: string"))
    shop.pass_time(4 * 60)
    assert len(reader.team("impacts")["impacts"]) == 1


def test_a_change_is_followed_through_amend_push_and_merge(shop):
    author = Mate(shop, shop.annex).begin()
    author.edits(BILLING, AFTER)
    shop.git("init", "--bare", shop.root / "remote")
    steps = [
        (shop.annex, "commit", "-am", "Add currency"),
        (shop.annex, "commit", "--amend", "-m", "Add the currency"),
        (shop.annex, "push", shop.root / "remote", "HEAD:dashboard"),
        (shop.annex, "fetch", shop.root / "remote", "dashboard:refs/remotes/origin/dashboard"),
        (shop.project, "merge", "dashboard"),
    ]
    seen = []
    for folder, *words in [(shop.annex, "status"), *steps]:
        shop.git(*words, cwd=folder)
        (change,) = author.team("changes")["changes"]
        seen.append(change["status"])
    assert seen == ["uncommitted", "committed", "committed", "committed", "pushed", "merged"]
    assert change["commit"] == shop.git("rev-parse", "HEAD").strip()


def test_an_impact_goes_to_the_owner_and_to_a_declared_consumer(empty):
    shop = empty.open(AREAS)
    author = Mate(shop, person="priya").begin()
    author.edits(BILLING, AFTER)
    author.commits()

    def priority(person):
        found = shop.team("impacts", "--all", cwd=shop.annex, env={"METHODPACK_PERSON": person})
        return [(each["priority"], each["score"]) for each in found["impacts"]]

    assert (priority("arjun"), priority("lee")) == ([("high", 5)], [("low", 0)])
    assert SIGNATURE not in Mate(shop, shop.annex, person="lee").start()
    write(shop.annex / "methodpack.toml", f'{AREAS}\n[depends]\nstore = ["contracts"]\n')
    assert priority("lee") == [("normal", 4)]
    (file,) = shop.team("impact-of", "--commit", "HEAD")["files"]
    assert (file["dependents"], file["people"]) == ([INVOICES], ["arjun"])
    assert shop.team("impact-of", BILLING)["files"][0]["dependents"] == [INVOICES]


def test_a_dependent_that_only_my_worktree_has_is_found(shop):
    author, reader = Mate(shop).begin(), Mate(shop, shop.annex).begin()
    author.edits(BILLING, AFTER)
    author.commits()
    reader.edits(
        STOCK, 'import { createInvoice } from "../../packages/contracts/billing"\ncreateInvoice(1)\n'
    )
    shop.settle()
    assert SIGNATURE in reader.reads(STOCK)["context"]


def test_dependents_are_sought_again_only_after_an_edit_that_could_add_or_remove_one(apart, monkeypatch):
    apart.team("sync")
    write(apart.project / BILLING, AFTER)
    apart.commit()
    apart.team("sync")
    searches, search = [], impact.dependents
    monkeypatch.setattr(impact, "dependents", lambda *given: searches.extend(given[1]) or search(*given))

    def after_writing(text):
        write(apart.annex / STOCK, text)
        apart.team("sync", cwd=apart.annex)
        return apart.team("impacts", cwd=apart.annex)["impacts"][0]["dependents"], len(searches)

    assert after_writing("const shelves = 5\n") == after_writing("const shelves = 6\n") == ([INVOICES], 1)
    assert after_writing(FILES[INVOICES]) == ([STOCK, INVOICES], 2)
    assert after_writing("const shelves = 7\n") == ([INVOICES], 3)

    for body in ("return 1", "return 2"):
        write(apart.annex / "apps/store/count.ts", f"export function count() {{ {body} }}\n")
        apart.team("sync", cwd=apart.annex)
    assert [each.symbol for each in searches[3:]] == ["count"]


def test_a_contract_file_is_told_with_its_diff_unless_the_project_forbids_that(empty):
    shop = empty.open(AT_ONCE)
    author = Mate(shop).begin()
    author.edits("api.proto", "message Invoice { string currency = 2; }\n")
    assert shop.team("changes")["changes"][0]["diff"].endswith("+message Invoice { string currency = 2; }")

    shop.configure('[contracts]\nglobs = ["+*.sql"]\n')
    author.edits("tables.sql", "create table invoices ();\n")
    shop.settle()
    shop.configure('[privacy]\nsend_diffs = "none"\n')
    author.edits("other.proto", "message Stock {}\n")
    assert {each["path"]: bool(each["diff"]) for each in shop.team("changes")["changes"]} == {
        "api.proto": True,
        "tables.sql": False,
        "other.proto": False,
    }


def test_a_commit_is_not_lost_when_another_worktree_looks_before_its_own_hook_has_run(shop):
    author, reader = Mate(shop).begin(), Mate(shop, shop.annex).begin()
    author.edits(STOCK)
    shop.settle()
    write(shop.project / BILLING, AFTER)
    shop.git("commit", "-am", "Add currency")
    reader.team("status")

    author.ran("sed -i ... && git commit && make test")

    assert len(reader.team("impacts")["impacts"]) == 1
