"""The command line as released, and the docs that describe it."""

import json
import re
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from docs import generate_commands
from methodpack.cli import main

ROOT = Path(__file__).parent.parent
COMMANDS = dict(generate_commands.commands())


def test_nothing_released_is_gone_and_nothing_new_is_unrecorded():
    released = json.loads(generate_commands.SNAPSHOT.read_text())
    assert {name: sorted(words) for name, words in generate_commands.surface().items()} == released


def test_the_reference_is_current():
    assert generate_commands.PAGE.read_text("utf-8") == generate_commands.page(), "Run `make docs`."


def test_every_command_is_listed_with_the_module_that_has_it():
    for module, names in main.COMMANDS.items():
        assert set(generate_commands.get_command(main.build([module])).commands) == set(names)


@pytest.mark.parametrize(
    "name", [name for name, command in COMMANDS.items() if not hasattr(command, "commands")]
)
def test_every_command_has_an_example_that_parses(name):
    words = shlex.split(COMMANDS[name].epilog.removeprefix("Example: "))
    depth = len(name.split())
    assert words[:depth] == name.split()
    COMMANDS[name].make_context(name, words[depth:])


def test_the_readmes_commands_work(machine):
    machine.commit(machine.pack("superpowers"))
    github = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_VALUE_0": "https://github.com/obra/"}
    github["GIT_CONFIG_KEY_0"] = f"url.{machine.root.as_uri()}/.insteadOf"
    machine.move_in()
    shell = "".join(re.findall(r"(?s)```sh\n(.*?)```", (ROOT / "README.md").read_text("utf-8")))
    lines = re.findall(r"(?m)^(?:methodpack|aegis-doctor) .*", shell)
    assert len(lines) > 8
    for line in lines:
        program, *arguments = shlex.split(line, comments=True)
        (machine.run if program == "methodpack" else machine.aegis_doctor)(*arguments, env=github)


def test_the_manuals_python_program_runs(machine):
    (program,) = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"))
    machine.pack().rename(machine.project / "joinery")
    subprocess.run([sys.executable, "-c", program], cwd=machine.project, env=machine.env, check=True)
    assert (machine.home / ".codex/skills/glue/SKILL.md").exists()


def test_no_two_classes_share_a_name():
    sources = (path.read_text("utf-8") for path in ROOT.glob("methodpack/**/*.py"))
    names = Counter(name for text in sources for name in re.findall(r"(?m)^class (\w+)", text))
    assert [name for name, count in names.items() if count > 1] == []
