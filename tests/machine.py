"""A throwaway home and project, and the real command line run in them."""

import json
import os
import shlex
import shutil
import stat
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from typer.testing import CliRunner

from methodpack.cli import aegis_doctor, main

OUR_FOLDERS = (".config/methodpack", ".local/share/methodpack", ".local/state/methodpack")
BOOTSTRAP = "Sharpen the plane before the first cut."


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    @property
    def json(self):
        return json.loads(self.out)


class Machine:
    def __init__(self, root, home=None, project=None):
        self.root = root
        self.home = home or root / "it's høme"
        self.project = project or root / "shop"
        self.home.mkdir(parents=True, exist_ok=True)
        self.project.mkdir(parents=True, exist_ok=True)
        self.env = {"HOME": str(self.home), "PATH": str(tools(root / "tools")), "LANG": "C.UTF-8"}
        self.env["GIT_ALLOW_PROTOCOL"] = "file"  # No test reaches the network.

    def run(self, *arguments, code=0, env=None, cwd=None, program=main):
        """In this process, which is quick. `code=None` accepts any exit code."""
        argv = ["methodpack", *map(str, arguments)]
        exit_code, previous = 0, os.getcwd()
        os.chdir(cwd or self.project)
        try:
            with (
                mock.patch.dict(os.environ, self.env | (env or {}), clear=True),
                mock.patch.object(sys, "argv", argv),
                CliRunner().isolation() as streams,
            ):
                try:
                    program.main()
                except SystemExit as stop:
                    exit_code = int(stop.code or 0)
                sys.stdout.flush()
                sys.stderr.flush()
                result = Result(exit_code, *(stream.getvalue().decode() for stream in streams[:2]))
        finally:
            os.chdir(previous)
        assert code in (None, result.code), f"exit {result.code}\n{result.text}"
        return result

    def follow(self, advice, **options):
        """Run the first command that a message suggests."""
        return self.run(*shlex.split(advice.split("`methodpack ")[1].split("`")[0]), **options)

    def aegis_doctor(self, *arguments, **options):
        return self.run(*arguments, program=aegis_doctor, **options)

    def start(self, *arguments, **options):
        """In a process of its own."""
        command = [sys.executable, "-m", "methodpack", *map(str, arguments)]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(command, cwd=self.project, env=self.env, text=True, **pipes, **options)

    def git(self, *arguments, cwd=None):
        identity = [
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "init.defaultBranch=main",
        ]
        command = ["git", *identity, *map(str, arguments)]
        return subprocess.check_output(
            command, cwd=cwd or self.project, env=self.env, text=True, stderr=subprocess.PIPE
        )

    def commit(self, cwd=None):
        for step in (["init"], ["add", "-A"], ["commit", "--allow-empty", "-m", "Save"]):
            self.git(*step, cwd=cwd)

    def hook_commands(self, event="SessionStart"):
        """What Claude Code would run here."""
        files = [self.home / ".claude/settings.json", *sorted(self.project.glob(".claude/settings*.json"))]
        settings = [json.loads(path.read_bytes()) for path in files if path.exists()]
        groups = [group for each in settings for group in each.get("hooks", {}).get(event, [])]
        return [
            hook["command"] for group in groups for hook in group["hooks"] if "methodpack" in hook["command"]
        ]

    def hooks(self, event="SessionStart", payload=None, env=None):
        """Run them as Claude Code does, and give their replies."""
        replies = []
        for command in self.hook_commands(event):
            done = subprocess.run(
                ["/bin/sh", "-c", command],
                input=json.dumps(payload or {}),
                cwd=self.project,
                env=self.env | (env or {}),
                capture_output=True,
                text=True,
                check=True,
            )
            replies += [json.loads(done.stdout)] if done.stdout else []
        return replies

    def gate(self, **env):
        return "\n".join(reply["hookSpecificOutput"]["additionalContext"] for reply in self.hooks(env=env))

    def findings(self, *arguments, **options):
        checks = self.run("doctor", "--json", *arguments, code=None, **options).json["checks"]
        return [check for check in checks if not check["ok"]]

    def snapshot(self, ours=False):
        """Every file, link and folder of the home and the project, with its mode."""
        found = snapshot(self.home) | snapshot(self.project)
        own = [self.home / name for name in OUR_FOLDERS]
        return {
            path: value
            for path, value in found.items()
            if ours or not any(path.is_relative_to(each) or each.is_relative_to(path) for each in own)
        }

    def pack(self, name="joinery", **skills):
        """A small pack in a folder. Keywords add or replace skills by their text."""
        folder = self.root / name
        bodies = {
            f"using-{name}": BOOTSTRAP,
            "measure": numbered(12),
            "glue": "Clamp it overnight.",
            **skills,
        }
        for skill, body in bodies.items():
            if body is None:
                shutil.rmtree(folder / "skills" / skill, ignore_errors=True)
            else:
                write(folder / "skills" / skill / "SKILL.md", skill_text(skill, body))
        return folder

    def move_in(self):
        """Make the home a lived-in one."""
        write(self.home / "dotfiles/claude.md", "\ufeff# Mine\r\n\r\nAnswer in haiku.\r\n")
        settings = {
            "model": "øpus",
            "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "true"}]}]},
        }
        write(
            self.home / ".claude/settings.json", json.dumps(settings, indent="\t", ensure_ascii=False)
        ).chmod(0o600)
        (self.home / ".claude/CLAUDE.md").symlink_to("../dotfiles/claude.md")
        write(self.home / ".claude/skills/sanding/SKILL.md", skill_text("sanding", "With the grain."))
        write(self.home / ".codex/AGENTS.md", "Answer in limericks.")
        write(self.home / ".codex/config.toml", "# mine\r\nhide_agent_reasoning = true\r\n")


def tools(folder):
    """A PATH on which no agent of this machine can be found."""
    if not folder.exists():
        folder.mkdir()
        for name in ("git", "sh", "cat", "date", "grep", "sleep", "true", "tr", "wc"):
            (folder / name).symlink_to(shutil.which(name, path=os.defpath) or shutil.which(name))
    return folder


def skill_text(name, body):
    return f"---\nname: {name}\ndescription: Use when the job calls for {name}\n---\n\n{body}\n"


def numbered(count):
    return "\n".join(f"Step {number}." for number in range(count))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def read(path):
    return path.read_bytes().decode()


def edit(path, old, new):
    assert old in read(path)
    write(path, read(path).replace(old, new))


def snapshot(root):
    found = {}
    for folder, folders, files in os.walk(root):
        for path in (Path(folder, name) for name in (*folders, *files)):
            mode = path.lstat().st_mode
            content = (
                os.readlink(path) if stat.S_ISLNK(mode) else path.read_bytes() if stat.S_ISREG(mode) else None
            )
            found[path] = (mode, content)
    return found
