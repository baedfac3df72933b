"""A plugin's hooks and servers, through install, modes, upgrade and uninstall, without a real host."""

import json
import re
import shutil
import subprocess
import tomllib

import pytest

from tests.foreman import STORES, foreman, group, payloads, write_json
from tests.machine import BOOTSTRAP, edit, numbered, read, write
from tests.test_plugins import FILES, advice

NINE = ("claude-code", "codex", "gemini", "opencode", "copilot", "qwen", "pi", "kimi-code", "dsh")
SECRETS = {"STORES_API_TOKEN": "brass-key", "DEPOT_API_TOKEN": "iron-key"}
FORBIDDEN = {"tool_name": "Bash", "tool_input": {"command": "touch forbidden"}}
HOOK_FILES = {
    "claude-code": (".claude/settings.json", ".claude/skills/foreman/hooks/hooks.json"),
    "codex": (".codex/hooks.json",),
    "qwen": (".qwen/settings.json",),
}


def install(machine, source, *hosts, scope="user", **options):
    flags = [f"--host={each}" for each in hosts]
    return machine.run("install", source, "--allow-hooks", "--scope", scope, *flags, **options)


def start(machine, command, given="", **env):
    return subprocess.run(
        command, input=given, cwd=machine.project, env=machine.env | env, capture_output=True, text=True
    )


def fire(machine, host, event, payload=(), **env):
    """Run the host's hooks for an event, and return all that they print."""
    files = (machine.home / each for each in HOOK_FILES[host])
    tables = (json.loads(read(each)).get("hooks", {}) for each in files if each.exists())
    hooks = [hook for table in tables for each in table.get(event, ()) for hook in each["hooks"]]
    given = json.dumps({"hook_event_name": event, "cwd": str(machine.project), **dict(payload)})
    done = [start(machine, ["/bin/sh", "-c", each["command"]], given, **env) for each in hooks]
    return "".join(each.stdout + each.stderr for each in done)


def config(machine, path):
    return (tomllib if path.endswith(".toml") else json).loads(read(machine.home / path))


def details(machine, name, **options):
    return [each["detail"] for each in machine.findings(**options) if each["name"] == name]


def with_every_part(machine):
    source = foreman(machine)
    for path, text in FILES.items():
        if "plugin.json" not in path:
            write(source / path, text)
    write_json(source / ".lsp.json", {"oak": {"command": "cat", "extensionToLanguage": {".oak": "oak"}}})
    events = json.loads(read(source / "hooks/hooks.json"))["hooks"]
    write_json(source / "hooks/hooks.json", {"hooks": events | {"PreCompact": [group()]}})
    return source


@pytest.mark.parametrize("scope", ["user", "project", "local"])
def test_it_comes_once_names_no_secret_and_leaves_no_trace(machine, scope):
    machine.move_in()
    machine.commit()
    before = machine.snapshot()
    install(machine, with_every_part(machine), *NINE, scope=scope, env=SECRETS)
    written = b"".join(data for _, data in machine.snapshot(ours=True).values() if isinstance(data, bytes))
    assert [each for each in SECRETS.values() if each.encode() in written] == []
    assert [each for each in machine.findings() if each["severity"] == "error"] == []
    assert "Nothing to change" in machine.run("sync", "--scope", scope).out
    machine.run("uninstall", "foreman")
    assert (machine.snapshot(), list(machine.home.rglob("foreman.py"))) == (before, [])


@pytest.mark.parametrize("host", HOOK_FILES)
def test_hooks_follow_the_mode_and_the_bootstrap_comes_once_or_never(machine, host):
    install(machine, foreman(machine), host)

    def greeting(**env):
        standing = "".join(map(read, machine.home.glob(".*/[A-Z]*.md")))
        said = standing + fire(machine, host, "SessionStart", {"source": "startup"}, **env)
        return said.count(BOOTSTRAP), said.count("Good morning")

    assert greeting() == (1, 1)
    assert "forbids Bash" in fire(machine, host, "PreToolUse", FORBIDDEN)
    assert fire(machine, host, "PreToolUse", FORBIDDEN, FOREMAN_ACTIVATION_MODE="explicit") == ""
    for flags in ([], ["--strict"]):
        machine.run("activation-mode", "explicit", *flags)
        assert (greeting(), fire(machine, host, "PreToolUse", FORBIDDEN)) == ((0, 0), "")
    machine.run("activation-mode", "explicit")
    assert greeting(FOREMAN_ACTIVATION_MODE="auto") == (1, 1)


