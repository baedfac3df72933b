"""Two branches change the packs of one project, and real git merges them."""

import json
import shutil
import subprocess
from unittest import mock

import pytest

from tests.foreman import foreman
from tests.machine import Machine, edit, numbered, read, skill_text, write

HOSTS = ("--host", "claude-code", "--host", "codex")
PROJECT = ("--scope", "project", "--allow-hooks")
MEASURE = ".codex/skills/measure/SKILL.md"


class Team(Machine):
    def release(self, tag="", name="joinery", **skills):
        folder = self.pack(name, **skills)
        self.commit(folder)
        if tag:
            self.git("tag", tag, cwd=folder)
        return folder.as_uri()

    def other(self, name):
        return self.release(name=name, measure=None, glue=None)

    def add(self, source, *hosts):
        self.run("install", source, *(hosts or HOSTS), *PROJECT)

    def branch(self, name):
        """Commit what is there, and start another branch from main."""
        self.commit()
        self.git("checkout", "-b", name, "main")
        self.run("sync", "--allow-hooks")

    def join(self, how="merge", style="merge", other="a"):
        self.commit()
        with pytest.raises(subprocess.CalledProcessError):
            self.git("-c", f"merge.conflictStyle={style}", *how.split(), other)
        assert self.marked()

    def marked(self):
        return sorted(name for name, data in self.files().items() if b"<<<<<<<" in data)

    def files(self):
        paths = (each for each in self.project.rglob("*") if each.is_file() and ".git" not in each.parts)
        return {each.relative_to(self.project).as_posix(): each.read_bytes() for each in paths}

    def pins(self):
        return json.loads(read(next(self.project.glob("*.lock"))))["packs"]

    def settle(self, *flags):
        """Sync, and check that a clean checkout of the result has nothing to complain of."""
        self.run("sync", "--check", *flags, code=1)
        result = self.run("sync", "--allow-hooks", *flags)
        assert self.marked() == []
        assert "Nothing to change" in self.run("sync").out
        self.run("sync", "--check", "--frozen")
        return result

    def is_as_if_installed(self):
        """Tell whether the project holds just what its config and lock give in an empty folder."""
        fresh = Team(self.root, self.root / "fresh home", self.root / "fresh")
        for name in ("methodpack.toml", "methodpack.lock"):
            shutil.copy(self.project / name, fresh.project)
        write(fresh.project / "AGENTS.md", "House rules.\n")
        fresh.commit()
        sources = [word for pin in self.pins().values() for word in ("--allow-source", pin["source"])]
        fresh.run("sync", "--frozen", "--allow-hooks", *sources)
        lines = [
            {name: sorted(data.replace(b",", b"").split()) for name, data in each.files().items()}
            for each in (self, fresh)
        ]
        assert lines[0] == lines[1]
        return True


@pytest.fixture
def team(tmp_path):
    team = Team(tmp_path)
    write(team.project / "AGENTS.md", "House rules.\n")
    team.commit()
    team.add(team.release())
    team.commit()
    team.branch("a")
    return team


@pytest.mark.parametrize(
    ("how", "style"),
    [
        ("merge", "merge"),
        ("rebase", "zdiff3"),
        ("cherry-pick", "diff3"),
        ("merge --squash", "merge"),
    ],
)
def test_each_branch_adds_a_pack_and_both_keep_their_pins(team, how, style):
    hosts = (*HOSTS, "--host", "gemini", "--host", "opencode")
    plugin = foreman(team)
    team.other("foreman")
    team.add(plugin.as_uri(), *hosts)
    pins = team.pins()
    team.branch("b")
    team.add("handoff", *hosts)
    team.add(team.other("turning"), *hosts)
    pins |= team.pins()
    team.join(how, style)
    for name in ("joinery", "turning"):
        team.release(name=name, glue="Newer than either lock.")
    assert {"methodpack.toml", "methodpack.lock", "AGENTS.md", ".claude/settings.json"} <= {*team.marked()}
    assert "Run `methodpack sync`, which settles" in team.run("upgrade", code=1).err
    assert "lock:" in team.run("sync", "--check", "--frozen", code=1).err
    before = team.files()
    assert "Settled git's conflicts" in team.settle().out
    assert team.pins() == pins
    assert team.is_as_if_installed()
    team.run("undo")
    assert team.files() == before


