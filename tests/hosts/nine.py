"""One home that all nine hosts have been used in, and what to look for in their requests."""

import re
from pathlib import Path

from tests.hosts.rig import HOSTS, Answer, ask
from tests.machine import Machine, write

EVERY_HOST = tuple(f"--host={host}" for host in HOSTS)
GATED = ("claude-code", "opencode", "dsh", "copilot", "pi", "qwen")
RULES = "The joinery method pack is active."
SLIM = "`use joinery`"
STAND_DOWN = "Set aside the standing joinery rules"
GLUE = "Clamp it overnight."
# The user's own words for each host. Claude Code and Codex get theirs from `move_in`.
OWN_FILES = {
    "gemini": ".gemini/GEMINI.md",
    "kimi-code": ".kimi-code/AGENTS.md",
    "dsh": ".dsh/AGENTS.md",
    "copilot": ".copilot/copilot-instructions.md",
    "pi": ".pi/agent/CLAUDE.md",
    "qwen": ".qwen/QWEN.md",
}
OWN_WORDS = {
    "claude-code": "Answer in haiku.",
    "codex": "Answer in limericks.",
    "opencode": "Answer in haiku.",  # It falls back on Claude Code's file.
    **{host: f"Answer as {host} would." for host in OWN_FILES},
}


def lived_in(root: Path) -> Machine:
    machine = Machine(root)
    machine.git("init")
    machine.move_in()
    for host, name in OWN_FILES.items():
        write(machine.home / name, f"{OWN_WORDS[host]}\n")
    write(machine.home / ".gemini/settings.json", '{\n  // mine\n  "ui": { "hideTips": true }\n}\n')
    write(machine.home / ".dsh/cordis.patch.yml", "# mine\n[]\n")
    return machine


def talk(machine: Machine, host: str, *arguments, **options) -> Answer:
    return ask(host, machine.home, machine.project, *arguments, **options)


def times_listed(host: str, text: str, skill: str) -> int:
    """In the host's own list of skills, as opposed to the index in our block."""
    if host == "codex":  # It sends no descriptions.
        return len(re.findall(rf"(?m)^- {skill}\b", text))
    return re.sub(r"Which skill is for what:(\r?\n- .*)+", "", text).count(f"calls for {skill}")
