"""Settings that take any one line of text."""

import json

import pytest

from tests.machine import read, write

HOST = ("--host", "claude-code")
FULL = "Work in {{ settings.wood }}.{% if settings.finish %} Finish with {{ settings.finish }}.{% endif %}\n"
MANIFEST = """
templates = { full = "full.md.j2" }
settings.wood = { default = "White Oak" }
settings.finish = { default = "" }
settings.depth = { default = "quick", values = ["quick", "deep"] }
"""


def pack(machine, full=FULL, manifest=MANIFEST):
    write(machine.pack() / "full.md.j2", full)
    return write(machine.root / "joinery/pack.toml", manifest).parent


def configure(machine, **values):
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in values.items())
    write(machine.home / ".config/methodpack/config.toml", "[packs.joinery]\n" + "".join(lines))


def block(machine):
    return read(machine.home / ".claude/CLAUDE.md")


def test_the_text_reaches_the_block_as_it_was_written(machine):
    machine.run("pack", "check", pack(machine))
    machine.run("install", pack(machine), *HOST)
    assert "Work in White Oak.\n" in block(machine)
    assert "joinery mode: auto; depth: quick; wood: `White Oak`\n" in block(machine)
    configure(machine, wood=" Érable\u3000No. 2 ", finish="`tung` {setting:wood} \\1")
    machine.run("sync")
    assert "Work in Érable\u3000No. 2. Finish with `tung` {setting:wood} \\1.\n" in block(machine)
    assert machine.findings() == []


def test_the_gate_and_attach_fill_in_the_first_tier_that_is_set(machine):
    configure(machine, wood="Ash")
    machine.run("install", pack(machine), *HOST, "--mode", "explicit")
    assert (machine.gate(), "wood: `Ash`" in block(machine)) == ("", True)
    write(machine.project / "methodpack.toml", 'wood = "Elm"')
    assert machine.gate() == "joinery mode: explicit; depth: quick; wood: `Elm`"
    assert "Work in Elm.\n" in machine.run("attach").out
    assert "Work in Yew. Finish with Wax." in machine.gate(JOINERY_WOOD="Yew", METHODPACK_FINISH="Wax")
    (finding,) = machine.findings(env={"JOINERY_WOOD": "Yew"})
    assert "`Yew` from JOINERY_WOOD overrides `Elm`" in finding["detail"]


@pytest.mark.parametrize("value", ["<!-- methodpack:joinery:end -->", "```", "<!--", "@~/.netrc", "` @a/b"])
def test_a_value_stays_text_in_the_block(machine, value):
    configure(machine, finish=value)
    machine.run("install", pack(machine, "{{ settings.finish }}\nThe end."), *HOST)
    assert block(machine).count("<!-- methodpack:") == 2
    assert not {"<!--", "@~/.netrc", "` @a/b"} & set(block(machine).splitlines())
    assert "Nothing to change" in machine.run("sync").out
    machine.run("uninstall", "joinery")
    assert machine.snapshot() == {}


@pytest.mark.parametrize("value", ["one\ntwo", "\x1b[2J", "a\u202eb", "x" * 201, ["Ash"], 1.10])
def test_a_value_that_is_not_one_line_of_text_is_refused(machine, value):
    machine.run("install", pack(machine), *HOST)
    configure(machine, wood=value)
    assert "config.toml:2: wood " in machine.run("sync", code=1).err
    assert machine.gate().endswith("wood: `White Oak`")


def test_a_bad_variable_gives_the_default_and_a_warning(machine):
    machine.run("install", pack(machine), *HOST)
    assert machine.gate(JOINERY_WOOD="a\nb").endswith("wood: `White Oak`")
    (finding,) = machine.findings(env={"JOINERY_WOOD": "a\nb"})
    assert "JOINERY_WOOD, where wood has a line break" in finding["detail"]


def test_the_slim_block_keeps_its_bound(machine):
    machine.run("install", pack(machine), *HOST, "--mode", "explicit")
    configure(machine, wood="x" * 200)
    err = machine.run("sync", code=1).err
    assert "Set a shorter wood under [packs.joinery]" in err
    assert "over its 300" in machine.findings()[0]["detail"]
    excess = int(err.split(" over its")[0].split()[-1])
    configure(machine, wood="x" * (200 - excess), activation_mode="explicit")
    machine.run("sync")
    assert len(block(machine).split("-->\n")[1].split("<!--")[0]) == 300


def test_a_pack_cannot_name_a_setting_after_a_secret_variable(machine):
    source = pack(machine, "{{ settings.token }}", 'settings.token = { default = "none" }')
    machine.run("install", source, *HOST, "--name", "github")
    assert machine.gate(GITHUB_TOKEN="hunter2").endswith("token: `none`")


@pytest.mark.parametrize(
    "use", ["{{ settings.wood | upper }}", "{% if settings['wood'] == 'Ash' %}!{% endif %}"]
)
def test_a_template_that_computes_with_the_text_is_refused(machine, use):
    source = pack(machine, f"{{{{ settings.depth | upper }}}}\n{use}")
    for command in (["install"], ["pack", "check"]):
        assert ":2: the free-form setting 'wood' can only" in machine.run(*command, source, code=1).text


def test_a_default_is_held_to_the_same_rules(machine):
    source = pack(machine, manifest='settings.wood = { default = "a\\nb" }')
    assert "the default of 'wood' has a line break" in machine.run("install", source, code=1).err


def test_a_setting_named_like_our_switch_is_pointed_out(machine):
    pack = machine.pack()
    write(pack / "pack.toml", '[settings.enabled]\ndefault = "yes"\nvalues = ["yes", "no"]\n')
    assert "as its own switch" in machine.run("pack", "check", pack, code=1).text
    assert "as its own switch" in machine.run("install", pack, "--host=codex").text
