"""`doctor --live` without real hosts: the judge on made-up requests, and a script in a host's place."""

import json
import os
import shlex
import signal
import sys
import time
from dataclasses import replace

import pytest

from methodpack import bundled
from methodpack.doctor.live import judge, settings
from methodpack.doctor.live.evidence import Sent
from methodpack.doctor.live.expected import OwnFile, PackDue, SkillDue
from methodpack.formats import jsonc
from methodpack.runtime.gate import stand_down
from tests.machine import Machine, edit, read, write

BOOTSTRAP = "# Using\n\nSharpen the plane <before> the first cut.\nThen measure twice, and cut only once."
RULES = "Standing rules of the joinery pack.\nWhich skill is for what:\n- `glue`: Use when parts must hold"
FULL = f"{RULES}\n\njoinery mode: auto"
SLIM = "Use this pack only when the user names it.\njoinery mode: explicit"
LISTING, ENTRY = "^- `{name}`: ", "- `glue`: Use when parts must hold together for many years to come"
AUTO = PackDue(
    name="joinery",
    mode="auto",
    reason="default (auto)",
    settings={},
    strict=False,
    bootstrap=BOOTSTRAP,
    bootstrap_due=True,
    blocks=[FULL],
    other_texts=[FULL, SLIM],
    index_heading="Which skill is for what:",
    skills=[SkillDue("glue", ENTRY.partition(": ")[2])],
)
EXPLICIT = replace(AUTO, mode="explicit", bootstrap_due=False, blocks=[SLIM])
STRICT = replace(EXPLICIT, strict=True, blocks=[], skills=[replace(AUTO.skills[0], listing="hidden")])


def sent(*parts):
    return Sent("\nuser\n".join(["You are a coding agent.", *parts, "hello"]))


def gist(verdict):
    return verdict.severity, verdict.word


@pytest.mark.parametrize(
    ("due", "parts", "expected"),
    [
        (AUTO, [BOOTSTRAP], ("ok", "once")),
        (AUTO, [BOOTSTRAP.replace("<", "&lt;").replace("\n", "\r\n")], ("ok", "once")),
        (AUTO, [f"<hook>{BOOTSTRAP}</hook>"], ("ok", "once")),
        (AUTO, [BOOTSTRAP, BOOTSTRAP], ("error", "2 times")),
        (AUTO, [BOOTSTRAP[:-10]], ("error", "cut")),
        (AUTO, ["# Using"], ("error", "missing")),
        (EXPLICIT, ["# Using"], ("ok", "none")),
        (EXPLICIT, [BOOTSTRAP], ("error", "sent")),
        (EXPLICIT, [BOOTSTRAP[:-10]], ("error", "sent")),
    ],
)
def test_the_bootstrap_is_due_once_or_not_at_all(due, parts, expected):
    assert gist(judge.bootstrap(sent(*parts), due)) == expected


def test_a_deferred_bootstrap_may_not_come_early():
    assert gist(judge.bootstrap(sent(BOOTSTRAP), AUTO, before=sent())) == ("ok", "deferred")
    assert gist(judge.bootstrap(sent(BOOTSTRAP), AUTO, before=sent(BOOTSTRAP))) == ("error", "early")


@pytest.mark.parametrize(
    ("due", "parts", "expected"),
    [
        (AUTO, [FULL], ("ok", "full")),
        (AUTO, [FULL, FULL], ("warning", "2 times")),
        (replace(AUTO, blocks=[f"A\n{FULL}", f"Z\n{FULL}"]), ["A", FULL, "Z", FULL], ("warning", "2 times")),
        (AUTO, [FULL[:50]], ("error", "cut")),
        (AUTO, [SLIM], ("error", "missing")),
        (replace(AUTO, settings={"finish": "oil"}), [FULL], ("error", "stale")),
        (EXPLICIT, [SLIM], ("ok", "slim")),
        (EXPLICIT, [], ("error", "missing")),
        (EXPLICIT, [FULL], ("error", "full")),
        (EXPLICIT, [FULL, stand_down("joinery", {})], ("ok", "stood down")),
        (EXPLICIT, [SLIM, "fine-joinery mode: auto"], ("ok", "slim")),
        (STRICT, [], ("ok", "none")),
        (STRICT, [SLIM], ("error", "slim")),
    ],
)
def test_the_block_must_be_the_right_one_and_whole(due, parts, expected):
    assert gist(judge.block(sent(*parts), due)) == expected


@pytest.mark.parametrize(
    ("due", "parts", "expected"),
    [
        (AUTO, [FULL, ENTRY], ("ok", "1 once")),
        (AUTO, [FULL], ("error", "1 missing")),
        (AUTO, [ENTRY, ENTRY], ("error", "1 twice")),
        (AUTO, ["- `glue`: Somebody else's"], ("error", "1 bare")),
        (AUTO, [ENTRY[:-8]], ("warning", "1 cut")),
        (STRICT, [], ("ok", "hidden")),
        (STRICT, [ENTRY], ("error", "1 shown")),
        (STRICT, [f"<about>{AUTO.skills[0].description}</about>"], ("error", "1 shown")),
    ],
)
def test_each_skill_is_listed_once_or_hidden(due, parts, expected):
    assert gist(judge.skills(sent(*parts), due, LISTING)) == expected