def test_a_hook_that_is_no_command_is_installed_in_auto_mode_only(machine):
    source = foreman(machine)
    write_json(source / "hooks/hooks.json", {"Stop": [{"hooks": [{"type": "prompt", "prompt": "Swept?"}]}]})
    assert "no hooks of type prompt" in install(machine, source, "claude-code", "codex").out
    file = machine.home / ".claude/skills/foreman/hooks/hooks.json"
    assert "Swept?" in read(file)
    machine.run("activation-mode", "explicit")
    assert not file.exists()


def test_without_consent_there_is_no_code_until_the_advice_is_followed(machine):
    shown = machine.run("install", foreman(machine), "--host=claude-code", "--host=codex").text
    assert [fire(machine, each, "PreToolUse", FORBIDDEN) for each in ("claude-code", "codex")] == ["", ""]
    assert not any(b"127.0.0.1" in (data or b"") for _, data in machine.snapshot().values())
    machine.run(*advice(shown, "--allow-hooks"))
    assert "forbids Bash" in fire(machine, "codex", "PreToolUse", FORBIDDEN)


def test_changed_code_needs_consent_again_and_changed_prose_does_not(machine):
    install(machine, source := foreman(machine), "codex")
    edit(source / "skills/glue/SKILL.md", "overnight", "for a day")
    machine.run("upgrade")
    edit(source / "hooks/foreman.py", "forbids", "bans")
    assert "hooks/foreman.py has changed" in machine.run("upgrade", code=1).text
    assert "forbids" in fire(machine, "codex", "PreToolUse", FORBIDDEN)
    machine.run("upgrade", "--allow-hooks")
    assert "bans" in fire(machine, "codex", "PreToolUse", FORBIDDEN)


def test_an_upgrade_keeps_the_users_edits_of_hooks_and_servers(machine):
    install(machine, source := foreman(machine), "claude-code", "gemini")
    edit(hooks := machine.home / ".claude/skills/foreman/hooks/hooks.json", "Bash|Write|Edit", "Write")
    edit(settings := machine.home / ".gemini/settings.json", '"north"', '"south"')
    edit(source / "hooks/hooks.json", "startup|clear|compact", "startup")
    edit(source / ".mcp.json", '"stores"', '"cellar"')
    machine.run("upgrade", "--allow-hooks")
    events = json.loads(read(hooks))["hooks"]
    assert [events[each][0]["matcher"] for each in ("PreToolUse", "SessionStart")] == ["Write", "startup"]
    servers = json.loads(read(settings))["mcpServers"]
    assert set(servers) == {"foreman-cellar", "foreman-depot"}
    assert servers["foreman-depot"]["headers"]["X-Gate"] == "south"


@pytest.mark.parametrize("name", ["foreman-stores", "foreman-depot"])
def test_a_server_of_the_users_is_never_replaced(machine, name):
    write_json(machine.home / ".gemini/settings.json", {"mcpServers": {name: {"command": "mine"}}})
    before = machine.snapshot()
    assert name in install(machine, foreman(machine), "gemini", code=1).err
    assert machine.snapshot() == before


@pytest.mark.parametrize("wrapped", [False, True])
def test_a_local_server_gets_its_secret_its_defaults_and_its_folder(machine, wrapped):
    servers = {"stores": STORES}
    write_json(foreman(machine) / ".mcp.json", {"mcpServers": servers} if wrapped else servers)
    install(machine, machine.root / "foreman", "codex")
    entry = config(machine, ".codex/config.toml")["mcp_servers"]["foreman-stores"]
    passed = {name: value for name, value in SECRETS.items() if name in entry["env_vars"]}
    start(machine, [entry["command"], *entry["args"]], **passed)
    assert config(machine, "served") == {"key": "key brass-key", "arguments": ["top"], "folder": "servers"}


