"""The many profiles: where each is from, what loading them costs, and which hosts are detected."""

import json
import re
from itertools import combinations
from random import Random
from unittest import mock

import pytest
import rtoml

from methodpack import bundled
from methodpack.hosts import catalog as catalogs
from methodpack.hosts import placement
from methodpack.hosts.catalog import detect, load_catalog
from methodpack.hosts.host import host_at
from methodpack.hosts.reading import View, files_read
from methodpack.runtime.files import parse_toml
from methodpack.runtime.places import locate
from tests.machine import read, write
from tests.test_profiles import pack_with_code, shell

# These follow second-hand descriptions, which docs/hosts.md says.
WITHOUT_SOURCE = {"cc-gui", "cursor", "generic", "qoder", "trae", "windsurf"}


@pytest.fixture
def places(machine):
    return locate(machine.env, str(machine.project))


def test_a_profile_that_was_not_run_names_its_source(machine, places):
    profiles = load_catalog(places).values()

    assert {each.name for each in profiles if not (each.tested or each.source)} == WITHOUT_SOURCE
    assert "https://kiro.dev/docs/skills" in machine.run("profile", "show", "kiro").out
    names = [name for each in profiles if each.default for name in (each.host, *each.aliases)]
    assert len(names) == len(set(names))


def test_the_quick_parser_reads_the_bundled_profiles_as_the_users_parser_does():
    texts = [path.read_text(encoding="utf-8") for path in bundled.PROFILES.rglob("*.toml")]

    assert len(texts) > 60
    assert [repr(rtoml.loads(each)) for each in texts] == [repr(parse_toml(each)) for each in texts]


@pytest.mark.parametrize("command", ["status", "sync"])
def test_a_command_does_not_parse_every_profile(machine, command):
    machine.run("install", machine.pack(), "--host", "codex")

    with mock.patch.object(catalogs, "_bundled", wraps=catalogs._bundled) as parse:
        machine.run(command)

    parsed = {each.args[0].stem for each in parse.call_args_list}
    assert "codex" in parsed and "picoclaw" not in parsed


def test_neither_a_namesake_nor_an_installers_folder_is_taken_for_a_host(machine, places):
    for program in ("goose", "forge", "fx", "cn", "mux", "jazz", "kilo", "zed", "warp", "vibe", "droid"):
        write(machine.root / "tools" / program, "#!/bin/sh\n").chmod(0o755)
    for folder in (".agents", ".kiro", ".roo", ".config/goose", ".qwen", ".deepagents/agent"):
        write(machine.home / folder / "skills/sanding/SKILL.md", "With the grain.")
    write(machine.home / ".factory", "A file, and no folder.")
    assert detect(load_catalog(places), places) == []

    write(machine.home / ".kiro/settings/cli.json", "{}")
    assert detect(load_catalog(places), places) == ["kiro"]


def test_every_host_can_have_a_pack_at_once(machine, places):
    hosts = {each.host for each in load_catalog(places).values() if each.project.skills}
    before = machine.snapshot()

    with mock.patch.object(placement, "files_read", wraps=files_read) as reading:
        machine.run("install", machine.pack(), "--scope=project", *(f"--host={each}" for each in hosts))

    assert reading.call_count < 100 * len(hosts)
    assert "methodpack:joinery:begin" in read(machine.project / "AGENTS.md")
    machine.run("sync", "--check")
    machine.run("uninstall", "joinery")
    assert machine.snapshot() == before


@pytest.mark.parametrize("seed", range(20))
def test_no_other_choice_of_instruction_files_does_less_harm(places, seed):
    random = Random(seed)
    profiles = [each for each in load_catalog(places).values() if each.tested and each.default]
    hosts = [host_at(each, places, "project") for each in random.sample(profiles, 3)]
    paths = sorted({host.path(file.path) for host in hosts for file in host.layout.instructions})
    texts = {path: random.choice(["Mine.", "@AGENTS.md", ""]) for path in paths if random.random() < 0.3}
    view = View(str, texts.get)
    options = list(placement._options(hosts, view, (), bool))

    def cost(files):
        return (*placement._sum(*(placement._harm(host, view, files) for host in hosts)), len(files))

    chosen = tuple(each.path for each in placement.place_blocks(hosts, view, (), bool))

    assert cost(chosen) == min(cost(files) for count in range(5) for files in combinations(options, count))


