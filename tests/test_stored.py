"""What released versions stored must open whole. Each folder in tests/stored is one such state."""

import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

from methodpack.runtime import gate, pack_code
from methodpack.runtime.places import locate
from tests.machine import BOOTSTRAP, Machine, edit, numbered, read, write


@pytest.fixture(params=sorted((Path(__file__).parent / "stored").iterdir()), ids=lambda path: path.name)
def stored(request, tmp_path):
    machine = Machine(tmp_path, home=tmp_path / "home")
    key = locate(machine.env, str(machine.project)).workspace_key()

    def here(name):
        return read(request.param / name).replace("{root}", str(tmp_path)).replace("{key}", key)

    for name, text in tomllib.loads(here("files.toml")).items():
        write(tmp_path / name, text)
    with closing(sqlite3.connect(machine.home / ".local/state/methodpack/store.db")) as store:
        store.executescript(here("store.sql"))
    return machine


def test_config_locks_snapshots_and_the_marker_open_without_the_source(stored):
    status = stored.run("status", "--json").json
    assert [(each["scope"], each["version"][:5], len(each["skills"])) for each in status["packs"]] == [
        ("user", "1.0.0", 2),
        ("project", "1.0.0", 2),
    ]
    assert (status["label"], status["packs"][0]["reason"]) == ("review", "auto from attach marker")


def test_cards_and_allowed_code_open_in_todays_runtime(stored):
    places = locate(stored.env, str(stored.project))
    cards = gate.read_cards(places, "joinery")
    text = gate.due(places, cards, "user", "claude-code")
    assert (list(cards), text.count(BOOTSTRAP)) == (["user", "project"], 1)
    assert text.endswith("joinery mode: auto; wood: oak")
    assert pack_code.manifest(places, cards["user"])["hooks"][0]["event"] == "before-tool"


def test_the_history_can_be_undone(stored):
    assert "methodpack attach review" in stored.run("undo").out
    stored.run("gate-check", code=1)


def test_receipts_still_merge_and_uninstall(stored):
    skill = stored.home / ".claude/skills/measure/SKILL.md"
    edit(skill, "Step 1.", "Mine.")
    stored.pack(measure=numbered(13))
    stored.run("upgrade")
    assert "Mine." in read(skill) and "Step 12." in read(skill)
    for scope in ("user", "project"):
        stored.run("uninstall", "joinery", "--scope", scope)
    assert read(stored.home / ".claude/CLAUDE.md") == "Mine.\n"
    assert read(stored.home / ".claude/settings.json") == '{ "model": "x" }\n'
    assert list(stored.project.iterdir()) == []


@pytest.mark.parametrize(
    "name", [".config/methodpack/packs.lock", ".local/state/methodpack/receipts/user.json"]
)
def test_a_newer_format_is_refused(stored, name):
    write(stored.home / name, '{"format": 2}')
    assert "newer methodpack" in stored.run("sync", "--scope", "user", code=1).err
