"""A user's story that runs every command with `--json` and ends in every kind of exit.

`outputs.json` records the exit code and the JSON keys of each step. `make docs` adds new steps and keys
to it, and changes nothing that is there.
"""

import json
import shlex
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from methodpack.hub.settings import DATABASE_VARIABLE
from tests.brake.agent import Agent, claude
from tests.hub.site import Site
from tests.machine import Machine, edit, numbered, skill_text, write
from tests.team.crew import Mate

SNAPSHOT = Path(__file__).with_name("outputs.json")
TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "number"}


def play(machine):
    """Return the exit code and the JSON keys of each step, by its command line and circumstances."""
    steps = {}

    def run(line, when="", task=""):
        program, *words = shlex.split(line.replace(" ID ", f" {task} "))
        result = (machine.run if program == "methodpack" else machine.aegis_doctor)(*words, code=None)
        label = f"{line}  # {when}" if when else line
        assert label not in steps, f"Give the second `{line}` a `when`."
        answers = "--json" in words and result.out
        steps[label] = {"exit": result.code, "keys": key_types(result.json) if answers else {}}

    machine.git("init")
    for chapter in (
        _installing,
        _switching,
        _aegis,
        _upgrading,
        _handing_off,
        _braking,
        _shopping,
        _teaming,
        _joining,
        _failing,
    ):
        chapter(machine, run)
    return steps


def _installing(machine, run):
    write(machine.pack() / "pack.toml", '[settings.wood]\ndefault = "oak"\nvalues = ["oak", "ash"]\n')
    run("methodpack --version")
    run("methodpack pack check ../joinery --json")
    run("methodpack install ../joinery --host claude-code --host codex --dry-run")
    run("methodpack install ../joinery --host claude-code --host codex")
    run("methodpack skill disable glue")
    run("methodpack status --json")
    run("methodpack doctor --json")
    run("methodpack sync --check --json")
    run("methodpack history --json")
    run("methodpack profile list --json")
    run("methodpack profile show claude-code --json")


def _switching(machine, run):
    run("methodpack gate-check --json", "active")
    run("methodpack activation-mode explicit --json")
    run("methodpack activation-mode --json")
    run("methodpack gate-check", "dormant")
    run("methodpack gate-check --json", "dormant")
    run("methodpack attach review")
    run("methodpack status --json", "attached")
    run("methodpack detach")
    run("methodpack disable joinery --scope local")
    run("methodpack enable joinery")
    run("methodpack standalone status --json")
    run("methodpack standalone off --json")


def _aegis(machine, run):
    run("methodpack install --host claude-code --host kimi-code")
    run("aegis-doctor --json")
    run("aegis-doctor --json --host-profile kimi-code-auto")
    run("aegis-doctor --json --discovery-root ~/.claude/skills --discovery-name-prefix aegis-")
    run("aegis-doctor activation-mode explicit --json")
    run("aegis-doctor tdd-mode auto --json")
    write(machine.root / "aegis/scripts/aegis-workspace.py", "")
    config = f'workspace_helper = "{machine.root}/aegis/scripts/aegis-workspace.py"\n'
    write(machine.project / "helper.toml", config)
    run("aegis-doctor helper-path --config helper.toml --json")
    run("aegis-doctor check auto --json", "refused")
    run("aegis-doctor frobnicate", "usage")
    run("methodpack uninstall aegis")


def _upgrading(machine, run):
    edit(machine.home / ".claude/skills/measure/SKILL.md", "Step 1.", "Mine.")
    run("methodpack diff --json")
    run("methodpack sync --check --json", "edited")
    machine.pack(measure=numbered(12).replace("Step 1.", "Theirs."))
    run("methodpack upgrade", "conflict")
    run("methodpack activation-mode auto --json", "conflict")
    run("methodpack resolve ~/.claude/skills/measure --take-new")
    (machine.home / ".claude/settings.json").unlink()
    run("methodpack doctor --json", "unhealthy")
    run("methodpack doctor --fix --json")


def _handing_off(machine, run):
    run("methodpack install handoff --host claude-code")
    agent = Agent(machine)
    agent.prompt()
    labelled = "Done: a\nNext: b\nDecision: c\nConstraint: d\nDead end: e\n- [ ] f"
    time.sleep(0.05)  # The clock of the file system lags, and only later changes count.
    write(machine.project / "cart.py", "total = 0\n")
    agent.event("Stop", last_assistant_message=labelled)
    run("methodpack handoff create")
    for command in ("list", "show", "verify", "trust", "conversations"):
        run(f"methodpack handoff {command} --json")
    run("methodpack handoff verify helper.toml --json", "refused")


def _braking(machine, run):
    run("methodpack brake on", "no host obeys")
    run("methodpack install brake --host claude-code --host codex")
    agent = Agent(machine)
    agent.writes(claude("one", 200))
    run("methodpack budget set 100 --total --stop")
    agent.prompt()
    agent.call()
    run("methodpack budget show --json")
    run("methodpack budget conversations 2")
    run("methodpack budget show --by host --json", "by host")
    run("methodpack brake live add prod")
    run("methodpack brake live list --json")
    run("methodpack brake status --json")
    run("methodpack audit --json")
    run("methodpack brake off")
    run("methodpack undo")


