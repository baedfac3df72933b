"""Finding, previewing, keeping up to date and going back."""

import json
import shlex
import shutil
import subprocess
import sys

import pytest

from methodpack.sources import clones
from tests.machine import edit, numbered, read, write
from tests.terminal import in_terminal
from tests.test_plugins import FILES, advice, plugin

HOSTS = ("--host=claude-code", "--host=codex", "--host=gemini")


@pytest.fixture
def market(machine):
    entries = [
        {"name": "kiln", "source": "./kiln", "description": "Firing pots", "keywords": ["Ceramics"]},
        {"name": "joinery", "source": "./joinery", "description": "Wood, dried in a kiln"},
        {"name": "carving", "source": "./carving", "description": "Spoons"},
    ]
    plugin(machine, "stall/kiln", FILES | {"commands/heat.md": "It is !`date`"})
    for name in ("joinery", "carving"):
        machine.pack(name, measure=None, glue=None).rename(machine.root / "stall" / name)
    write(
        machine.root / "stall/.claude-plugin/marketplace.json",
        json.dumps({"name": "stall", "plugins": entries}),
    )
    machine.commit(machine.root / "stall")
    return (machine.root / "stall").as_uri()


def test_search_works_from_the_cache_and_suggests_marketplaces_until_there_is_one(machine, market):
    assert "methodpack marketplace add anthropics/" in machine.run("search", "kiln").out
    machine.run("marketplace", "add", market)
    (machine.root / "stall").rename(machine.root / "gone")

    def found(*words):
        return [each["name"] for each in machine.run("search", *words, "--json").json["plugins"]]

    assert (found("KILN"), found("ceramics", "pots"), found("glass")) == (["kiln", "joinery"], ["kiln"], [])
    assert "Did you mean kiln@stall?" in machine.run("install", "kiln", code=1).err
    assert machine.run("search", "spoons").out.startswith("carving@stall ")


def test_info_shows_parts_cost_and_code_with_nothing_installed(machine, market):
    before = machine.snapshot(ours=True)
    assert "Spoons" in machine.run("info", market).out
    shown = machine.run("info", market, "--plugin", "kiln", *HOSTS).out
    assert all(
        text in shown for text in ("not installed", "Fire the kiln", "When the command is loaded: date")
    )
    foreseen = machine.run("info", market, "--plugin", "joinery", *HOSTS, "--json").json
    assert machine.snapshot(ours=True) == before
    machine.run("install", market, "--plugin", "joinery", *HOSTS)
    now = machine.run("info", "joinery", "--json").json
    assert (now["installed"], now["components"], now["hosts"]) == (
        ["user"],
        foreseen["components"],
        foreseen["hosts"],
    )


def test_list_has_one_line_for_each_pack_and_the_usual_words_work(machine):
    assert "No pack is installed" in machine.run("ls").out
    machine.run("add", machine.pack(), *HOSTS)
    machine.run("install", "--host=pi", "--scope=project", "--mode=explicit")
    _, joinery, aegis = (line.split() for line in machine.run("list").out.splitlines())
    assert joinery[2:-1] == ["user", "claude-code,", "codex,", "gemini", "auto"]
    assert (aegis[3:-1], int(aegis[-1]) > 0) == (["project", "pi", "explicit"], True)
    assert "up to date" in machine.run("update").out
    machine.run("remove", "joinery")
    assert [each["name"] for each in machine.run("ls", "--json").json["packs"]] == ["aegis"]


def test_a_terminal_offers_a_marketplaces_plugins_and_confirms_once(machine, market):
    code, (_, asked, done) = in_terminal(
        machine,
        ["install", market, *HOSTS],
        ("Spoons", "spoo \x7f\x7f\x7f\x7fwood \r"),
        ("Make these changes?", "y"),
    )
    assert all(text in asked for text in ("1 skill: using-carving", "tokens to every", "~/.codex/skills/"))
    assert (code, "Installed joinery" in done, "~/.codex/skills/" in done) == (0, True, False)
    assert [each["name"] for each in machine.run("list", "--json").json["packs"]] == ["carving", "joinery"]


def release(machine, tag, subject, **skills):
    machine.git("add", "-A", cwd=(pack := machine.pack(**skills)))
    machine.git("commit", "-m", subject, cwd=pack)
    machine.git("tag", tag, cwd=pack)


