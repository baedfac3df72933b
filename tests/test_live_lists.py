"""How `doctor --live` judges a request's subagents and commands, and what of a plugin a stand-in gets."""

import json
import os

import pytest

from methodpack.doctor.live import listed
from methodpack.doctor.live.evidence import Sent
from methodpack.doctor.live.expected import SkillDue
from methodpack.doctor.live.listed import ListDue
from methodpack.hosts.catalog import load_catalog
from methodpack.runtime.places import locate
from tests.lathe import lathe
from tests.machine import read, write
from tests.test_live import live, set_up

ABOUT = "Use for turning a square blank round"
ENTRY = f"- lathe-turner: {ABOUT}"


@pytest.mark.parametrize(
    ("listing", "lines", "expected"),
    [
        ("listed", [ENTRY], ("ok", "1 once")),
        ("listed", [f"- lathe-turner-two: {ABOUT[:9]}"], ("error", "1 missing")),
        ("listed", [ENTRY, ENTRY], ("error", "1 twice")),
        ("listed", [ENTRY, f"- turner: {ABOUT}"], ("error", "1 twice")),
        ("hidden", [], ("ok", "hidden")),
        ("hidden", [ENTRY], ("error", "1 shown")),
        ("either", [], ("ok", "not shown")),
    ],
)
def test_each_is_listed_once_or_hidden(listing, lines, expected):
    due = ListDue("lathe", "subagents", [SkillDue("lathe-turner", ABOUT, listing)])

    verdict = listed.verdict(Sent("\n".join(lines)), due, "^- {name}: ", [ABOUT])

    assert (verdict.severity, verdict.word) == expected


def test_two_packs_may_describe_their_subagents_alike():
    due = ListDue("lathe", "subagents", [SkillDue("lathe-turner", ABOUT)])

    verdict = listed.verdict(Sent(f"{ENTRY}\n- mill-turner: {ABOUT}"), due, "^- {name}: ", [ABOUT, ABOUT])

    assert verdict.severity == "ok"


def test_a_subagent_and_a_command_may_share_a_name():
    probe = load_catalog(locate({"HOME": os.devnull}, "/"))["claude-code"].probe
    subagents = "Available agent types for the Agent tool:\n- lathe:turn: The subagent (Tools: *)"

    parts = listed.apart(Sent(f"{subagents}\nSkills:\n- lathe:turn: The command"), probe)

    assert [("The subagent" in each.text, "The command" in each.text) for each in parts] == [
        (True, False),
        (False, True),
    ]


def test_the_stand_in_gets_a_plugins_texts_and_nothing_that_runs(machine):
    source, runs = lathe(set_up(machine).root), {"command": "start-the-motor"}
    write(
        source / ".mcp.json",
        json.dumps({"motor": runs, "far": {"type": "http", "url": "http://127.0.0.1:9"}}),
    )
    hooks = {"SessionStart": [{"hooks": [{"type": "command", **runs}]}]}
    write(source / "hooks/hooks.json", json.dumps({"hooks": hooks}))
    machine.run("install", source, "--allow-hooks", "--host=claude-code", "--host=gemini")

    checks = live(machine, "--host=claude-code", code=1)

    files = json.loads(read(machine.root / "notes.json"))["files"]
    assert any(path.endswith("skills/lathe/agents/turner.md") for path in files)
    assert [path for path, text in files.items() if "start-the-motor" in text or "127.0.0.1:9" in text] == []
    # The script in the host's place knows no plugins.
    assert "subagents not listed: lathe:fitter" in checks["live-subagents"]["detail"]
    assert "commands not listed: lathe:rough" in checks["live-commands"]["detail"]


@pytest.mark.parametrize(
    ("head", "listed_by"),
    [
        ("description: Mine\nhooks: OPEN-SESAME\n---", "Mine"),
        ("description: Mine: all mine\nhooks: OPEN-SESAME\n---", "Mine: all mine"),
        ("description: Mine\nhooks: OPEN-SESAME: now\n---", ""),
        ("description: Mine\nhooks: OPEN-SESAME", ""),
    ],
)
def test_the_users_own_subagent_comes_with_only_what_lists_it(machine, head, listed_by):
    write(set_up(machine).home / ".claude/agents/mine.md", f"---\n{head}\nWork.\n")

    assert "live-skills" in live(machine)

    files = json.loads(read(machine.root / "notes.json"))["files"]
    (copy,) = [text for path, text in files.items() if path.endswith("agents/mine.md")]
    assert "OPEN-SESAME" not in copy
    assert listed_by in copy if listed_by else "Mine" not in copy
