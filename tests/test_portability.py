"""What Windows and macOS need, as far as it can be shown on any system."""

import ntpath
import os
import subprocess
from unittest import mock

import pytest

from methodpack.runtime import places
from tests.machine import BOOTSTRAP, Machine


@pytest.mark.parametrize("name", ["a b", "$HOME `id` (x)", "\"q\" 'r' & ; #", "back\\slash {pack} 家"])
@pytest.mark.parametrize("scope", ["user", "project"])
def test_hooks_are_quoted_for_any_home_and_need_nothing_on_path_but_sh(tmp_path, name, scope):
    machine = Machine(tmp_path, home=tmp_path / name)
    machine.run("install", machine.pack(), "--host", "claude-code", "--scope", scope)
    (bare := tmp_path / "bin").mkdir()
    (bare / "sh").symlink_to("/bin/sh")
    assert machine.gate(PATH=str(bare)).count(BOOTSTRAP) == 1


def test_output_survives_a_console_that_is_not_utf8(machine):
    machine.env |= {"PYTHONIOENCODING": "cp1252"}
    run = machine.start("install", machine.pack(**{"using-joinery": "用 it"}), "--host", "claude-code")
    assert ("Installed" in run.communicate()[0], run.returncode) == (True, 0)
    assert "\\u7528 it" in machine.start("attach", encoding="cp1252").communicate()[0]
    reply = subprocess.check_output(machine.hook_commands()[0], shell=True, env=machine.env, input=b"")
    assert reply.isascii() and b"\\u7528 it" in reply


def test_installing_needs_no_links(machine):
    refused = mock.Mock(side_effect=OSError("A required privilege is not held"))
    with mock.patch.multiple(os, symlink=refused, link=refused):
        machine.run("install", "--host", "claude-code", "--host", "codex", "--host", "generic")
    assert not any(path.is_symlink() for path in machine.snapshot(ours=True))


def test_windows_paths_get_forward_slashes():
    with mock.patch.object(places, "os", mock.Mock(path=ntpath, sep="\\")):
        found = places.locate({"HOME": "C:\\Users\\Åse B", "XDG_STATE_HOME": "D:\\state"}, "/")
        assert (found.config, found.state) == ("C:/Users/Åse B/.config/methodpack", "D:/state/methodpack")
        assert found.expand("~/a\\b") == "C:/Users/Åse B/a/b"
        assert places.ancestors("C:/work/shop") == ["C:/work/shop", "C:/work", "C:/"]