@pytest.fixture
def tagged(machine):
    machine.git("init", cwd=machine.pack())
    release(machine, "v1.0.0", "Begin")
    machine.run("install", f"{machine.pack().as_uri()}@^1", *HOSTS)
    reworded = numbered(12).replace("Step 5.", "Measure twice.")
    release(machine, "v1.1.0", "Say to measure twice", measure=reworded, saw="A long new text.")
    release(machine, "v2.0.0", "Drop the glue", measure=reworded, glue=None)
    return machine


def test_outdated_tells_installed_wanted_and_latest_apart(tagged):
    before = tagged.snapshot(ours=True)
    (row,) = tagged.run("outdated", "--json").json["packs"]
    assert [row[key].split()[0] for key in ("installed", "wanted", "latest")] == [
        "v1.0.0",
        "v1.1.0",
        "v2.0.0",
    ]
    assert tagged.snapshot(ours=True) == before
    tagged.run(*advice(tagged.run("outdated").out, "install"))
    assert "Every pack is up to date" in tagged.run("outdated").out
    (tagged.root / "joinery").rename(tagged.root / "gone")
    assert "cannot be reached" in tagged.run("outdated", code=1).err


def test_a_dry_upgrade_opens_with_a_summary_and_shows_each_change_once(tagged):
    shown = tagged.run("upgrade", "--dry-run").out
    assert shown.splitlines()[1:4] == ["  added: saw", "  changed: measure", "  * Say to measure twice"]
    assert (shown.count("+Measure twice."), "saw/SKILL.md (and 2 more" in shown, "A long new" in shown) == (
        1,
        True,
        False,
    )
    assert tagged.run("upgrade", "--dry-run", "--verbose").out.count("+A long new text.") == 3


def test_the_cache_keeps_only_the_latest_commits(tagged, monkeypatch):
    monkeypatch.setattr(clones, "MAX_COMMITS", 2)
    for tag in ("v1.1.0", "v2.0.0", "v1.0.0"):
        tagged.run("install", f"{tagged.root / 'joinery'}@{tag}")
    cache = tagged.home / ".local/share/methodpack/cache"
    assert sorted(len(list(each.glob("*/HEAD"))) for each in cache.iterdir())[-1] == 2
    monkeypatch.setattr(clones, "MAX_BYTES", 1)
    tagged.run("install", f"{tagged.root / 'joinery'}@v1.1.0")
    assert len(list(cache.glob("*/*/HEAD"))) == 1


def test_undo_takes_a_number_and_is_all_or_nothing(machine):
    machine.move_in()
    before = machine.snapshot()
    machine.run("install", machine.pack(), *HOSTS)
    edit(notes := machine.home / ".codex/AGENTS.md", "limericks", "sonnets")
    edited = machine.snapshot()
    machine.run("install", *HOSTS)
    machine.run("uninstall", "joinery")
    latest = machine.snapshot()
    assert "AGENTS.md: changed since" in machine.run("undo", 3, code=1).err
    assert "only 3" in machine.run("undo", 4, code=1).err
    assert machine.snapshot() == latest
    machine.run("undo", 2)
    assert machine.snapshot() == edited
    edit(notes, "sonnets", "limericks")
    machine.run("undo")
    assert machine.snapshot() == before


def test_uninstall_all_leaves_nothing_in_any_scope(machine):
    machine.move_in()
    machine.commit()
    before = machine.snapshot()
    for source, scope in (
        (machine.pack(), "user"),
        ("brake", "user"),
        ("aegis", "project"),
        (plugin(machine), "local"),
    ):
        machine.run("install", source, *HOSTS, "--scope", scope)
    machine.run("uninstall", code=2)
    machine.run("uninstall", "--all", "--purge")
    assert (machine.snapshot(), (machine.home / ".local/share/methodpack/hook").exists()) == (before, False)


def test_a_healthy_doctor_is_brief(machine):
    machine.run("install", "--host=claude-code", "--host=qwen", "--host=opencode")
    assert (
        len(machine.run("doctor").out.splitlines())
        <= 3
        < len(machine.run("doctor", "--verbose").out.splitlines())
    )


def test_a_note_counts_the_paths_that_it_does_not_name(machine):
    for number in range(40):
        write(
            machine.pack() / f"examples/deep/{number}/SKILL.md", read(machine.pack() / "skills/glue/SKILL.md")
        )
    (note,) = (line for line in machine.run("install", machine.pack()).out.splitlines() if "left out" in line)
    assert "and 35 more" in note
    assert machine.run(*advice(note, "check"), machine.pack()).out.count("examples/deep/") == 40


