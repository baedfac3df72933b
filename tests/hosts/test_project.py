"""A pack installed in a project, as the real hosts see it."""

import pytest

from tests.hosts.nine import EVERY_HOST, RULES, times_listed
from tests.hosts.rig import HOSTS, Answer, ask
from tests.machine import BOOTSTRAP, Machine, snapshot, write

POINTER = "Start with the skill `using-joinery`"
OWN = "Keep the shop swept."
# dsh has a gate, but loads plugins only from the home folder.
GATED_HERE = ("claude-code", "opencode", "copilot", "pi", "qwen")


def in_trusted_project(machine: Machine, host: str) -> Answer:
    env = {"COPILOT_ALLOW_ALL": "true"} if host == "copilot" else {}
    return ask(host, machine.home, machine.project, env=env, flags=["--approve"] if host == "pi" else [])


def project_with(root, own_file: str, *hosts: str) -> Machine:
    machine = Machine(root)
    machine.git("init")
    write(machine.project / own_file, f"{OWN}\n")
    machine.run("install", machine.pack(), "--scope=project", *hosts)
    return machine


@pytest.fixture(scope="module")
def shop(tmp_path_factory) -> Machine:
    machine = project_with(tmp_path_factory.mktemp("shop"), "AGENTS.md", *EVERY_HOST)
    contents = [content for _, content in snapshot(machine.project).values() if isinstance(content, bytes)]
    assert not any(str(machine.root).encode() in content for content in contents)
    return machine


@pytest.mark.parametrize("host", HOSTS)
def test_gates_give_the_bootstrap_and_other_hosts_get_the_pointer(shop: Machine, host: str) -> None:
    text = in_trusted_project(shop, host).text

    assert text.count(BOOTSTRAP) == (host in GATED_HERE)
    # Gemini reads no AGENTS.md, and Copilot reads both that and the GEMINI.md made for Gemini.
    assert text.count(RULES) == text.count(POINTER) == (2 if host == "copilot" else 1)
    assert text.count(OWN) == (host != "gemini")
    assert times_listed(host, text, "glue") == 1


@pytest.mark.parametrize("host", GATED_HERE)
def test_a_teammate_without_methodpack_gets_the_block_and_no_error(
    shop: Machine, host: str, tmp_path
) -> None:
    answer = in_trusted_project(Machine(tmp_path, project=shop.project), host)

    assert answer.exit_code == 0, answer
    assert "hook" not in (answer.stdout + answer.stderr).lower()
    assert POINTER in answer.text and BOOTSTRAP not in answer.text


def test_an_agents_md_made_for_codex_hides_claude_md_from_nobody(tmp_path) -> None:
    readers = ("claude-code", "opencode", "pi")
    machine = project_with(tmp_path, "CLAUDE.md", *(f"--host={host}" for host in ("codex", *readers)))

    for host in readers:
        text = in_trusted_project(machine, host).text
        assert [text.count(each) for each in (OWN, RULES, BOOTSTRAP)] == [1, 1, 1], host


def test_a_pack_at_two_scopes_gives_its_bootstrap_once(tmp_path) -> None:
    hosts = [f"--host={host}" for host in GATED_HERE]
    machine = project_with(tmp_path, "AGENTS.md", *hosts)
    machine.run("install", machine.pack(), *hosts)

    assert {in_trusted_project(machine, host).text.count(BOOTSTRAP) for host in GATED_HERE} == {1}