def test_a_mention_in_the_users_notes_is_no_listing():
    notes = OwnFile("/notes.md", "- `glue`: my favourite")

    assert gist(judge.skills(sent(notes.text), AUTO, LISTING, [notes])) == ("error", "1 missing")


MINE = OwnFile(
    "/AGENTS.md", "<!-- private -->\nAlways answer in haiku, please.\n@more.md\nNever use a comma."
)


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        (MINE, "Always answer in haiku, please.\nImported.\nNever use a comma.", ("ok", "whole")),
        (MINE, "Always answer in haiku, please.", ("error", "cut")),
        (MINE, "", ("error", "missing")),
        (replace(MINE, hider="/CLAUDE.md"), "", ("error", "hidden")),
        (replace(MINE, hider="/CLAUDE.md", excused=True), "", ("warning", "hidden")),
    ],
)
def test_the_users_instructions_must_survive(file, text, expected):
    assert [gist(each) for each in judge.instructions(sent(text), [file])] == [expected]


def test_the_cost_counts_the_packs_lines_with_their_wrapping():
    lines = [
        "Use this pack only when the user names it.",
        "joinery mode: explicit",
        ENTRY,
        "Path: /glue/SKILL.md",
    ]

    assert judge.cost(sent(*lines, "Some glue is yellow."), EXPLICIT) == sum(len(line) + 1 for line in lines)


@pytest.mark.parametrize(
    "original",
    ['{"a": "//,}"}', '\ufeff{"a": 1}', '/* secret */ {"a": 1}', '{"a": [1,]}', '{"a": 1, // secret\n}'],
)
@pytest.mark.parametrize("kept", [{}, {"b": 2}])
def test_a_filtered_settings_file_has_the_faults_of_the_original(original, kept):
    text = settings.render(kept, "json", original).decode()

    assert jsonc.liberties(text) == jsonc.liberties(original)
    assert text.startswith("\ufeff") == original.startswith("\ufeff")
    assert settings.parse(text, "json").items() >= kept.items()
    assert "secret" not in text


# It does what Claude Code does with the user-level files, and notes what it was given.
HOST = """\
import json, os, pathlib, subprocess, urllib.request
home = pathlib.Path(os.environ["HOME"], ".claude")
root = os.path.commonpath([home, os.getcwd()])
files = {str(path): path.read_text() for path in pathlib.Path(root).rglob("*") if path.is_file()}
pathlib.Path(NOTES).write_text(json.dumps({"env": dict(os.environ), "files": files}))
said = [(home / "CLAUDE.md").read_text()]
for group in json.loads((home / "settings.json").read_text()).get("hooks", {}).get("SessionStart", []):
    for hook in group["hooks"]:
        reply = subprocess.check_output(hook["command"], shell=True, input=b"{}")
        said.append(json.loads(reply or "{}"))
said += [f"- {path.name}: Use when the job calls for {path.name}" for path in (home / "skills").iterdir()]
body = json.dumps({"tools": [{}], "messages": said}).encode()
urllib.request.urlopen(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", body)
"""


def put_host(machine, source=HOST):
    notes = f"NOTES = {str(machine.root / 'notes.json')!r}"
    write(machine.root / "bin/claude", f"#!{sys.executable}\n{notes}\n{source}").chmod(0o755)


def set_up(machine):
    (machine.root / "tmp").mkdir()
    # The folder holds no program but ours, so that no real host can be started.
    (machine.root / "bin").mkdir()
    (machine.root / "bin/sh").symlink_to("/bin/sh")
    machine.env |= {"PATH": str(machine.root / "bin"), "TMPDIR": str(machine.root / "tmp")}
    machine.move_in()
    machine.run("install", machine.pack(), "--host", "claude-code")
    put_host(machine)
    return machine


@pytest.fixture
def probed(machine):
    return set_up(machine)


def live(machine, *arguments, code=0, **options):
    result = machine.run("doctor", "--live", "--json", *arguments, code=code, **options).json
    assert result["ok"] == (code == 0)
    return {check["name"]: check for check in result["checks"] if check["name"].startswith("live")}


def test_a_proof_is_reported_with_its_cost_and_its_limits(probed):
    before = probed.snapshot(ours=True)

    checks = live(probed)

    assert list(checks) == [
        f"live-{name}" for name in ("bootstrap", "block", "skills", "instructions", "cost", "limits")
    ]
    assert all(each["ok"] and {"name", "severity", "detail", "fix"} < each.keys() for each in checks.values())
    assert probed.snapshot(ours=True) == before
    assert list((probed.root / "tmp").iterdir()) == []


