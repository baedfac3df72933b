"""Work that is squashed, rebased, thrown away or committed in passing, and what others are told of it."""

import shutil
import subprocess

import pytest

from methodpack.team.history import GitHistory
from tests.machine import read, write
from tests.team.crew import AFTER, BEFORE, BILLING, INVOICES, STOCK, Mate

SCHEMA = "db/schema.prisma"
MODELS = "model Invoice {\n  total Int\n}\n\nmodel Shelf {\n  size Int\n}\n"


def levels(shop, folder):
    return {each["path"]: each["level"] for each in shop.team("who", ".", cwd=folder)["edits"]}


def awaited(shop, folder):
    impacts = shop.team("impacts", "--all", cwd=folder)["impacts"]
    return [change["path"] for each in impacts for change in each["changes"]]


def saved(shop, folder, name, text):
    """Commit a file by hand, and share that."""
    write(folder / name, text)
    shop.commit(folder)
    shop.team("sync", cwd=folder)


def test_a_branch_has_arrived_when_it_is_squashed_among_other_changes_and_stays_so(shop):
    write(shop.project / SCHEMA, MODELS)
    shop.commit()
    feature = shop.worktree("feature", "currency")
    shop.team("sync", cwd=feature)
    for field in ("currency: string", "currency: number"):
        write(feature / BILLING, BEFORE.replace("total: number", f"total: number, {field}"))
        saved(shop, feature, SCHEMA, MODELS.replace("total Int", f"total Int\n  {field}"))
    for name in (BILLING, SCHEMA):
        write(shop.project / name, f"{read(shop.project / name)}\nenum Unit {{}}\n")
    shop.commit()
    assert len(awaited(shop, shop.project)) == 4

    shop.git("merge", "--squash", "currency")
    shop.commit()

    assert awaited(shop, shop.project) == []
    assert set(levels(shop, shop.project).values()) == {"sequential"}
    for name in (BILLING, SCHEMA):
        write(shop.project / name, read(shop.project / name).replace("currency", "unit"))
    shop.commit()
    assert awaited(shop, shop.project) == []
    assert set(levels(shop, shop.project).values()) == {"sequential"}


@pytest.mark.parametrize("other_work", ["", "// Counted.\n"])
def test_work_has_arrived_in_a_clone_that_never_had_its_commits(shop, other_work):
    shop.git("clone", shop.project, clone := shop.root / "clone")
    shop.team("sync", cwd=clone)
    saved(shop, clone, STOCK, "const shelves = 5\n")
    assert levels(shop, shop.project) == {STOCK: "warm"}

    for text in (f"{other_work}const shelves = 5\n", "const shelves = 6\n"):
        write(shop.project / STOCK, text)
        shop.commit()

    assert levels(shop, shop.project) == {STOCK: "sequential"}


def test_a_later_commit_that_is_no_news_here_does_not_hide_an_earlier_one(shop):
    shop.team("sync")
    saved(shop, shop.project, BILLING, f"{AFTER}export function draft() {{}}\n")
    saved(shop, shop.project, BILLING, AFTER)
    saved(shop, shop.annex, BILLING, f"// Money.\n{BEFORE}")

    assert awaited(shop, shop.annex) == [BILLING]
    assert "currency: string" in shop.run("team", "impacts", cwd=shop.annex).out


def test_a_commit_is_of_the_branch_that_it_was_made_on(shop):
    author = Mate(shop).begin()
    author.edits(BILLING, AFTER)
    shop.settle()
    for step in (["checkout", "-b", "currency"], ["commit", "-am", "Add currency"], ["checkout", "main"]):
        shop.git(*step)

    author.ran()

    found = author.team("changes")
    assert [each["branch"] for each in (*found["changes"], *found["commits"])] == ["currency"] * 2


def test_a_commit_keeps_its_branch_through_a_rebase_that_stops_at_a_conflict(shop):
    shop.team("sync", cwd=shop.annex)
    for folder, text in ((shop.project, BEFORE.replace("string", "Text")), (shop.annex, AFTER)):
        write(folder / BILLING, text)
        shop.commit(folder)
    with pytest.raises(subprocess.CalledProcessError):
        shop.git("rebase", "main", cwd=shop.annex)
    shop.team("sync", cwd=shop.annex)

    write(shop.annex / BILLING, AFTER)
    shop.git("add", BILLING, cwd=shop.annex)
    shop.git("-c", "core.editor=true", "rebase", "--continue", cwd=shop.annex)
    shop.team("sync", cwd=shop.annex)

    (change,) = (each for each in shop.team("changes")["changes"] if each["folder"] == shop.annex.name)
    assert (change["branch"], change["commit"]) == ("dashboard", shop.git("rev-parse", "dashboard").strip())


