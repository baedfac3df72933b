"""The guide and the README's run, with the real hosts that they name."""

from tests.hosts.test_live import set_up
from tests.machine import write
from tests.manual import examples, follow, guide


def test_the_guide_leads_from_nothing_to_a_proven_install(tmp_path):
    opening, typed = guide()
    follow(set_up(tmp_path), typed, opening)


def test_the_readmes_run_is_real(tmp_path):
    machine = set_up(tmp_path)
    (machine.project / "AGENTS.md").unlink()
    write(machine.home / ".claude/CLAUDE.md", "Answer briefly.\n")
    follow(machine, [each for each in examples("README.md") if each.shown is not None])