def test_a_project_inside_a_linked_home_is_proven(tmp_path):
    (tmp_path / "disk").mkdir()
    (tmp_path / "home").symlink_to("disk")

    checks = live(set_up(Machine(tmp_path, tmp_path / "home", tmp_path / "home/shop")))

    assert checks["live-bootstrap"]["detail"].endswith("sent once")


def test_the_stand_in_gets_only_what_is_allowed(probed):
    secret = write(probed.home / ".ssh/key", "OPEN-SESAME")
    write(probed.home / ".claude/skills/sanding/.env", "OPEN-SESAME")
    write(probed.project / ".claude/rules/fine.md", f"@{secret}")
    (probed.project / ".claude/rules/stolen.md").symlink_to(secret)
    edit(probed.home / ".claude/settings.json", '"true"', '"echo OPEN-SESAME"')
    edit(probed.home / ".claude/settings.json", '"model"', '"env": {"KEY": "OPEN-SESAME"}, "model"')

    live(probed, env={"ANTHROPIC_AUTH_TOKEN": "OPEN-SESAME"})

    notes = read(probed.root / "notes.json")
    assert "OPEN-SESAME" not in notes
    assert "Answer in haiku." in notes


def test_an_instruction_file_that_leads_to_a_key_is_not_copied(probed):
    (probed.project / "CLAUDE.md").symlink_to(write(probed.home / ".ssh/key", "OPEN-SESAME"))

    assert "only Markdown is copied" in live(probed)["live"]["detail"]


def test_a_lost_entry_skill_is_a_missing_bootstrap(probed):
    (entry,) = probed.home.glob(".claude/skills/*using-joinery/SKILL.md")
    entry.unlink()

    assert "is not sent, though" in live(probed, code=1)["live-bootstrap"]["detail"]


@pytest.mark.parametrize(("arguments", "code"), [((), 0), (("--host", "claude"), 1)])
def test_an_absent_host_is_unproven_and_fails_only_if_named(probed, arguments, code):
    (probed.root / "bin/claude").unlink()

    (check,) = live(probed, *arguments, code=code).values()

    assert (check["ok"], check["detail"]) == (False, "unproven: `claude` is not on PATH")


def test_a_host_without_a_probe_is_unproven(probed):
    probed.run("install", probed.pack(), "--host", "generic")

    assert "unproven" in live(probed, "--host", "generic", code=1)["live"]["detail"]


def test_a_host_whose_endpoint_an_administrator_can_set_is_not_started(probed):
    managed = write(probed.root / "managed.json", "{}")
    profile = read(bundled.PROFILES / "claude-code.toml").replace(
        "/etc/claude-code/managed-mcp.json", str(managed)
    )
    write(probed.home / ".config/methodpack/profiles/claude-code.toml", profile)

    assert live(probed)["live"]["detail"].startswith(f"unproven: {managed}")
    assert not (probed.root / "notes.json").exists()


def test_a_gate_that_was_edited_is_not_run(probed):
    edit(probed.home / ".claude/settings.json", "[ ! -f", "echo wrapped; [ ! -f")

    finding = live(probed)["live"]
    assert "has been edited" in finding["detail"]
    assert not (probed.root / "notes.json").exists()
    probed.run(*shlex.split(finding["fix"].split("`")[3])[1:])
    assert "wrapped" not in read(probed.home / ".claude/settings.json")


def test_a_host_that_cannot_run_at_all_is_unproven(probed):
    put_host(probed, "raise SystemExit('error: no runtime')")

    assert (
        "does not start in an empty home either (exit 1: error: no runtime)" in live(probed)["live"]["detail"]
    )


SLEEPER = "import os, time\nopen(NOTES, 'w').write(str(os.getpid()))\ntime.sleep(60)"


def test_a_host_that_hangs_is_ended_at_the_deadline(probed):
    put_host(probed, SLEEPER)

    assert live(probed, "--deadline", "1")["live"]["detail"] == "unproven: it sent no request within 1 s"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_probe_leaves_no_process_and_no_folder(probed, number):
    put_host(probed, SLEEPER)
    notes = probed.root / "notes.json"
    # A test runner in the background ignores Ctrl-C, and would pass that on.
    doctor = probed.start("doctor", "--live", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    while not (notes.exists() and read(notes)):
        assert doctor.poll() is None
        time.sleep(0.05)

    doctor.send_signal(number)

    assert "Traceback" not in doctor.communicate(timeout=20)[0]
    assert doctor.returncode != 0
    with pytest.raises(ProcessLookupError):
        os.kill(json.loads(read(notes)), 0)
    assert list((probed.root / "tmp").iterdir()) == []


def test_reports_fit_in_80_columns(probed):
    write(probed.home / ".claude/settings.json", "{}")

    outputs = [probed.run(*each, code=None).out for each in (["doctor", "--live"], ["doctor"], ["status"])]

    assert "Likely cause" in " ".join(outputs[0].split())
    # A path is never broken, however long.
    assert [
        line for text in outputs for line in text.splitlines() if len(line) > 80 and " " in line.strip()
    ] == []
