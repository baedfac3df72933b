from itertools import product

import pytest

from methodpack.runtime.activation import Table, decide, mode_tiers
from tests.machine import write

MODES = {None: None, "off": "auto", " EXPLICIT ": "explicit"}  # An unknown mode counts as auto.
CONNECTS = {"maybe": None, "Yes": "auto", "0": "explicit"}  # An unknown word counts as unset.


def test_the_first_tier_that_is_set_decides_in_every_combination():
    variables = (
        "MY_PACK_ACTIVATION_MODE",
        "METHODPACK_ACTIVATION_MODE",
        "MY_PACK_AUTO_CONNECT",
        "METHODPACK_AUTO_CONNECT",
    )
    in_files = list(product(MODES, repeat=6))
    all_tables = [
        [Table("config", (), {"activation_mode": each} if each else {}) for each in files]
        for files in in_files
    ]
    for *values, attached in product(MODES, MODES, CONNECTS, CONNECTS, (False, True)):
        env = {name: value for name, value in zip(variables, values, strict=True) if value}
        above = [
            MODES[values[0]],
            MODES[values[1]],
            CONNECTS[values[2]],
            CONNECTS[values[3]],
            attached and "auto",
        ]
        for files, tables in zip(in_files, all_tables, strict=True):
            expected = next(filter(None, [*above, *map(MODES.get, files), "auto"]))
            tiers = mode_tiers("my-pack", env, {"packs": None} if attached else None, tables)
            assert decide(tiers).value == expected


@pytest.mark.parametrize("pack", ["aegis", "joinery"])
def test_each_tier_on_disk_outranks_the_one_below(machine, pack):
    def check(expected, **env):
        result = machine.run("gate-check", "--pack", pack, "--status", code=expected == "dormant", env=env)
        assert result.out == f"{expected}\n"
        assert (f"{pack} mode: auto" in machine.gate(**env)) == (expected == "active")

    machine.run("install", machine.pack() if pack == "joinery" else pack, "--host", "claude-code")
    check("active")
    for scope in ("user", "project", "local"):
        machine.run("activation-mode", "explicit", "--scope", scope)
        check("dormant")
        machine.run("activation-mode", "auto", "--scope", scope, "--pack", pack)
        check("active")
    machine.run("activation-mode", "explicit", "--scope", "local")
    check("dormant")
    machine.run("attach")
    check("active")
    check("dormant", METHODPACK_AUTO_CONNECT="off")
    check("active", METHODPACK_AUTO_CONNECT="off", **{f"{pack.upper()}_ACTIVATION_MODE": "auto"})


@pytest.mark.parametrize(
    "text",
    [
        'activation_mode = "explicit"',
        "activation_mode='explicit' # note\n",
        '\ufeff# mine\r\n"activation_mode" = " Explicit "\r\n',
    ],
)
def test_config_as_people_save_it(machine, text):
    path = write(machine.home / ".config/aegis/config.toml", text)
    machine.run("gate-check", code=1)
    machine.run("activation-mode", "auto", "--pack", "aegis")
    assert path.read_bytes().decode().lower().replace("'", '"').replace(" ", "") == (
        text.lower().replace("'", '"').replace(" ", "").replace("explicit", "auto")
    )


@pytest.mark.parametrize(
    "content", ["activation_mode = explicit", 'activation_mode = "off"', b"\xff\xfe", "packs = 1"]
)
def test_a_broken_config_or_unknown_mode_answers_active(machine, content):
    machine.run("install", machine.pack(), "--host", "claude-code", "--mode", "explicit")
    write(machine.project / "methodpack.toml", content)
    assert machine.run("gate-check", "--json").json["active"] is True
    assert machine.gate().endswith("joinery mode: auto")
    assert "methodpack.toml" in machine.findings()[0]["detail"]