@pytest.mark.parametrize(("how", "is_fresh"), [("merge", False), ("rebase", False), ("merge", True)])
def test_the_later_commit_wins_and_nothing_of_the_other_stays(team, how, is_fresh):
    team.release(measure=numbered(12).replace("Step 2.", "Tried."), glue="Second.", saw="Brief.")
    team.run("upgrade")
    team.branch("b")
    team.release(measure=numbered(13), glue="Third.", saw=None)
    team.run("upgrade")
    pins = team.pins()
    team.join(how)
    if is_fresh:
        shutil.rmtree(team.home)
        team.home.mkdir()
    assert "Both sides moved joinery" in team.settle().out
    assert team.pins() == pins
    assert team.is_as_if_installed()


def test_the_higher_tag_wins_but_a_step_back_is_asked_about(team):
    source = team.release("v1.0.0", glue="One.")
    for number in (2, 3, 4):
        team.release(f"v{number}.0.0", glue=f"Number {number}.")
    team.git("checkout", "main")
    team.add(f"{source}@v2.0.0")
    for name, number in (("low", 1), ("high", 4), ("middle", 3)):
        team.branch(name)
        team.add(f"{source}@v{number}.0.0")
    team.join(other="high")
    team.settle()
    assert team.pins()["joinery"]["version"] == "v4.0.0"
    team.join(other="low")
    before = team.files()
    assert "`methodpack sync --take theirs`" in team.run("sync", code=1).err
    assert team.files() == before
    team.settle("--take", "theirs")
    assert team.pins()["joinery"]["version"] == "v1.0.0"
    assert team.is_as_if_installed()


def test_a_host_that_one_side_added_gets_the_other_sides_upgrade(team):
    team.add((team.root / "joinery").as_uri(), "--host", "gemini")
    team.branch("b")
    team.release(glue="Newer.", saw="Teeth.", measure=None)
    team.run("upgrade")
    team.join()
    team.settle()
    assert team.is_as_if_installed()


def test_lists_and_comments_in_the_config_are_merged(team):
    source, config = (team.root / "joinery").as_uri(), team.project / "methodpack.toml"
    team.add(source, "--host", "gemini")
    team.add(team.other("carving"))
    edit(config, "[packs.carving]", "# For the signs.\n[packs.carving]  # On trial.")
    team.branch("b")
    team.add(source, "--host", "qwen")
    team.add(team.other("turning"))
    team.join()
    edit(config, "# On trial.", "On trial.")
    assert "one side of git's conflict is damaged" in team.run("sync", code=1).err
    team.git("checkout", "--merge", config)
    team.settle()
    assert '"qwen", "gemini"]' in read(config)
    assert "\n\n# For the signs.\n[packs.carving]  # On trial.\n" in read(config)
    assert team.is_as_if_installed()


def test_a_pack_that_one_side_removed_goes(team):
    team.add(team.other("carving"))
    team.run("uninstall", "joinery")
    team.branch("b")
    team.release(glue="Newer.", saw="Teeth.")
    team.run("upgrade")
    team.join()
    assert "One side removed joinery" in team.settle().out
    assert team.is_as_if_installed()


