"""What each real host sends after one user-scope install into all nine."""

import shutil

import pytest

from methodpack.doctor.live.replies import Reply
from tests.hosts.nine import EVERY_HOST, GATED, GLUE, OWN_WORDS, RULES, SLIM, lived_in, talk, times_listed
from tests.hosts.rig import HOSTS, Shell
from tests.machine import BOOTSTRAP, Machine, read

# Kimi and Copilot expand a skill's name only in their interactive screens.
CALLS = {
    "claude-code": ("/glue", ()),
    "codex": ("$glue", ()),
    "gemini": ("/glue", ()),
    "opencode": ("now", ("--command", "glue")),
    "dsh": ("/glue", ()),
    "pi": ("/skill:glue", ()),
    "qwen": ("/glue", ()),
}
LIVE_SYNTAX = 'Never !{touch ran} nor @{notes.txt} nor {{args}}, and keep """ and \\n.'


def call_glue(machine: Machine, host: str) -> str:
    prompt, flags = CALLS.get(host, ("hello", ()))
    return talk(machine, host, prompt, flags=flags).text


@pytest.fixture(scope="module")
def auto(tmp_path_factory) -> Machine:
    machine = lived_in(tmp_path_factory.mktemp("auto"))
    machine.run("install", machine.pack(), *EVERY_HOST)
    machine.run("install", *EVERY_HOST)
    return machine


@pytest.fixture(scope="module")
def explicit(tmp_path_factory) -> Machine:
    machine = lived_in(tmp_path_factory.mktemp("explicit"))
    machine.run("install", machine.pack(), *EVERY_HOST)
    machine.run("install", *EVERY_HOST)
    machine.run("activation-mode", "explicit")
    return machine


@pytest.fixture(scope="module")
def strict(tmp_path_factory) -> Machine:
    machine = lived_in(tmp_path_factory.mktemp("strict"))
    machine.run("install", machine.pack(glue=f"{GLUE}\n{LIVE_SYNTAX}"), *EVERY_HOST)
    machine.run("activation-mode", "explicit", "--strict")
    return machine


def aegis_bootstrap(machine: Machine) -> str:
    return max(
        read(machine.home / ".codex/skills/using-aegis/SKILL.md").split("---\n", 2)[2].splitlines(), key=len
    )


@pytest.mark.parametrize("host", HOSTS)
def test_auto_sends_the_bootstrap_the_rules_and_each_skill_once(auto: Machine, host: str) -> None:
    text = talk(auto, host).text

    assert text.count(BOOTSTRAP) == text.count(aegis_bootstrap(auto)) == 1
    assert text.count(RULES) == 1
    assert [times_listed(host, text, skill) for skill in ("using-joinery", "measure", "glue")] == [1, 1, 1]
    assert "aegis mode: auto; tdd_mode: off" in text
    assert text.count(OWN_WORDS[host]) == 1


@pytest.mark.parametrize("host", HOSTS)
def test_explicit_sends_no_bootstrap_and_leaves_skills_listed_and_callable(
    explicit: Machine, host: str
) -> None:
    text = call_glue(explicit, host)

    assert BOOTSTRAP not in text and aegis_bootstrap(explicit) not in text and RULES not in text
    assert text.count(SLIM) == 1
    assert times_listed(host, text, "measure") == 1
    assert "aegis-brainstorming" in text
    assert text.count(OWN_WORDS[host]) == 1
    # Headless Gemini expands commands, which strict mode writes, but not skills.
    assert (GLUE in text) == (host in CALLS and host != "gemini")


@pytest.mark.parametrize("host", HOSTS)
def test_strict_hides_the_skills_but_the_user_can_call_one(strict: Machine, host: str) -> None:
    text = call_glue(strict, host)

    assert BOOTSTRAP not in text and "joinery mode" not in text
    assert times_listed(host, text, "measure") == 0
    assert text.count(OWN_WORDS[host]) == 1
    assert (GLUE in text) == (host in CALLS)
    assert ('keep """ and \\n.' in text) == (host in CALLS)
    assert not (strict.project / "ran").exists()


@pytest.fixture(scope="module")
def uninstalled(tmp_path_factory) -> Machine:
    machine = lived_in(tmp_path_factory.mktemp("uninstalled"))
    before = machine.snapshot()
    machine.run("install", machine.pack(), *EVERY_HOST)
    machine.run("activation-mode", "explicit", "--strict")
    machine.run("activation-mode", "auto")
    machine.run("uninstall", "joinery")
    assert machine.snapshot() == before
    return machine


