"""Making sure that a program did the job that it was timed on."""

from pathlib import Path

from benchmarks.inputs import STANDING_TEXT, Pack
from benchmarks.tools import Tool
from benchmarks.workspace import Failure, Workspace

# Where each host looks in a project. Written out here, so that methodpack is not judged by its own profiles.
SKILL_ROOTS = {
    "Claude Code": (".claude/skills",),
    "Codex": (".agents/skills", ".codex/skills"),
    "OpenCode": (".opencode/skills", ".opencode/skill", ".claude/skills", ".agents/skills"),
}


def installed(tool: Tool, pack: Pack, space: Workspace) -> None:
    project, files = space.project, pack.files
    for host, roots in SKILL_ROOTS.items():
        for file in files:
            name = file.relative_to(pack.skills)
            if not any(_is_copy(file, project / root / name) for root in roots):
                raise Failure(f"{tool.name} did not give {host} the file {name}:\n{space.output[-3000:]}")
    claude, agents = project / "CLAUDE.md", project / "AGENTS.md"
    for_claude = [claude, *project.glob(".claude/rules/*.md")]
    if not claude.exists() or "@AGENTS.md" in claude.read_text():
        for_claude.append(agents)
    for paths in (for_claude, [agents]) if tool.files else ():
        if not any(path.exists() and STANDING_TEXT in path.read_text() for path in paths):
            raise Failure(f"{tool.name} did not put the standing text into {paths[0].name}")


def finds_drift(tool: Tool, pack: Pack, space: Workspace) -> None:
    """Spoils the installation, so it comes last."""
    with (space.project / ".claude/skills" / pack.files[-1].relative_to(pack.skills)).open("a") as file:
        file.write("An edit.\n")
    for command in tool.commands("check", space):
        space.run(command, succeeds=False)


def _is_copy(original: Path, copy: Path) -> bool:
    """Most lines are enough: tools rewrite front matter and links."""
    if not copy.is_file():
        return False
    lines = set(original.read_bytes().splitlines())
    return 2 * len(lines & set(copy.read_bytes().splitlines())) >= len(lines)