@pytest.mark.parametrize(("style", "start"), [("merge", "\ufeff"), ("diff3", "")])
def test_conflicts_in_the_users_text_stay_as_git_left_them(team, style, start):
    agents, settings = team.project / "AGENTS.md", team.project / ".claude/settings.json"
    team.git("checkout", "main")
    edit(settings, '{\n  "hooks"', '{\n  "model": "old",\n  "hooks"')
    write(agents, (start + read(agents)).replace("\n", "\r\n" if start else "\n"))
    for name in ("carving", "turning"):
        team.branch(name)
        team.add(team.other(name))
        edit(agents, "House rules.", f"Rules of {name}.")
        edit(settings, '"old"', f'"{name}"')
        edit(team.project / MEASURE, "Step 1.", f"Step of {name}.")
    team.join(style=style, other="carving")
    before = team.files()

    def first_hunk(data):
        return data[data.index(b"<<<<<<<") : data.index(b">>>>>>> carving")].replace("\ufeff".encode(), b"")

    assert "AGENTS.md:1: this conflict is in text of yours" in team.run("sync", code=1).out
    assert team.marked() == [".claude/settings.json", MEASURE, "AGENTS.md"]
    for name in team.marked():
        assert team.files()[name].count(b"<<<<<<<") == 1
        assert first_hunk(team.files()[name]) == first_hunk(before[name])
    after = team.files()
    team.run("sync", code=1)
    assert team.files() == after
    assert str(agents) in team.run("sync", "--check", "--json", code=1).json["drift"]
    for path in (team.project / name for name in team.marked()):
        text = read(path)
        write(path, text[: text.index("<<<<<<<")] + text.partition("=======")[2].partition("\n")[2])
        write(path, "".join(each for each in read(path).splitlines(True) if not each.startswith(">>>>>>>")))
    team.run("sync")
    assert [each["name"] for each in team.findings() if each["severity"] == "error"] == []
    assert len(team.hook_commands()) == 3 * 2
    assert read(agents).startswith(f"{start}Rules of carving.")
    assert read(agents).count(":begin -->") == 3


def test_a_conflict_in_the_projects_own_settings_keeps_both_sides_packs(team):
    config = team.project / "methodpack.toml"
    for name in ("carving", "turning"):
        team.branch(name)
        team.add(team.other(name))
        write(config, f"# Ask about {name}.\n\n{read(config)}")
    team.join(other="carving")
    assert "methodpack.toml:1: this conflict is in text of yours" in team.run("sync", code=1).out
    assert (team.marked(), read(config).count("<<<<<<<")) == (["methodpack.toml"], 1)
    assert list(team.pins()) == ["carving", "joinery", "turning"]


def test_text_beside_a_new_block_and_edits_in_a_skill_are_kept(team):
    agents = team.project / "AGENTS.md"
    write(agents, read(agents) + "\nSweep up.\n")
    team.release(measure=numbered(13))
    team.run("upgrade")
    team.add(team.other("carving"))
    edit(team.project / MEASURE, "Step 1.", "From a.")
    team.branch("b")
    team.release(measure=numbered(12) + "\nThe last step.")
    team.run("upgrade")
    team.add(team.other("turning"))
    edit(team.project / MEASURE, "Step 6.", "From b.")
    team.join()
    team.run("sync")
    assert team.marked() == []
    body = numbered(12).replace("Step 1.", "From a.").replace("Step 6.", "From b.") + "\nThe last step."
    assert read(team.project / MEASURE) == skill_text("measure", body)
    assert read(agents).count("Sweep up.") == 1


def test_committed_markers_fail_the_check_in_a_fresh_clone(team):
    team.add(team.other("carving"))
    team.branch("b")
    team.add(team.other("turning"))
    team.join()
    team.run("sync")
    team.git("checkout", "--merge", "AGENTS.md")
    team.commit()
    team.git("clone", "--config", "core.autocrlf=true", team.project, team.root / "clone")
    mate = Team(team.root, team.root / "other home", team.root / "clone")
    assert "conflict markers in 1 file" in mate.run("sync", "--check", "--frozen", code=1).out
    mate.settle()
    assert read(mate.project / "AGENTS.md").count(":begin -->") == 3


def test_an_example_of_markers_is_no_conflict(team):
    example = "<<<<<<< HEAD\nmine\n=======\nyours\n>>>>>>> topic\n"
    team.release(glue=example)
    team.run("upgrade")
    write(team.project / "README.md", example)
    edit(team.project / "AGENTS.md", "House rules.\n", f"```\n{example}```\n")
    team.commit()
    team.run("sync", "--check")


def test_two_new_packs_with_one_skill_name_get_advice_that_works(team):
    team.add(team.release(name="carving", measure=None, glue=None, saw="Coping."))
    team.branch("b")
    team.add(team.release(name="turning", measure=None, glue=None, saw="Band."))
    team.join()
    assert 'Add `renamed-skills = ["saw"]` under [packs.carving]' in team.run("sync", code=1).err
    edit(team.project / "methodpack.toml", "[packs.carving]\n", '[packs.carving]\nrenamed-skills = ["saw"]\n')
    team.settle()
    assert team.is_as_if_installed()