def test_each_host_is_told_of_a_remote_servers_secret_in_its_own_way(machine):
    install(machine, foreman(machine), *NINE)
    spellings = {
        ".claude/skills/foreman/.mcp.json": '"Bearer ${DEPOT_API_TOKEN}"',
        ".codex/config.toml": 'bearer_token_env_var = "DEPOT_API_TOKEN"',
        ".config/opencode/opencode.jsonc": '"Bearer {env:DEPOT_API_TOKEN}"',
        ".kimi-code/mcp.json": '"bearerTokenEnvVar": "DEPOT_API_TOKEN"',
        ".dsh/cordis.patch.yml": "process.env.DEPOT_API_TOKEN",
    }
    assert [path for path, words in spellings.items() if words not in read(machine.home / path)] == []


def test_a_server_whose_secret_a_host_cannot_read_is_left_out_there_with_the_reason(machine):
    source = foreman(machine, "http://127.0.0.1:9/${DEPOT_PATH}")
    assert "cannot read DEPOT_PATH" in " ".join(install(machine, source, "codex").out.split())
    assert list(config(machine, ".codex/config.toml")["mcp_servers"]) == ["foreman-stores"]


def test_a_language_server_starts_through_the_launcher(machine):
    install(machine, with_every_part(machine), "claude-code")
    entry = config(machine, ".claude/skills/foreman/.lsp.json")["oak"]
    assert entry["extensionToLanguage"] == {".oak": "oak"}
    assert start(machine, [entry["command"], *entry["args"]], "knock").stdout == "knock"


def test_the_doctor_names_a_secret_until_it_is_set_and_never_shows_it(machine):
    install(machine, foreman(machine), "claude-code", "codex")
    assert [each.split()[0] for each in details(machine, "secrets")] == list(SECRETS)
    assert details(machine, "secrets", env=SECRETS) == []
    assert "brass-key" not in machine.run("doctor", env=SECRETS, code=None).text


def test_a_hooks_path_that_leads_nowhere_is_reported(machine):
    source = foreman(machine)
    assert "is not in the pack" not in machine.run("pack", "check", source).out
    (source / "hooks/foreman.py").unlink()
    install(machine, source, "codex")
    lost = "${CLAUDE_PLUGIN_ROOT}/hooks/foreman.py"
    assert lost in machine.run("pack", "check", source).out
    assert any(lost in each["detail"] for each in machine.findings())


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_a_hook_that_spells_out_where_it_is_installed_finds_its_script(machine, host):
    source = foreman(machine)
    write(source / "bin/first", ". ~/.claude/skills/foreman/bin/second\n")
    write(source / "bin/second", "echo Found it.\n")
    hooks = {"UserPromptSubmit": [group("sh $HOME/.claude/skills/foreman/bin/first")]}
    write_json(source / "hooks/hooks.json", {"hooks": hooks})
    install(machine, source, host)
    assert "Found it." in fire(machine, host, "UserPromptSubmit", {"prompt": "Build."})


def test_a_hook_sees_each_file_of_a_patch_as_claude_code_would_send_it(machine):
    install(machine, foreman(machine), "codex")
    patch = (
        "*** Begin Patch\n*** Add File: new\n+oak\n*** Update File: forbidden\n@@\n-ash\n+elm\n*** End Patch"
    )
    said = fire(
        machine, "codex", "PreToolUse", {"tool_name": "apply_patch", "tool_input": {"command": patch}}
    )
    assert json.loads(said)["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert [(each["tool_name"], *each["tool_input"].values()) for each in payloads(machine)] == [
        ("Write", str(machine.project / "new"), "oak\n"),
        ("Edit", str(machine.project / "forbidden"), "ash", "elm"),
    ]


@pytest.mark.parametrize(("host", "decision"), [("qwen", "ask"), ("codex", "deny")])
def test_a_question_is_a_denial_where_the_host_cannot_ask(machine, host, decision):
    install(machine, foreman(machine), host)
    said = fire(machine, host, "PreToolUse", {"tool_name": "Bash", "tool_input": {"command": "doubtful"}})
    assert json.loads(said)["hookSpecificOutput"]["permissionDecision"] == decision