@pytest.mark.parametrize(
    ("typed", "expected"), [("uninstall jo", ["joinery"]), ("install --host cop", ["copilot"])]
)
def test_packs_and_hosts_complete_in_the_shell(machine, typed, expected):
    machine.run("install", machine.pack())
    words = {"COMP_WORDS": f"methodpack {typed}", "COMP_CWORD": str(len(shlex.split(typed)))}
    env = machine.env | words | {"_METHODPACK_COMPLETE": "complete_bash"}
    assert (
        subprocess.check_output([sys.executable, "-m", "methodpack"], env=env, text=True).split() == expected
    )


def test_a_dry_upgrade_of_a_plugin_repeats_nothing_and_names_what_no_agent_is_sent(machine):
    plugin = machine.pack(measure=f"See joinery:grader.\n{numbered(12)}")
    write(plugin / "agents/grader.md", "---\ndescription: Grades\n---\nGrade.\n")
    hook = {"type": "command", "command": 'sh "${CLAUDE_PLUGIN_ROOT}/hooks/stop.sh"'}
    write(plugin / "hooks/hooks.json", json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}))
    write(plugin / "hooks/stop.sh", "echo old\n")
    write(plugin / "README.md", "Old manual.\n")
    machine.run("install", plugin, *HOSTS, "--allow-hooks")
    machine.pack(measure=f"Ask joinery:grader.\n{numbered(11)}\nMeasure twice.\nCut once.")
    edit(plugin / "skills/using-joinery/SKILL.md", "Sharpen", "Hone")
    for name, text in {
        "hooks/stop.sh": "echo new",
        "hooks/spare.sh": "SPARE",
        "README.md": "New manual",
    }.items():
        write(plugin / name, f"{text}\n")

    shown = machine.run("upgrade", "--dry-run").out
    assert [shown.count(each) for each in ("+Measure twice.", "+Hone the plane", "+echo new")] == [1, 1, 1]
    assert "README.md +1 -1" in shown and "hooks/spare.sh" in shown
    assert "New manual" not in shown and "SPARE" not in shown
    whole = machine.run("upgrade", "--dry-run", "--verbose").out
    assert "New manual" in whole and "SPARE" in whole
    assert "SPARE" in machine.run("upgrade", code=1).err  # The screen that asks for consent has it.


def test_an_install_goes_through_when_nobody_reads_its_output(machine):
    process = machine.start("install", machine.pack(), "--host=codex")
    process.stdout.close()
    process.wait()

    assert "joinery" in machine.run("list").out


def test_a_dry_install_of_another_tag_is_shown_as_an_upgrade(tagged):
    command = ("install", f"{tagged.root / 'joinery'}@v1.1.0", "--dry-run")
    shown = tagged.run(*command).out

    assert shown.splitlines()[1:4] == ["  added: saw", "  changed: measure", "  * Say to measure twice"]
    assert (shown.count("+Measure twice."), "A long new" in shown) == (1, False)
    assert tagged.run(*command, "--verbose").out.count("+A long new text.") == 3


def test_a_dry_run_in_a_terminal_counts_the_skills_files_that_a_pipe_gets_whole(machine):
    command = ("install", machine.pack(), "--host=claude-code", "--dry-run")
    _, (screen,) = in_terminal(machine, command)

    assert "~/.claude/skills/ (3 files)" in screen and "SessionStart" in screen
    assert ("Clamp it" in screen, "Clamp it" in machine.run(*command).out) == (False, True)


def test_the_history_gives_the_number_that_undo_takes(machine):
    machine.run("install", machine.pack(), "--host=codex")
    for mode in ("explicit", "auto"):
        machine.run("activation-mode", mode)
    machine.run("undo")
    number = next(line.split()[0] for line in machine.run("history").out.splitlines() if "explicit" in line)

    machine.run("undo", number)
    assert [each["mode"] for each in machine.run("list", "--json").json["packs"]] == ["auto"]


def test_a_check_counts_a_folder_in_which_much_differs(machine):
    machine.run("install", machine.pack(**{f"cut{each}": "Saw." for each in range(12)}), "--host=codex")
    shutil.rmtree(machine.home / ".codex/skills")

    assert ".codex/skills/ (15 files)" in machine.run("sync", "--check", code=1).out
    assert len(machine.run("sync", "--check", "--json", code=1).json["drift"]) == 15


def test_search_takes_a_hyphen_for_a_space(machine, market):
    machine.run("marketplace", "add", market)
    assert "kiln@stall" in machine.run("search", "FIRING-POTS").out
