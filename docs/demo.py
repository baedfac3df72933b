"""`make demo`: the real program in a throwaway home, from install to uninstall."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAMS = Path(sys.executable).parent
STEPS = "".join(f"{number}. Check item {number}.\n" for number in range(1, 7))


def run(home: Path, command: str) -> None:
    print(f"\n$ {command}", flush=True)
    program, *arguments = shlex.split(command)
    env = {"HOME": str(home), "PATH": os.defpath, "PYTHONUTF8": "1"}
    subprocess.run([PROGRAMS / program, *arguments], cwd=home, env=env, stdin=subprocess.DEVNULL, check=True)


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def show(home: Path, name: str) -> None:
    print(f"\n$ cat ~/{name}\n{(home / name).read_text()}", end="")


def main(home: Path) -> None:
    own = "# My rules\n\nAnswer briefly.\n"
    skill = f"---\nname: release\ndescription: Use when cutting a release\n---\n\n{STEPS}"
    write(home / ".claude/CLAUDE.md", own)
    write(home / "house/skills/release/SKILL.md", skill)

    print("# In a throwaway home that has a CLAUDE.md, you install the bundled pack for two agents.")
    run(home, "methodpack install --host claude-code --host codex")
    print("\n# You have the pack wait until a prompt names it. Its section of CLAUDE.md says so.")
    run(home, "methodpack activation-mode explicit")
    show(home, ".claude/CLAUDE.md")

    print("\n# A folder with one skill is a pack too.")
    run(home, "methodpack install ./house --host claude-code")
    print("\n# You edit step 1 of the installed skill, while its author adds a step 7.")
    write(home / ".claude/skills/release/SKILL.md", skill.replace("Check item 1.", "Tell the team."))
    write(home / "house/skills/release/SKILL.md", f"{skill}7. Tag it.\n")
    run(home, "methodpack upgrade house")
    show(home, ".claude/skills/release/SKILL.md")

    print("\n# The skill has both changes. You check the setup, and uninstalling restores CLAUDE.md.")
    run(home, "methodpack doctor")
    run(home, "methodpack uninstall aegis")
    run(home, "methodpack uninstall house")
    show(home, ".claude/CLAUDE.md")
    if (home / ".claude/CLAUDE.md").read_text() != own:
        sys.exit("CLAUDE.md did not come back as it was.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder).resolve())
