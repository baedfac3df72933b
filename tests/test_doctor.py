import shutil

import pytest

from tests.machine import edit, read, write


@pytest.fixture
def installed(machine):
    machine.run("install", machine.pack(), "--host", "claude-code", "--host", "codex")
    return machine


def test_a_healthy_install_passes_every_check(installed):
    report = installed.run("doctor", "--json").json
    assert report["ok"] is True
    assert all(
        check["ok"] and check.keys() >= {"name", "severity", "detail", "fix"} for check in report["checks"]
    )
    assert {"gate", "gate-output", "block", "skills-once", "files"} <= {
        check["name"] for check in report["checks"]
    }


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        (".claude/skills/glue/SKILL.md", None, "missing"),
        (".claude/CLAUDE.md", "Only mine.\n", "out of step"),
        (".claude/settings.json", "{}", "registered 0 times"),
        (".codex/AGENTS.override.md", "Override.\n", "hidden by"),
        (".config/methodpack/config.toml", 'activation_mode = "explicit"\n', "out of step"),
        (".local/share/methodpack/lib/main.py", "raise SystemExit(3)", "fails: exit 3"),
        (".local/share/methodpack/lib/main.py", 'print(\'{"context": "x"}\')', "not in the shape"),
        (".local/share/methodpack/cards/joinery.json", "{}", "the card is damaged"),
    ],
)
def test_fix_mends_what_is_safe(installed, name, content, says):
    (installed.home / name).unlink() if content is None else write(installed.home / name, content)
    before = installed.snapshot(ours=True)
    findings = installed.findings()
    assert installed.snapshot(ours=True) == before
    assert any(says in each["detail"] and each["severity"] == "error" for each in findings), findings
    assert all(each["fix"] for each in findings)
    installed.run("doctor", "--fix")
    assert installed.findings() == []


@pytest.mark.parametrize(
    ("text", "says", "fix"),
    [
        ('\nactivation_mod = "explicit"', "config.toml:2: unknown key", "'activation_mode'"),
        (
            '[packs.joinery]\nactivation_mode = "explict"',
            "config.toml:2: unknown activation_mode",
            "'explicit'",
        ),
        ('[packs.aegis]\nactivation_mode = "explicit"', "is not read here", "aegis/config.toml"),
        ("activation_mode = explicit", "config.toml:1: invalid TOML", "quotes"),
    ],
)
def test_config_mistakes_are_named_with_their_line(installed, text, says, fix):
    write(installed.home / ".config/methodpack/config.toml", text)
    (finding,) = installed.findings()
    assert says in finding["detail"] and fix in finding["fix"]


def test_a_variable_that_overrides_the_file_is_a_warning(installed):
    findings = installed.findings(env={"JOINERY_ACTIVATION_MODE": "explicit"})
    assert [(each["name"], each["host"]) for each in findings] == [("environment", ""), ("mode", "codex")]
    assert {each["severity"] for each in findings} == {"warning"}


def test_every_check_runs_though_one_file_is_damaged(installed):
    edit(installed.home / ".claude/CLAUDE.md", "<!-- methodpack:joinery:end -->", "")
    shutil.copytree(installed.home / ".codex/skills/glue", installed.home / ".agents/skills/old/glue.bak")
    damaged = read(installed.home / ".claude/CLAUDE.md")
    details = " ".join(each["detail"] for each in installed.findings("--fix"))
    assert "CLAUDE.md:1: the block's markers" in details and "glue is exposed twice" in details
    assert read(installed.home / ".claude/CLAUDE.md") == damaged


def test_fix_leaves_an_edit_alone(installed):
    path = installed.home / ".claude/skills/glue/SKILL.md"
    edit(path, "overnight", "for an hour")
    assert [each["severity"] for each in installed.findings("--fix")] == ["warning"]
    assert "for an hour" in read(path)


def test_a_block_past_codexs_limit_is_reported(machine):
    write(machine.project / "AGENTS.md", "A rule of the house.\n" * 1600)
    machine.run("install", "--scope", "project", "--host", "codex")
    assert [each["name"] for each in machine.findings()] == ["block-limit"]


def test_a_reworded_block_that_outlasts_its_pack_is_reported(installed):
    edit(installed.home / ".codex/AGENTS.md", "is active", "is on")
    installed.run("uninstall", "joinery")
    assert "orphans" in [each["name"] for each in installed.findings()]


def test_status_says_when_a_host_without_a_gate_is_out_of_step(installed):
    (pack,) = installed.run("status", "--json", env={"JOINERY_AUTO_CONNECT": "0"}).json["packs"]
    assert [each["enforcement"] for each in pack["hosts"]] == ["enforced", "out of step"]


def test_a_byte_order_mark_is_reported_as_encoding(installed):
    path = installed.home / ".claude/settings.json"
    write(path, "\ufeff" + read(path))
    assert [each["name"] for each in installed.findings()] == ["encoding"]


def test_a_gate_whose_reply_holds_its_text_in_a_list_passes(machine):
    profile = """extends = "claude-code"
[hooks]
context = { messages = ["{text}"] }
events.start = { name = "SessionStart", injects = true }
"""
    write(machine.home / ".config/methodpack/profiles/claude-code.toml", profile)
    machine.run("install", machine.pack(), "--host", "claude-code")
    assert machine.findings() == []


def test_mending_one_host_succeeds_though_another_is_broken(machine):
    machine.run("install", "--host", "claude-code", "--host", "codex")
    for path in (".claude/CLAUDE.md", ".codex/AGENTS.md"):
        (machine.home / path).unlink()
    machine.run("doctor", "--fix", "--host", "codex")
    machine.run("doctor", code=1)


def test_the_runtime_of_another_version_is_a_warning_and_a_damaged_one_an_error(machine):
    machine.run("install", "--host=pi")
    lib = machine.home / ".local/share/methodpack/lib"
    write(lib / "methodpack/runtime/audit.py", "")
    assert [each["severity"] for each in machine.findings()] == ["error"]
    (lib / "version").unlink()
    assert [(each["severity"], "another version" in each["detail"]) for each in machine.findings()] == [
        ("warning", True)
    ]
    machine.run("doctor", "--fix")
    assert not machine.findings()


def test_two_copies_that_hosts_need_get_advice_that_works(machine):
    hosts = [f"--host={each}" for each in ("claude-code", "codex", "cursor")]
    machine.run("install", machine.pack(), "--scope=project", *hosts)
    (twice,) = [each for each in machine.findings() if each["name"] == "skills-once"]

    machine.follow(twice["fix"])
    assert [each for each in machine.findings() if each["name"] in ("skills-once", "files")] == []


@pytest.mark.parametrize(
    ("host", "words"), [("kiro", "knows no way to give it hooks"), ("crush", "loads none from a project")]
)
def test_an_install_says_what_a_plain_host_will_lack(machine, host, words):
    source = machine.pack()
    write(source / "pack.toml", '[[hooks]]\nevent = "stop"\ncommand = ["true"]\n')
    said = machine.run("install", source, "--host", host, "--scope=project", "--allow-hooks").out
    assert words in " ".join(said.split())
