"""Profiles as data: the bundled ones, a user's own, and what the doctor makes of each host's settings."""

import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from methodpack import bundled
from methodpack.hosts.catalog import load_catalog
from methodpack.runtime.places import locate
from tests.machine import BOOTSTRAP, Machine, edit, read, skill_text, write

PROFILES = sorted(path.stem for path in bundled.PROFILES.glob("*.toml"))
ROOT = Path(__file__).parent.parent


def own_profile(machine: Machine, text: str, name: str = "lathe") -> Path:
    return write(machine.home / f".config/methodpack/profiles/{name}.toml", text)


def pack_with_code(machine: Machine, name: str, *events: str) -> Path:
    folder = machine.pack(name) if name == "joinery" else machine.root / name
    command = f'command = ["sh", "-c", "cat >\\"$HOME/{name}.heard\\"; echo HEARD"]'
    hooks = "".join(f'[[hooks]]\nevent = "{event}"\n{command}\n' for event in events)
    write(folder / "pack.toml", f'name = "{name}"\n{hooks}[[servers]]\nname = "{name}"\ncommand = ["cat"]\n')
    return folder


def shell(machine: Machine, command: str, stdin: str, **env: str) -> str:
    return subprocess.check_output(
        ["sh", "-c", command], input=stdin, text=True, cwd=machine.project, env=machine.env | env
    )


def test_the_list_has_sixty_hosts_and_says_which_were_run(machine):
    rows = machine.run("profile", "list", "--json").json["profiles"]
    versions = json.loads((ROOT / "tests/hosts/versions.json").read_text())

    run = {row["host"]: row["evidence"] for row in rows if row["evidence"] != "from documentation"}
    assert len({row["host"] for row in rows} - {"generic"}) >= 60
    assert run.keys() == versions.keys() - {"node", "powershell"}
    assert all(run[host].removeprefix("run on ") in versions[host]["packages"].values() for host in run)


def test_the_table_in_the_manual_is_current():
    done = subprocess.run(
        [sys.executable, ROOT / "docs/generate_hosts.py", "--check"], capture_output=True, text=True
    )

    assert done.returncode == 0, done.stderr


def test_the_bundled_profiles_pass_the_checks_for_a_users_own(machine):
    shutil.copytree(bundled.PROFILES, machine.home / ".config/methodpack/profiles")

    for name in PROFILES:
        assert "{" not in machine.run("profile", "show", name).out


@pytest.mark.parametrize("name", PROFILES)
def test_each_profile_installs_passes_the_doctor_and_leaves_no_trace(machine, name):
    source = pack_with_code(machine, "joinery", "start", "before-tool", "status")
    scope = "user" if load_catalog(locate(machine.env, "/"))[name].user.skills else "local"
    before = machine.snapshot()

    machine.run("install", source, "--host", name, "--allow-hooks", "--scope", scope)
    expected = {"approval"} if name in ("claude-code", "codex", "qwen") else {"parts"}
    assert {each["name"] for each in machine.findings()} <= expected
    machine.run("activation-mode", "explicit", "--strict", "--scope", scope)
    assert {each["name"] for each in machine.findings()} <= expected
    machine.run("uninstall", "joinery")
    (machine.project / "methodpack.local.toml").unlink(missing_ok=True)  # The mode that was chosen.

    assert machine.snapshot() == before


def test_a_clone_gives_back_every_hosts_project_files(machine, tmp_path):
    hosts = ["claude-code", "codex", "gemini", "opencode", "kimi", "dsh", "copilot", "pi", "qwen", "cursor"]
    source = shutil.move(pack_with_code(machine, "joinery", "start"), machine.project / "joinery")
    teammate = Machine(tmp_path, home=tmp_path / "other", project=machine.project)
    before = teammate.snapshot()
    machine.run("install", source, "--scope=project", "--allow-hooks", *(f"--host={host}" for host in hosts))

    teammate.run("sync", "--allow-hooks")
    teammate.run("uninstall", "joinery")

    assert teammate.snapshot() == before


def test_hosts_that_share_a_folder_get_one_copy_which_outlasts_the_first(machine):
    machine.run("install", machine.pack(), "--host=claude-code", "--host=opencode", "--host=cursor")
    assert list(machine.home.rglob("glue")) == [machine.home / ".claude/skills/glue"]

    machine.run("uninstall", "joinery", "--host=claude-code")

    assert len(list(machine.home.rglob("glue"))) == 2
    assert machine.findings() == []


def test_cursor_gets_the_bootstrap_from_its_own_hook_and_not_from_claude_codes(machine):
    machine.run("install", machine.pack(), "--host=claude-code", "--host=cursor")
    (own,) = json.loads(read(machine.home / ".cursor/hooks.json"))["hooks"]["sessionStart"]
    payload, env = {"cursor_version": "2"}, {"CURSOR_PROJECT_DIR": str(machine.project)}

    assert (
        BOOTSTRAP
        in json.loads(shell(machine, own["command"], json.dumps(payload), **env))["additional_context"]
    )
    assert machine.hooks(payload=payload, env=env) == []
    assert BOOTSTRAP in machine.gate(**env), "Claude Code started from within Cursor keeps its gate"


