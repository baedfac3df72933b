"""The mode on hosts without a gate, and in conversations that are already running."""

import json
import subprocess

import pytest

from methodpack.runtime import conversations, news_records
from tests.machine import BOOTSTRAP, read, write

RULES = "The joinery method pack is active."
STAND_DOWN = "Set aside the standing joinery rules"


class Talk:
    """One conversation, which calls the launcher as a host does."""

    def __init__(self, machine, host="claude-code", session="one", scope="user", **env):
        self.machine, self.words, self.env = machine, [host, scope, "joinery"], env
        self.payload = {"session_id": session, "cwd": str(machine.project)}
        self.opening = self.hook("start", source="startup")

    def hook(self, event, **more):
        done = subprocess.run(
            ["sh", self.machine.home / ".local/share/methodpack/hook", event, *self.words],
            input=json.dumps(self.payload | more, indent=1),
            env=self.machine.env | self.env,
            capture_output=True,
            text=True,
            check=True,
        )
        assert not done.stderr
        reply = json.loads(done.stdout or "{}")
        return reply.get("message") or reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def prompt(self, text="go on"):
        return self.hook("news", prompt=text)


def install(machine, host="claude-code", mode="explicit", *flags):
    machine.run("install", machine.pack(), f"--host={host}", f"--mode={mode}", *flags)


def without_python(machine):
    """Put a program in Python's place that says so when it is started."""
    tell_tale = write(machine.root / "python", "#!/bin/sh\necho started >&2\n")
    tell_tale.chmod(0o755)
    write(machine.home / ".local/share/methodpack/interpreters", f"{tell_tale}\n{tell_tale}\n")


def test_attach_and_detach_reach_each_running_conversation_once(machine):
    install(machine)
    talks = [Talk(machine, session=each) for each in ("one", "two")]
    machine.run("attach")
    for talk in talks:
        text = talk.prompt('A "session_id": "two", $(date) `x` \\ and\nEND\n' * 500)
        assert (text.count(RULES), text.count(BOOTSTRAP), talk.prompt()) == (1, 1, "")
    machine.run("detach")
    assert (talks[0].prompt().startswith(STAND_DOWN), talks[0].prompt()) == (True, "")
    machine.run("undo")
    assert talks[0].prompt() == "The joinery rules apply again.\n\njoinery mode: auto"
    assert talks[1].prompt() == ""


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini", "kimi-code"])
@pytest.mark.parametrize("attached", [False, True])
def test_with_nothing_to_say_a_prompt_starts_no_python(machine, host, attached):
    install(machine, host, "auto")
    if attached:
        machine.run("attach", "a \\ label")
    talk = Talk(machine, host)
    without_python(machine)
    assert talk.prompt() == talk.prompt("long " * 9000) == ""
    machine.run("detach" if attached else "attach")
    with pytest.raises(AssertionError, match="started"):
        talk.prompt()


def test_the_agent_that_runs_attach_is_not_told_again(machine):
    install(machine)
    own, other = Talk(machine), Talk(machine, session="two")
    assert BOOTSTRAP in machine.run("attach", env={"CLAUDE_CODE_SESSION_ID": "one"}).out
    assert (own.prompt(), BOOTSTRAP in other.prompt()) == ("", True)


def test_another_workspace_and_a_variable_are_not_moved_by_attach(machine):
    install(machine)
    pinned, here = Talk(machine, JOINERY_ACTIVATION_MODE="explicit"), Talk(machine, session="two")
    machine.run("attach", cwd=machine.pack())
    assert here.prompt() == ""
    machine.run("attach")
    assert pinned.prompt() == ""


def test_a_conversation_without_a_record_gets_no_second_bootstrap(machine):
    install(machine, mode="auto")
    talk = Talk(machine)
    write(next(machine.home.glob(".local/state/methodpack/told/one/*")), "damaged")
    machine.run("attach")
    assert talk.prompt() == ""


def test_a_pack_at_two_scopes_speaks_once(machine):
    install(machine)
    install(machine, "claude-code", "explicit", "--scope=project")
    user, project = Talk(machine), Talk(machine, scope="project")
    machine.run("attach")
    assert BOOTSTRAP in user.prompt()
    without_python(machine)
    assert project.prompt() == ""