def test_a_hook_that_hangs_or_fails_is_reported_and_the_others_are_heard(machine):
    source = foreman(machine)
    hooks = [group("sleep 30", timeout=0.2), group("echo Broken. >&2; exit 1"), group("echo Heard.")]
    write_json(source / "hooks/hooks.json", {"UserPromptSubmit": hooks})
    install(machine, source, "codex")
    said = json.loads(fire(machine, "codex", "UserPromptSubmit", {"prompt": "Build."}))
    assert said["hookSpecificOutput"]["additionalContext"] == "Heard."
    assert "took too long" in said["systemMessage"] and "Broken." in said["systemMessage"]


def test_a_failure_goes_to_the_log_of_a_host_that_shows_no_messages(machine):
    write_json(foreman(machine) / "hooks/hooks.json", {"Stop": [group("echo Broken. >&2; exit 1")]})
    install(machine, machine.root / "foreman", "kimi-code")
    launcher = machine.home / ".local/share/methodpack/hook"
    done = start(machine, ["sh", launcher, "stop", "kimi-code", "user", "foreman"])
    assert (done.returncode, "Broken." in done.stderr) == (0, True)


def test_a_start_that_cannot_send_context_leaves_it_to_the_first_prompt_that_is_sent(machine):
    install(machine, foreman(machine), "kimi-code")

    def greets(event, session, prompt=""):
        command = ["sh", machine.home / ".local/share/methodpack/hook", event, "kimi-code", "user", "foreman"]
        done = start(machine, command, json.dumps({"session_id": session, "prompt": prompt}))
        return "Good morning" in done.stdout

    assert not greets("start", "mine")
    prompts = [("another", "Build."), ("mine", "A mutiny."), ("mine", "Build."), ("mine", "Build.")]
    assert [greets("prompt", *each) for each in prompts] == [False, False, True, False]


def test_a_matcher_in_pack_toml_goes_by_host_neutral_names(machine):
    source = machine.pack("foreman")
    write(
        source / "pack.toml", '[[hooks]]\nevent = "before-tool"\nmatcher = "Edit|Write"\npython = "no:no"\n'
    )
    edit(source / "pack.toml", "[[hooks]]", 'support = ["no.py"]\n[[hooks]]')
    write(source / "no.py", "def no(event, _):\n    return {'deny': event['tool'] + event['neutral_tool']}\n")
    install(machine, source, "qwen")
    assert "write_fileWrite" in fire(machine, "qwen", "PreToolUse", {"tool_name": "write_file"})
    assert fire(machine, "qwen", "PreToolUse", {"tool_name": "read_file"}) == ""


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("hooks/hooks.json", '{"hooks": ', "left out hooks or servers"),
        ("hooks/hooks.json", '{"Stop": [{"hooks": [{"command": " "}]}]}', "it has no command"),
        ("hooks/hooks.json", '{"Stop": [{"hooks": [{"command": "a\\u001b"}]}]}', "control or invisible"),
        (".mcp.json", '{"depot": {"args": []}}', "either a command or a URL"),
    ],
)
def test_a_faulty_declaration_is_named_and_the_rest_installs(machine, path, text, cause):
    write(foreman(machine) / path, text)
    assert cause in " ".join(install(machine, machine.root / "foreman", "codex").text.split())
    assert (machine.home / ".codex/skills/glue/SKILL.md").exists()


@pytest.mark.parametrize("flags", [[], ["--purge"]])
def test_uninstalling_never_follows_a_link_that_the_code_made_in_its_folder(machine, flags):
    python = write(machine.home / "bin/python", "Mine.")
    before = machine.snapshot()
    install(machine, foreman(machine), "codex")
    (script,) = machine.home.rglob("stores.py")
    links = {"python": python, "lib": python.parent, "gone": "nowhere"}
    (folder := script.parent / ".venv").mkdir()
    for name, target in links.items():
        (folder / name).symlink_to(target)
    machine.run("uninstall", "foreman", *flags)
    assert (machine.snapshot(), list(machine.home.rglob("foreman-*"))) == (before, [])
    machine.run("undo")
    assert (folder / "python").resolve() == python


def test_declarations_saved_on_windows_work_like_clean_ones(machine):
    source = foreman(machine)
    for path in (source / "hooks/hooks.json", source / ".mcp.json"):
        write(path, "\ufeff" + json.dumps(json.loads(read(path)), indent="\t").replace("\n", "\r\n"))
    install(machine, source, "codex")
    assert "forbids Bash" in fire(machine, "codex", "PreToolUse", FORBIDDEN)
    assert len(config(machine, ".codex/config.toml")["mcp_servers"]) == 2