@pytest.mark.parametrize("is_squashed", [True, False])
def test_a_deleted_branchs_change_stands_only_if_the_remote_has_taken_it(shop, is_squashed):
    feature = shop.worktree("feature", "currency")
    shop.team("sync", cwd=feature)
    saved(shop, feature, BILLING, AFTER)
    if is_squashed:
        squashed = shop.git("commit-tree", "-p", "main", "-m", "Currency (#7)", "currency^{tree}").strip()
        shop.git("update-ref", "refs/remotes/origin/main", squashed)

    shop.git("checkout", "--detach", "main", cwd=feature)
    shop.git("branch", "-D", "currency")

    assert [each["status"] for each in shop.team("changes")["changes"]] == ["merged"] * is_squashed


def test_an_odd_name_is_not_taken_for_gits_answer(shop):
    git = GitHistory(str(shop.project), shop.env)
    found = git.blobs(["HEAD:two\nlines", "HEAD:my blob", f"HEAD:{BILLING}"])
    assert [each.data for each in found] == [None, None, BEFORE.encode()]


def test_the_dependent_that_i_work_on_is_found_among_many(shop):
    for number in range(60):
        write(shop.project / f"apps/admin/{number}.ts", read(shop.project / INVOICES))
    shop.commit()
    shop.git("merge", "main", cwd=shop.annex)
    reader = Mate(shop, shop.annex).begin()
    reader.edits(INVOICES)
    shop.team("sync")

    saved(shop, shop.project, BILLING, AFTER)

    (impact,) = reader.team("impacts")["impacts"]
    assert (impact["priority"], impact["dependents"][0], len(impact["dependents"])) == ("high", INVOICES, 61)
    assert "Impact on" in reader.reads(INVOICES)["context"]
    assert len(shop.team("impact-of", BILLING)["files"][0]["dependents"]) == 61


def test_the_impact_of_a_merge_of_many_files_and_of_a_folder(shop):
    for number in range(60):
        write(shop.annex / f"docs/{number}.md", "Text\n")
    write(shop.annex / BILLING, AFTER)
    shop.commit(shop.annex)
    shop.git("merge", "--no-ff", "-m", "Merge", "dashboard")

    for words in (["--commit", "dashboard"], ["--commit", "HEAD"], ["packages"]):
        files = shop.team("impact-of", *words)["files"]
        assert [(each["path"], each["dependents"]) for each in files] == [(BILLING, [INVOICES])], words


def test_a_project_keeps_what_it_had_when_it_gets_its_first_remote(shop):
    mate = Mate(shop).begin()
    shop.run("task", "add", "Show the currency")
    shop.team("decide", "Amounts are cents")
    shop.team("claim", STOCK, "--hard", cwd=shop.annex)
    shop.team("mute", "docs")

    shop.git("remote", "add", "origin", f"https://example.com/{shop.root.name}.git")

    assert len(shop.team("decisions")["decisions"]) == 1
    assert "hard claim" in mate.say() + mate.tries(STOCK)["deny"]
    status = shop.team("status", cwd=shop.annex)
    assert (status["tasks"], status["mutes"], len(status["conversations"])) == (1, ["docs"], 1)


def test_another_repository_in_the_same_folder_inherits_nothing(shop):
    shop.team("decide", "Amounts are cents")
    shutil.rmtree(shop.project / ".git")
    write(shop.project / "other.txt", "Another project\n")
    shop.commit()
    shop.git("remote", "add", "origin", f"https://example.com/{shop.root.name}.git")
    assert shop.team("decisions")["decisions"] == []


def test_a_pull_is_not_in_my_handoff_even_if_its_subject_is_like_mine(shop):
    mate = Mate(shop).begin("Add currency support to invoices")
    shop.pass_time(60)
    for folder, name, day in ((shop.annex, "pulled.txt", 1), (shop.project, "mine.txt", 2)):
        write(folder / name, "Text\n")
        shop.git("add", name, cwd=folder)
        shop.git("commit", "-m", "wip", f"--date=2026-01-0{day}T12:00Z", cwd=folder)
    shop.git("rebase", "dashboard")

    record = mate.team("handoff")["handoff"]["record"]

    assert "mine.txt" in str(record["files"]) and "pulled.txt" not in str(record["files"])
    done = [each for each in record["work"]["done"] if each.endswith("wip")]
    assert done == [f"Committed {shop.git('log', '-1', '--format=%h').strip()} wip"]