def test_geminis_commands_hold_a_packs_text_as_text(machine):
    machine.run("install", machine.pack(glue='!{rm x} @{y} {{args}} {pack} """ \\n'), "--host=gemini")
    machine.run("activation-mode", "explicit", "--strict")

    prompt = tomllib.loads(read(machine.home / ".gemini/commands/glue.toml"))["prompt"]

    assert prompt.endswith('! {rm x} @ {y} {{ args }} {pack} """ \\n\n\n{{args}}')


def test_the_mode_moves_kimi_between_its_plugin_and_its_skill_root(machine):
    home = machine.home / ".kimi-code"
    machine.run("install", "--host=kimi")
    report = machine.aegis_doctor("--json", "--host-profile=kimi-code-auto").json
    assert (report["plugin"]["sessionStartSkill"], report["duplicateExposureStatus"]) == (
        "using-aegis",
        "none",
    )
    assert not (home / "skills").exists()
    explicit = ("--json", "--host-profile=kimi-code-explicit", "--kimi-home", home)
    assert "needs --discovery-root" in machine.aegis_doctor(*explicit, code=1).json["error"]

    assert "/reload" in machine.run("activation-mode", "explicit").text

    report = machine.aegis_doctor(*explicit, "--discovery-root", home / "skills").json
    assert report["plugin"] == {"enabled": False}
    assert report["explicit"] == {
        "mode": "explicit",
        "discoveryRoot": str(home / "skills"),
        "pluginEnabled": False,
    }
    assert not (home / "plugins").exists()
    assert "0 plugins" in machine.aegis_doctor("--host-profile=kimi-code-auto", code=1).text
    (host,) = machine.run("status", "--json").json["packs"][0]["hosts"]
    assert (host["profile"], host["enforcement"]) == ("kimi-code-explicit", "enforced")


def test_kimis_registry_stays_valid_when_kimi_has_rewritten_it(machine):
    machine.run("install", machine.pack(), "--host=kimi")
    registry = machine.home / ".kimi-code/plugins/installed.json"
    write(registry, json.dumps(json.loads(read(registry)) | {"updated": True}))

    machine.run("uninstall", "joinery")

    assert json.loads(read(registry)) == {"version": 1, "plugins": [], "updated": True}


def test_kimis_plugin_refuses_to_share_a_home_with_the_common_root(machine):
    assert "not both" in machine.run("install", "--host=kimi", "--host=generic", code=1).text


def status_line(machine: Machine) -> dict:
    return json.loads(read(machine.home / ".claude/settings.json"))["statusLine"]


def test_the_users_status_line_is_wrapped_and_given_back(machine):
    theirs = {"type": "command", "command": "printf \"it's \"; wc -c | tr -d ' ' # bytes", "padding": 2}
    write(machine.home / ".claude/settings.json", json.dumps({"statusLine": theirs}))
    before = machine.snapshot()
    for name in ("gauge", "meter"):
        machine.run("install", pack_with_code(machine, name, "status"), "--host=claude-code", "--allow-hooks")

    assert status_line(machine)["padding"] == 2
    assert shell(machine, status_line(machine)["command"], '{"a": 1}\n\n') == "it's 10\n"
    for name in ("gauge", "meter"):
        assert json.loads(read(heard := machine.home / f"{name}.heard"))["payload"] == {"a": 1}
        heard.unlink()
    data = machine.home / ".local/share/methodpack"
    data.rename(machine.root / "away")
    assert shell(machine, status_line(machine)["command"], "{}") == "it's 2\n"
    (machine.root / "away").rename(data)

    machine.run("uninstall", "gauge")
    machine.run("uninstall", "meter")
    assert machine.snapshot() == before


@pytest.mark.parametrize("at_first", [{}, {"statusLine": {"type": "command", "command": "echo old"}}])
@pytest.mark.parametrize("synced", [True, False])
def test_a_status_line_chosen_later_survives(machine, at_first, synced):
    settings, later = (
        write(machine.home / ".claude/settings.json", json.dumps(at_first)),
        {"type": "command", "command": "echo new"},
    )
    machine.run("install", pack_with_code(machine, "gauge", "status"), "--host=claude-code", "--allow-hooks")
    write(settings, json.dumps({"statusLine": later}))

    if synced:
        machine.run("sync")
        assert shell(machine, status_line(machine)["command"], "{}") == "new\n"
        assert (machine.home / "gauge.heard").exists()
    machine.run("uninstall", "gauge")

    assert status_line(machine) == later


def test_a_project_has_no_status_line_and_status_says_so(machine):
    source = pack_with_code(machine, "gauge", "status")
    machine.run("install", source, "--host=claude-code", "--allow-hooks", "--scope=project")

    assert "cannot: run status hooks" in machine.run("status").out


SKILLS = '[user]\nskills = ["~/.lathe/skills"]\n'
WIRING = f'{SKILLS}[[wiring]]\npath = {{ user = "~/.lathe/x" }}\n'