@pytest.mark.parametrize("host", HOSTS)
def test_every_host_starts_normally_after_uninstall(uninstalled: Machine, host: str) -> None:
    answer = talk(uninstalled, host)

    assert answer.exit_code == 0, answer
    assert "joinery" not in answer.text
    assert answer.text.count(OWN_WORDS[host]) == 1


def test_one_file_linked_for_three_hosts_gives_each_the_bootstrap_once(tmp_path) -> None:
    machine, hosts = lived_in(tmp_path), ("claude-code", "codex", "gemini")
    for name in (".codex/AGENTS.md", ".gemini/GEMINI.md"):
        (machine.home / name).unlink()
        (machine.home / name).symlink_to("../dotfiles/claude.md")
    machine.run("install", machine.pack(), *(f"--host={host}" for host in hosts))

    for host in hosts:
        text = talk(machine, host).text
        assert [text.count(each) for each in (BOOTSTRAP, RULES, "Answer in haiku.")] == [1, 1, 1], host


def test_each_hosts_own_variable_moves_the_install(tmp_path) -> None:
    machine = Machine(tmp_path)
    names = "CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME OPENCODE_CONFIG_DIR KIMI_CODE_HOME DSH_HOME"
    env = {
        name: str(tmp_path / name) for name in f"{names} COPILOT_HOME PI_CODING_AGENT_DIR QWEN_HOME".split()
    }
    machine.run("install", machine.pack(), *EVERY_HOST, env=env)
    assert machine.snapshot() == {}

    for host in HOSTS:
        text = talk(machine, host, env=env).text
        assert (text.count(BOOTSTRAP), text.count(RULES), times_listed(host, text, "glue")) == (1, 1, 1), host


def test_dsh_moves_between_its_three_profiles(tmp_path) -> None:
    machine = lived_in(tmp_path)
    machine.run("install", machine.pack(), "--host=dsh")

    machine.run("profile", "use", "dsh-bundle-deferred")
    working = talk(machine, "dsh", script=[Shell("true"), Shell("true"), Reply()])
    assert [turn.text.count(BOOTSTRAP) for turn in working.turns] == [0, 1, 1]
    assert len(talk(machine, "dsh").turns) == 1, "a plain answer must not cost another model call"

    machine.run("profile", "use", "dsh-direct")
    text = talk(machine, "dsh").text
    assert (text.count(BOOTSTRAP), times_listed("dsh", text, "glue")) == (0, 1)
    assert not (machine.home / ".dsh/methodpack").exists()
    assert read(machine.home / ".dsh/cordis.patch.yml") == "# mine\n[]\n"


def test_dshs_deferred_bootstrap_comes_again_after_compaction(tmp_path) -> None:
    machine = lived_in(tmp_path)
    machine.run("install", machine.pack(), "--host=dsh-bundle-deferred")
    overflow = Reply("This model's maximum context length is 9000 tokens.", status=400)
    script = [Shell("seq 3000"), Shell("seq 3000"), overflow, Reply("SUMMARY"), Shell("true"), Reply()]

    answer = talk(machine, "dsh", script=script)

    compacted = [turn.text for turn in answer.turns if "SUMMARY" in turn.text]
    assert [text.count(BOOTSTRAP) for text in compacted] == [0, 1], answer


def test_shims_stay_out_of_the_way_when_methodpack_is_gone(tmp_path) -> None:
    machine, hosts = Machine(tmp_path), ("opencode", "dsh", "pi")
    machine.run("install", machine.pack(), *(f"--host={host}" for host in hosts))
    shutil.rmtree(machine.home / ".local/share/methodpack")

    for host in hosts:
        answer = talk(machine, host)
        assert (answer.exit_code, answer.text.count(BOOTSTRAP)) == (0, 0), answer


# Headless dsh cannot resume.
@pytest.mark.parametrize("host", [host for host in GATED if host != "dsh"])
def test_a_resumed_conversation_holds_the_bootstrap_once(auto: Machine, host: str) -> None:
    talk(auto, host, "FIRST-PROMPT")

    text = talk(auto, host, flags=["--continue"]).text

    assert "FIRST-PROMPT" in text
    assert text.count(BOOTSTRAP) == 1
