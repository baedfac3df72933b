"""Switching a pack on and off in real hosts, with no file of theirs rewritten."""

import pytest

from tests.hosts.nine import GATED, RULES, STAND_DOWN, lived_in, talk
from tests.machine import BOOTSTRAP, Machine


def installed(root, *flags: str) -> Machine:
    machine = lived_in(root)
    machine.run("install", machine.pack(), *(f"--host={host}" for host in GATED), *flags)
    return machine


@pytest.fixture(scope="module")
def auto(tmp_path_factory) -> Machine:
    return installed(tmp_path_factory.mktemp("auto"))


@pytest.fixture(scope="module")
def explicit(tmp_path_factory) -> Machine:
    return installed(tmp_path_factory.mktemp("explicit"), "--mode=explicit")


@pytest.fixture(scope="module")
def attached(tmp_path_factory) -> Machine:
    machine = installed(tmp_path_factory.mktemp("attached"), "--mode=explicit")
    before = machine.snapshot()
    machine.run("attach")
    assert machine.snapshot() == before
    return machine


@pytest.mark.parametrize("host", GATED)
def test_the_environment_stands_an_automatic_pack_down(auto: Machine, host: str) -> None:
    text = talk(auto, host, env={"JOINERY_ACTIVATION_MODE": "explicit"}).text

    assert (text.count(BOOTSTRAP), text.count(STAND_DOWN)) == (0, 1)


@pytest.mark.parametrize("host", GATED)
def test_attach_wakes_an_explicit_pack_with_its_full_rules(attached: Machine, host: str) -> None:
    text = talk(attached, host).text

    assert (text.count(BOOTSTRAP), text.count(RULES)) == (1, 1)


def test_the_environment_wakes_an_explicit_pack(explicit: Machine) -> None:
    text = talk(explicit, "claude-code", env={"METHODPACK_AUTO_CONNECT": "1"}).text

    assert (text.count(BOOTSTRAP), text.count(RULES)) == (1, 1)


@pytest.mark.parametrize("command", ["/aegis", "/aegis:on"])
def test_claude_codes_commands_switch_this_conversation_and_the_next(tmp_path, command: str) -> None:
    machine = lived_in(tmp_path)
    machine.run("install", "--host=claude-code", "--mode=explicit")
    active = "aegis mode: auto"

    assert active in talk(machine, "claude-code", command).text
    assert talk(machine, "claude-code").text.count(active) == 1
    assert "Set aside the standing aegis rules" in talk(machine, "claude-code", "/aegis:off").text
    assert active not in talk(machine, "claude-code").text
