"""The packs, host configs and transcripts that are measured on. Every run generates the same ones."""

import json
import random
from pathlib import Path
from typing import NamedTuple

STANDING_TEXT = "Before any task, check whether one of the installed skills applies."
TOKENS_PER_MESSAGE = 1000

_VOCABULARY = (
    "plan test review the a before after change cause evidence module commit verify and each with of"
)
_EXTRA_FILES = (
    "references/guide.md",
    "references/examples.md",
    "references/checklist.md",
    "assets/notes.txt",
)


class Pack(NamedTuple):
    name: str
    skills: Path  # One folder for each skill.

    @property
    def files(self) -> list[Path]:
        skills = (each.parent for each in self.skills.glob("*/SKILL.md"))
        return sorted(path for skill in skills for path in skill.rglob("*") if path.is_file())

    @property
    def entry(self) -> str:
        """The skill that methodpack's gate gives to the model, if there is one."""
        return min((each.parent.name for each in self.skills.glob("using-*/SKILL.md")), default="")

    @property
    def title(self) -> str:
        return f"{self.name} ({len(list(self.skills.glob('*/SKILL.md')))} skills, {len(self.files):,} files)"


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def generate_pack(folder: Path, name: str, count: int) -> Pack:
    """Five files a skill, of about 3 KB each and no two alike."""
    chance, words = random.Random(count), _VOCABULARY.split()

    def prose() -> str:
        return "".join(" ".join(chance.choices(words, k=13)).capitalize() + ".\n" for _ in range(40))

    for skill in ("using-method", *(f"step-{number:04}" for number in range(1, count))):
        head = f"---\nname: {skill}\ndescription: Use when the work reaches {skill}\n---\n\n"
        write(folder / name / skill / "SKILL.md", head + prose())
        for file in _EXTRA_FILES:
            write(folder / name / skill / file, prose())
    return Pack(name, folder / name)


def write_host_config(path: Path, megabytes: int) -> None:
    """Claude Code's settings, grown by the permissions that a user has granted."""
    rules = [f"Bash(make -C services/part-{number:08} test:*)" for number in range(megabytes * 10**6 // 54)]
    write(path, json.dumps({"permissions": {"allow": rules}}, indent=2) + "\n")


def write_transcript(path: Path, megabytes: int) -> int:
    """In Claude Code's format, a tool's result after each message. Gives the number of messages."""
    usage = {"input_tokens": TOKENS_PER_MESSAGE - 1, "output_tokens": 1}
    result = json.dumps({"type": "user", "message": {"content": "output " * 400}}) + "\n"
    count = 0
    with path.open("wb") as file:
        while file.tell() < megabytes * 10**6:
            count += 1
            message = {"id": f"msg_{random.Random(count).randbytes(12).hex()}", "usage": usage}
            line = {"type": "assistant", "timestamp": "2026-01-01T00:00:00.000Z", "message": message}
            file.write(f"{json.dumps(line | {'content': 'word ' * 200})}\n{result}".encode())
    return count