def _shopping(machine, run):
    market = '{"name": "stall", "plugins": [{"name": "joinery", "source": "./joinery"}]}'
    write(machine.root / ".claude-plugin/marketplace.json", market)
    run("methodpack marketplace add ..")
    run("methodpack marketplace list --json")
    run("methodpack search joinery --json")
    run("methodpack info joinery@stall --json")
    run("methodpack marketplace remove stall")
    write(machine.home / ".claude/skills/sanding/SKILL.md", skill_text("sanding", "With the grain."))
    write(machine.home / ".claude/skills/cloned/SKILL.md", skill_text("cloned", "Has a history."))
    write(machine.home / ".claude/skills/cloned/.git/HEAD", "")
    run("methodpack import --dry-run --json")
    run("methodpack list --json")
    run("methodpack outdated --json")
    edit(machine.home / ".claude/skills/measure/SKILL.md", "Step 5.", "Measure twice.")
    run("methodpack overlay save")
    run("methodpack overlay list --json")
    run("methodpack overlay drop joinery")
    machine.commit()
    run("methodpack install handoff --scope project --host codex")
    run("methodpack review --json")
    run("methodpack uninstall handoff --scope project")


def _teaming(machine, run):
    run("methodpack install team --host claude-code")
    machine.git("worktree", "add", "-b", "other", machine.root / "other")
    write(machine.root / "other/api/user.py", "from price import price\n")
    author = Mate(machine, machine.root / "other", person="priya").begin("Add prices to the whole shop")
    author.edits("price.py", "def price(): ...\n")
    author.commits()
    author.edits("price.py", "def price(item): ...\n")
    author.commits()
    author.edits("notes.txt")
    author.team("claim", "api")
    author.team("notify", "all", "Pull first")
    for line in (
        *(
            "iam sam",
            "sync",
            "claim api",
            "status",
            "who .",
            "changes",
            "impacts --all",
            "impact-of helper.toml",
        ),
        *("notify priya Thanks", "inbox", "inbox --ack all", "decide Cents", "decisions", "release"),
        *("handoff --goal Prices --next Ship", "handoffs", "mute api", "unmute api"),
    ):
        run(f"methodpack team {line} --json")
    for line in ("add Paint", "take", "step Sand", "list"):
        run(f"methodpack task {line} --json")
    run("methodpack task take --json", "none is open")
    name = machine.run("task", "list", "--json").json["tasks"][0]["id"]
    run("methodpack task drop ID --json", task=name)
    run("methodpack task done ID --json", task=name)


def _joining(machine, run):
    with Site(machine.root) as site:
        machine.env[DATABASE_VARIABLE] = site.env[DATABASE_VARIABLE] = str(machine.root / "hub.sqlite")
        run("methodpack hub invite priya --json")
        run("methodpack team join ID --json", task=f"{site.serve().url} {site.invite('sam')}")
        run("methodpack hub members --json")
        run("methodpack team leave --json")
        run("methodpack hub revoke sam --json")
        run("methodpack hub purge --person sam --json")
    run("methodpack team outbox --json")


def _failing(machine, run):
    run("methodpack uninstall nothing", "refused")
    run("methodpack profile show nothing --json", "refused")
    run("methodpack frobnicate", "usage")
    run("methodpack sync --json", "usage")
    hooked = machine.pack("sawing", measure=None, glue=None)
    write(hooked / "pack.toml", '[[hooks]]\nevent = "stop"\ncommand = ["true"]\n')
    run("methodpack install ../sawing --host claude-code", "no consent")
    write(hooked / "pack.toml", "version = \n")
    run("methodpack pack check ../sawing --json", "broken")


def key_types(value):
    """Return the JSON types at each path in a value, such as `{".packs[].name": "string"}`."""
    found = {}

    def visit(path, each):
        found.setdefault(path or ".", set()).add(TYPES.get(type(each), "null"))
        for key, item in each.items() if isinstance(each, dict) else ():
            visit(f"{path}.{key}", item)
        for item in each if isinstance(each, list) else ():
            visit(f"{path}[]", item)

    visit("", value)
    return {path: " | ".join(sorted(types)) for path, types in found.items()}


def record():
    """Add the steps and keys that are new to the snapshot."""
    recorded = json.loads(SNAPSHOT.read_text()) if SNAPSHOT.exists() else {}
    with TemporaryDirectory() as root:
        for label, step in play(Machine(Path(root).resolve())).items():
            kept = recorded.setdefault(label, step)
            kept["keys"] = dict(sorted((step["keys"] | kept["keys"]).items()))
    SNAPSHOT.write_text(json.dumps(recorded, indent=1) + "\n")


if __name__ == "__main__":
    record()