def test_a_pack_inside_the_project_is_read_anew_once_its_source_is_resolved(team):
    source = team.project / "packs/house/skills/tidy/SKILL.md"
    team.git("checkout", "main")
    write(source, skill_text("tidy", "Sweep."))
    team.add("./packs/house")
    for name in ("mop", "dust"):
        team.branch(name)
        write(source, skill_text("tidy", name))
        team.run("upgrade", "house")
    team.join(other="mop")
    assert "the source of house is in conflict" in team.run("sync", code=1).err
    write(source, skill_text("tidy", "Mop and dust."))
    team.settle()
    assert read(team.project / ".codex/skills/tidy/SKILL.md") == read(source)


def test_dotfiles_of_two_machines_are_merged(tmp_path):
    team = Team(tmp_path)
    team.project = team.home / ".config/methodpack"
    team.run("install", team.release(), *HOSTS, cwd=team.home)
    for name in ("carving", "turning"):
        team.commit()
        team.git("checkout", "-b", name, "main")
        team.run("install", team.other(name), *HOSTS, cwd=team.home)
    team.join(other="carving")
    team.run("sync", cwd=team.home)
    assert list(team.pins()) == ["carving", "joinery", "turning"]
    assert (team.home / ".codex/skills/using-carving/SKILL.md").exists()


def diverge(team, path):
    """Have two branches each put a line of their own on top of a file, and merge them."""
    team.commit()
    for name in "ab":
        team.git("checkout", "-b", name, "main")
        write(path, f"Rule {name}.\n{read(path)}")
        team.commit()
    team.join()


def test_a_conflict_is_found_in_a_file_that_the_block_has_moved_to(tmp_path):
    team = Team(tmp_path)
    write(team.project / "CLAUDE.md", "House rules.\n")
    team.commit()
    team.add(team.release(), "--host=claude-code")
    diverge(team, (team.project / "CLAUDE.md").rename(team.project / ".claude/CLAUDE.md"))

    assert ".claude/CLAUDE.md:1: this conflict" in team.run("sync", "--check", code=1).out


@pytest.mark.parametrize("name", ["CLAUDE.md", ".methodpack/overlays/joinery/skills/glue/SKILL.md"])
def test_a_conflict_in_text_that_is_copied_is_not_spread(tmp_path, name):
    team = Team(tmp_path)
    write(team.project / "CLAUDE.md", "House rules.\n")
    team.commit()
    team.add(team.release(), "--host=codex", "--host=opencode")
    edit(team.project / ".codex/skills/glue/SKILL.md", "overnight", "for an hour")
    team.run("overlay", "save")
    team.commit()
    before = read(path := team.project / name)
    for branch in "ab":
        team.git("checkout", "-b", branch, "main")
        write(path, f"{before}Rule {branch}.\n")
        team.commit()
    team.join()

    assert f"{name}:" in team.run("sync", code=1).err and team.marked() == [name]
    write(path, f"{before}Both rules.\n")
    team.run("sync")
    assert sum(b"Both rules." in each for each in team.files().values()) > 1


@pytest.mark.parametrize("name", [MEASURE, "AGENTS.md", ".claude/settings.json", ".methodpack/joinery.json"])
def test_a_check_asks_git_only_when_something_differs(team, name):
    team.commit()
    with mock.patch.object(subprocess, "run", wraps=subprocess.run) as run:
        team.run("sync", "--check")
    assert run.call_args_list == []

    text = read(team.project / name)
    write(team.project / name, f"<<<<<<< HEAD\n{text}=======\n{text}>>>>>>> other\n")
    assert "conflict markers in 1 file" in team.run("sync", "--check", code=1).out


def test_two_overlays_in_conflict_are_named_before_their_copies_are_settled(team):
    team.commit()
    for name in "ab":
        team.branch(f"note-{name}")
        write(team.project / ".codex/skills/glue/notes.md", f"Note {name}.\n")
        team.run("overlay", "save")
    team.join(other="note-a")
    overlay = team.project / ".methodpack/overlays/joinery/skills/glue/notes.md"

    assert str(overlay) in team.run("sync", code=1).err
    write(overlay, "Both notes.\n")
    team.run("sync")
    assert (team.marked(), read(team.project / ".claude/skills/glue/notes.md")) == ([], "Both notes.\n")
