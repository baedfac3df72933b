"""The programs, and how each puts skills and a standing text into Claude Code, Codex and OpenCode."""

import shlex
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.inputs import STANDING_TEXT, Pack, write
from benchmarks.provide import CACHE, from_checkout, from_npm, from_pypi
from benchmarks.results import OURS
from benchmarks.workspace import Command, Workspace
from methodpack import __version__


@dataclass(frozen=True)
class Tool:
    name: str
    version: str
    provide: Callable[[str, str], None]  # Takes the name and the version.
    programs: str  # The folder of its program, inside its own.
    jobs: Mapping[str, Sequence[str]]  # The arguments of each command of a job. {source} is the pack.
    files: Mapping[str, str]  # The standing text in its own format. Empty if it has none.
    source_in_project: str = ""  # For a tool that reads only from there.

    @property
    def program(self) -> Path:
        return CACHE / self.name / self.programs / self.name

    def commands(self, job: str, space: Workspace) -> list[Command]:
        return [
            [self.program, *(word.format(source=space.source) for word in shlex.split(line))]
            for line in self.jobs[job]
        ]

    def lay_out(self, pack: Pack, space: Workspace) -> None:
        """Not timed."""
        source = space.project / self.source_in_project if self.source_in_project else space.source
        shutil.copytree(pack.skills, source / "skills", copy_function=shutil.copy)
        for name, text in self.files.items():
            write(source / name, text.replace("{entry}", pack.entry) + "\n")


_OUR_INSTALL = "install {source} --scope project --host claude-code --host codex --host opencode"
_APM_HOSTS = "-t claude,codex,opencode"
_RULESYNC = "generate --input-roots {source} -t claudecode,codexcli,opencode -f rules,skills"
_RULER = "apply --agents claude,codex,opencode"
_SKILLS = "add {source} -a claude-code codex opencode -y"
_NPM = "node_modules/.bin"

# ruler and skills have no command that finds drift.
_TOOLS = (
    Tool(
        OURS,
        __version__,
        lambda name, version: from_checkout(name),
        "bin",
        {"fresh": [_OUR_INSTALL], "no-op": [_OUR_INSTALL], "check": ["sync --check"]},
        {
            "pack.toml": 'name = "method"\nentry = "{entry}"\n[templates]\nfull = "full.md.j2"',
            "full.md.j2": STANDING_TEXT,
        },
    ),
    Tool(
        "skills",
        "1.7.4",
        partial(from_npm, package="skills"),
        _NPM,
        {"fresh": [_SKILLS], "no-op": [_SKILLS]},
        {},
    ),
    Tool(
        "ruler",
        "0.3.44",
        partial(from_npm, package="@intellectronica/ruler"),
        _NPM,
        {"fresh": [_RULER], "no-op": [_RULER]},
        {"AGENTS.md": STANDING_TEXT},
        source_in_project=".ruler",
    ),
    Tool(
        "rulesync",
        "17.0.0",
        partial(from_npm, package="rulesync"),
        _NPM,
        {"fresh": [_RULESYNC], "no-op": [_RULESYNC], "check": [f"{_RULESYNC} --check"]},
        {"rules/method.md": f'---\nroot: true\ntargets: ["*"]\n---\n{STANDING_TEXT}'},
    ),
    Tool(
        "apm",
        "0.35.0",
        partial(from_pypi, package="apm-cli"),
        "bin",
        {
            "fresh": [f"install {{source}} {_APM_HOSTS}", f"compile {_APM_HOSTS}"],
            "no-op": ["install", "compile"],
            "check": ["audit --ci --no-policy"],
        },
        {
            "apm.yml": "name: method\nversion: 1.0.0",
            ".apm/instructions/method.instructions.md": (
                f'---\ndescription: The method\napplyTo: "**"\n---\n{STANDING_TEXT}'
            ),
        },
    ),
)
TOOLS = {tool.name: tool for tool in _TOOLS}