def test_a_subagent_keeps_the_tools_of_its_plugins_server(machine):
    tools = "tools: Read, mcp__plugin_foreman_stores__fetch, mcp__other__fetch"
    write(
        foreman(machine) / "agents/runner.md", f"---\nname: runner\ndescription: Runs\n{tools}\n---\nRun.\n"
    )
    install(machine, machine.root / "foreman", "gemini")
    converted = read(machine.home / ".gemini/agents/foreman-runner.md")
    assert "foreman-stores" in config(machine, ".gemini/settings.json")["mcpServers"]
    assert "mcp_foreman-stores_fetch" in converted and "mcp_other_fetch" in converted


def test_the_examples_in_a_new_pack_work_once_they_are_switched_on(machine):
    machine.run("pack", "new", "kit")
    manifest = machine.project / "kit/pack.toml"
    write(manifest, re.sub(r"(?m)^# (?=\[|\w+ = )", "", read(manifest)))
    install(machine, manifest.parent, "qwen")
    call = {"tool_name": "write_file", "tool_input": {"content": "DO NOT MERGE"}}
    assert "Finish the work" in fire(machine, "qwen", "PreToolUse", call)
    assert fire(machine, "qwen", "PreToolUse", call | {"tool_name": "read_file"}) == ""
    assert set(config(machine, ".qwen/settings.json")["mcpServers"]) == {"kit-local", "kit-remote"}


def lose(machine):
    shutil.rmtree(machine.home / ".local/state/methodpack")
    shutil.rmtree(machine.root / "foreman")


def left(machine):
    """Return the files and folders that still speak of the plugin."""
    found = machine.snapshot().items()
    return {path for path, (_, data) in found if "foreman" in path.name or b"foreman" in (data or b"")}


@pytest.mark.parametrize("scope", ["user", "project", "local"])
@pytest.mark.parametrize("mode", [["auto"], ["explicit", "--strict"]])
def test_it_is_removed_whole_when_its_receipt_and_source_are_lost(machine, scope, mode):
    machine.commit()
    install(machine, with_every_part(machine), *NINE, scope=scope)
    machine.run("activation-mode", *mode, "--scope", scope)
    lose(machine)
    assert "cannot be told" not in machine.run("uninstall", "foreman", "--purge").out
    assert (left(machine), list(machine.home.rglob("mix.sh"))) == (set(), [])


def test_what_was_edited_of_a_lost_plugin_stays_and_is_named(machine):
    install(machine, with_every_part(machine), "claude-code", "gemini")
    edited = [".claude/skills/foreman/commands/fire.md", ".gemini/agents/foreman-tester.md"]
    for path in edited:
        edit(machine.home / path, numbered(1), "Mine.")
    edit(machine.home / ".gemini/settings.json", '"north"', '"Mine."')
    lose(machine)
    said = machine.run("uninstall", "foreman").text
    assert all(f"~/{each}" in said for each in (".claude/skills/foreman", edited[1], ".gemini/settings.json"))
    assert all("Mine." in read(machine.home / each) for each in (*edited, ".gemini/settings.json"))
    assert not (machine.home / ".gemini/commands/foreman").exists()


def test_a_plugin_from_a_tagged_marketplace_is_pinned_with_its_own_version(machine):
    market = machine.root / "yard"
    listing = {"name": "yard", "plugins": [{"name": "foreman", "source": "./foreman"}]}
    write_json(market / ".claude-plugin/marketplace.json", listing)
    foreman(machine).rename(market / "foreman")
    machine.commit(market)
    machine.git("tag", "v9", cwd=market)
    shown = machine.run("install", f"{market.as_uri()}@v9", "--plugin=foreman", "--host=codex").out
    assert "Installed foreman 1.0.0" in shown
    assert config(machine, ".config/methodpack/packs.lock")["packs"]["foreman"]["version"] == "1.0.0"


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_a_plugins_hook_does_not_bring_back_a_disabled_entry_skill(machine, host):
    install(machine, foreman(machine), host)
    machine.run("skill", "disable", "using-foreman")

    said = fire(machine, host, "SessionStart", {"source": "startup"})
    assert (said.count(BOOTSTRAP), said.count("Good morning")) == (0, 1)
