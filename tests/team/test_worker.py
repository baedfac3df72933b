"""When the worker is waited for, and what it does about a worktree that is gone."""

import time

from methodpack.runtime.places import locate
from methodpack.team import briefing, identity
from methodpack.team.board import Board
from tests.team.crew import AFTER, BILLING, INVOICES, STOCK, Mate


def test_a_prompt_waits_for_the_worker_only_when_it_has_an_impact_to_tell(shop):
    def waits():
        with shop.store() as store:
            board = Board(store, identity.desk_at(locate(shop.env, str(shop.annex))), time.time())
            return [briefing.needs_worker(board, is_digest) for is_digest in (True, False)]

    author = Mate(shop).begin()
    Mate(shop, shop.annex).edits(INVOICES)
    author.edits(STOCK, "export const shelves = 4\n")
    author.commits()
    shop.settle()
    assert waits() == [False, False], "nothing here uses it"

    author.edits(BILLING, AFTER)
    author.commits()
    assert waits() == [True, True]


def test_a_removed_worktrees_commits_stand_until_its_branch_is_deleted(shop):
    author = Mate(shop, shop.annex).begin()
    author.edits(BILLING, AFTER)
    author.commits()
    author.send("end")

    shop.git("worktree", "remove", "--force", shop.annex)
    assert len(shop.team("impacts")["impacts"]) == 1
    shop.git("branch", "-D", "dashboard")

    assert shop.team("impacts")["impacts"] == shop.team("who", ".")["edits"] == []
