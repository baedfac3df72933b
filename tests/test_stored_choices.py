"""Marketplaces, overlays and imported packs as they were stored, which every later methodpack must open."""

import tomllib
from pathlib import Path

import pytest

from tests.machine import edit, read, write


@pytest.mark.parametrize("sample", sorted(Path(__file__).with_name("stored_choices").iterdir()))
def test_a_stored_config_folder_rebuilds_the_home_and_still_merges(machine, sample):
    for name, text in tomllib.loads(read(sample)).items():
        write(machine.home / name, text)
    skills = machine.home / ".claude/skills"

    machine.run("sync", "--frozen", "--allow-hooks")
    assert "With the grain." in read(skills / "sanding/SKILL.md")
    assert "$ARGUMENTS[1]" in read(skills / "kit/commands/check.md")
    assert "joinery@stall" in machine.run("search", "joinery").out

    edit(machine.home / "stall/joinery/skills/measure/SKILL.md", "Step 9.", "Theirs.")
    machine.run("upgrade")
    assert all(each in read(skills / "joinery/skills/measure/SKILL.md") for each in ("Mine.", "Theirs."))