@pytest.mark.parametrize("host", ["codex", "gemini", "kimi-code"])
def test_a_host_without_a_gate_is_sent_only_the_difference(machine, host):
    def said(session, **env):
        talk = Talk(machine, host, session, **env)
        text = talk.opening + talk.prompt()
        assert talk.prompt() == ""
        return text

    machine.run("install", machine.pack(), f"--host={host}")
    write(machine.pack() / "pack.toml", '[settings.wood]\ndefault = "oak"\nvalues = ["oak", "ash"]\n')
    machine.run("upgrade")
    assert (said("a"), said("b", JOINERY_WOOD="ash")) == ("", "joinery mode: auto; wood: ash")
    write(config := machine.home / ".config/methodpack/config.toml", 'activation_mode = "explicit"\n')
    assert said("c").startswith(STAND_DOWN)
    machine.run("sync")
    assert said("d") == ""
    config.unlink()
    assert [said("e").count(each) for each in (RULES, BOOTSTRAP, "mode: auto")] == [1, 1, 1]


def test_status_names_what_a_host_cannot_follow(machine):
    machine.run("install", machine.pack(), *(f"--host={each}" for each in ("codex", "gemini", "cursor")))
    machine.run("install", "--host=kimi-code", "--scope=project")
    packs = machine.run("status", "--json").json["packs"]
    advice = {each["host"]: " ".join(each["advice"]) for pack in packs for each in pack["hosts"]}
    assert advice["gemini"] == ""
    assert "a variable" in advice["codex"] and "await your approval" in advice["codex"]
    assert "running conversation" in advice["cursor"] and "a variable" not in advice["cursor"]
    assert "in a project" in advice["kimi-code"]
    assert not [each for each in machine.findings() if each["host"] == "codex"]


def test_required_rules_outlast_a_personal_explicit(machine):
    install(machine, "claude-code", "auto", "--scope=project")
    machine.run("activation-mode", "auto", "--required", "--scope=project", "--pack=joinery")
    assert "required = true" in read(machine.project / "methodpack.toml")
    machine.run("activation-mode", "explicit", "--scope=local")
    for text in (machine.gate(), machine.run("detach").out):
        assert text.startswith("This project requires the standing joinery rules")
        assert (STAND_DOWN in text, BOOTSTRAP in text) == (False, False)
    assert not machine.findings()
    machine.run("activation-mode", "auto", "--not-required", "--scope=project")
    assert machine.gate().startswith(STAND_DOWN)


def test_only_a_project_can_require_rules_and_a_slim_block_then_gets_them(machine):
    install(machine)
    machine.run("activation-mode", "auto", "--required", code=2)
    write(machine.project / "methodpack.local.toml", "required = true\n")
    assert machine.gate() == ""
    write(machine.project / "methodpack.toml", "[packs.joinery]\nrequired = true\n")
    assert [machine.gate().count(each) for each in (RULES, BOOTSTRAP)] == [1, 0]


def test_old_conversations_are_forgotten(tmp_path, monkeypatch):
    monkeypatch.setattr(conversations, "MAX_FOLDERS", 20)
    for number in range(60):
        news_records.write(f"{tmp_path}/told/{number}/pack", b"", None)
    assert len(list(tmp_path.glob("told/*"))) <= 20
    assert (tmp_path / "told/59/pack").exists()


def test_rules_that_a_setting_words_differently_are_sent_again_once(machine):
    machine.run("install", "aegis", "--host=claude-code")
    start, failing = {"session_id": "one"}, "with a failing test"
    assert "rules" not in machine.gate().partition("This is the skill")[0]
    said = str(machine.hooks(payload=start, env={"AEGIS_TDD_MODE": "auto"}))
    assert (said.count(failing), said.count("take the place of the earlier aegis rules")) == (1, 1)
    machine.run("attach")
    assert failing not in str(machine.hooks("UserPromptSubmit", start, {"AEGIS_TDD_MODE": "auto"}))