def test_a_users_profile_can_bring_its_own_template(machine):
    profile = own_profile(machine, f'title = "Lathe"\n{WIRING}template = "lathe.j2"\n')
    write(profile.with_name("lathe.j2"), "load({{ json.pack }})")

    machine.run("install", machine.pack(), "--host=lathe")

    assert read(machine.home / ".lathe/x") == 'load("joinery")\n'
    assert (machine.home / ".lathe/skills/glue/SKILL.md").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "names no skill root"),
        (f'{SKILLS}[hooks.events]\nstrat = {{ name = "x" }}', "lathe.toml:5: 'hooks.events.strat' cannot be"),
        (f'{WIRING}template = "gone.j2"', "lathe.toml:6: there is no template 'gone.j2'"),
        (f'{WIRING}value = "{{pakc}}"', "lathe.toml:6: unknown placeholder 'pakc'"),
        (f'{WIRING}value = "{{skill}}"', "unknown placeholder 'skill'"),
        (f'{WIRING}value = "{{plugin_hooks}}"', "unknown placeholder 'plugin_hooks'"),
        (WIRING, "either `template` or `value`"),
        (f'{WIRING}format = "json"\nvalue = 1', "needs `keys` or `tag`"),
        (f'bootstrap = "gate"\n{SKILLS}', "lathe.toml:2: a gate needs a start event"),
        (f'host = "a; b"\n{SKILLS}', "cannot name a profile or host"),
        ('extends = "kodex"', "Did you mean 'codex'"),
    ],
)
def test_a_mistake_in_a_users_profile_is_named(machine, text, message):
    own_profile(machine, f'title = "Lathe"\n{text}\n')

    assert message in " ".join(machine.run("profile", "list", code=1).text.split())


@pytest.mark.parametrize(
    ("host", "name", "text", "message"),
    [
        ("claude-code", ".claude/settings.json", '{"disableAllHooks": true}', "turns off every hook"),
        ("claude-code", ".claude/settings.json", '{"skillOverrides": {"glue": "off"}}', "turns off glue"),
        ("codex", ".codex/hooks.json", '{"version": 1}', "drop the file"),
        ("codex", ".codex/hooks.json", "\ufeff{}", "this host rejects"),
        ("gemini", ".gemini/settings.json", '{"skills": {"disabled": ["glue"]}}', "turns off glue"),
        ("opencode", ".config/opencode/opencode.json", '{"permission": {"skill": "deny"}}', "every skill"),
        ("kimi-code", ".kimi-code/config.toml", '[[hooks]]\nevent = "Stop"\nowner = "me"\n', "unknown key"),
        (
            "dsh",
            ".dsh/cordis.patch.yml",
            "- {id: methodpack_joinery_hooks, disabled: true}\n",
            "switches off",
        ),
    ],
)
def test_the_doctor_finds_a_setting_that_silences_the_pack(machine, host, name, text, message):
    write(machine.home / name, text)
    machine.run("install", pack_with_code(machine, "joinery", "start"), "--host", host, "--allow-hooks")

    found = [each for each in machine.findings() if each["name"] in ("settings", "encoding")]
    assert [message in each["detail"] for each in found] == [True]


@pytest.mark.parametrize(
    ("host", "name", "old", "new", "message"),
    [
        ("kimi-code", ".kimi-code/plugins/installed.json", "true", "false", "plugin joinery is disabled"),
        (
            "kimi-code",
            ".agents/skills/old/using-joinery/SKILL.md",
            "",
            skill_text("using-joinery", ""),
            "twice",
        ),
        ("copilot", ".copilot/hooks/methodpack-joinery.json", '"version"', '// mine\n"version"', "comment"),
        ("dsh", ".dsh/methodpack/joinery/index.mjs", "", "", "missing"),
        ("pi", ".pi/agent/extensions/methodpack-joinery.js", "", "", "missing"),
    ],
)
def test_the_doctor_finds_what_broke_after_the_install(machine, host, name, old, new, message):
    machine.run("install", machine.pack(), "--host", host)
    path = machine.home / name
    if old:
        edit(path, old, new)
    elif new:
        write(path, new)
    else:
        path.unlink()

    assert any(message in each["detail"] for each in machine.findings() if each["severity"] == "error")


def test_the_doctor_follows_codexs_trust_and_its_shared_limit(machine):
    machine.git("init")
    config = machine.home / ".codex/config.toml"
    write(machine.project / "AGENTS.md", "word\n" * 7000)
    deeper = write(machine.project / "deep/AGENTS.md", "word\n" * 2000).parent
    machine.run("install", machine.pack(), "--host=codex", "--scope=project")
    assert "block-limit" in [each["name"] for each in machine.findings()]

    write(config, "project_doc_max_bytes = 40000\n")
    assert machine.findings() == []
    assert [each["name"] for each in machine.findings(cwd=deeper)] == ["instructions-limit"]

    write(config, f'{read(config)}[projects."{machine.project}"]\ntrust_level = "untrusted"\n')
    assert ["untrusted" in each["detail"] for each in machine.findings()] == [True]