@pytest.mark.parametrize(
    ("host", "scope", "env", "root"),
    [
        ("hermes", "user", {"HERMES_HOME": "~/elsewhere"}, "elsewhere/skills"),
        ("zcode", "user", {}, ".zcode/skills"),
        ("zcode", "project", {}, ".zcode/skills"),
        ("omp", "project", {}, ".omp/skills"),
        ("codewhale", "user", {}, ".codewhale/skills"),
        ("deepseek-tui", "user", {}, ".codewhale/skills"),
        ("devin", "user", {}, ".config/devin/skills"),
    ],
)
def test_skills_go_where_the_host_looks(machine, host, scope, env, root):
    machine.run("install", machine.pack(), "--host", host, "--scope", scope, env=env)

    assert ((machine.home if scope == "user" else machine.project) / root / "glue/SKILL.md").is_file()


def test_windsurfs_limit_counts_characters(machine):
    rules = write(machine.home / ".codeium/windsurf/memories/global_rules.md", "木" * 3000 + "\n")
    machine.run("install", machine.pack(), "--host", "windsurf")
    assert machine.findings() == []

    write(rules, "木" * 3000 + read(rules))
    assert "ends at character" in machine.findings()[0]["detail"]


def test_grok_is_denied_in_its_own_words_and_runs_no_hook_twice(machine):
    source = pack_with_code(machine, "joinery", "before-tool")
    write(source / "pack.toml", read(source / "pack.toml").replace("echo HEARD", "cat ../reply.json"))
    write(machine.root / "reply.json", '{"deny": "Not today."}')
    machine.run("install", source, "--host=grok", "--host=claude-code", "--host=cursor", "--allow-hooks")
    payload = json.dumps({"hookEventName": "pre_tool_use", "toolName": "run_terminal_command"})
    files = (".grok/hooks/methodpack-joinery.json", ".claude/settings.json", ".cursor/hooks.json")

    def reply(file):
        command = json.loads(re.search(r'"command": (".*before-tool .*")', read(machine.home / file))[1])
        return shell(machine, command, payload, GROK_HOOK_EVENT="pre_tool_use")

    assert list(map(reply, files)) == ['{"decision": "deny", "reason": "Not today."}\n', "", ""]
    assert not (machine.home / ".grok/skills").exists()  # It reads Claude Code's.


def test_cursor_has_the_later_events(machine):
    source = pack_with_code(machine, "joinery", "prompt", "after-tool", "stop", "end")
    machine.run("install", source, "--host=cursor", "--allow-hooks")

    events = json.loads(read(machine.home / ".cursor/hooks.json"))["hooks"]
    assert events.keys() == {"sessionStart", "beforeSubmitPrompt", "postToolUse", "stop", "sessionEnd"}


def test_each_profile_of_the_first_release_loads_and_differs(places):
    catalog = load_catalog(places)

    for path in (bundled.PROFILES / "first-release").iterdir():
        old, new = catalog.as_first_released(catalog[path.stem]), catalog[path.stem]
        assert old.host == new.host
        assert old != new


def test_both_ways_out_of_kimis_clash_with_a_shared_folder_work(machine):
    hosts = ["--host=kimi-code", "--host=codex"]
    refused = machine.run("install", machine.pack(), *hosts, "--host=zed", code=1)
    assert "Install for kimi-code or for zed, not both, or use --mode explicit." in refused.err
    machine.run("install", machine.pack(), *hosts, "--dry-run")
    machine.run("install", machine.pack(), *hosts, "--host=zed", "--mode=explicit")
