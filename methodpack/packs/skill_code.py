"""The code inside a skill: hooks in its front matter, and shell commands whose output goes into its text."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from methodpack.formats import frontmatter, frontmatter_fields
from methodpack.formats.patterns import regex
from methodpack.packs.model import Skill, SkillCode
from methodpack.packs.skill_scripts import ScriptFinder
from methodpack.runtime.shapes import as_list

# Claude Code runs these inside code blocks and comments too. Each match is only the "!", so that a
# harmless pair of backticks cannot swallow the start of the next insert.
_INLINE = regex(r"!(?<![^\s\ufeff]!)(?=`([^`]+)`)")
_FENCED = regex(r"!(?<=```!)(?=(.*?)```)", re.DOTALL)
_TOOL = regex(r"[^\s,()]+(?:\([^)]*\)?)?")
_SHELL_TOOL = regex(r"\*|(?:bash|powershell|shell)(?:\(.*)?", re.IGNORECASE | re.DOTALL)
_SAYS_NOTHING_OF_WHAT_RUNS = {"type", "timeout", "statusMessage", "once", "async"}
_EVENTS = {
    "PreToolUse": "before a tool runs",
    "PostToolUse": "after a tool runs",
    "UserPromptSubmit": "when you send a prompt",
    "SessionStart": "when a conversation starts",
    "SessionEnd": "when a conversation ends",
    "Stop": "when the agent stops",
}

Run = tuple[str, str]


def with_code(skills: Sequence[Skill]) -> tuple[Skill, ...]:
    """Return a pack's components with `code` filled in from their installed files."""
    finder = ScriptFinder([each for each in skills if each.kind == "skill"])
    found = []
    for skill in skills:
        text = skill.text if skill.kind in ("skill", "command") else ""  # Hosts run nothing of the others.
        runs = [*_hooks(text), *((f"when the {skill.kind} is loaded", each) for each in _inserts(text))]
        if runs:
            code = SkillCode(
                runs=tuple((_visible(when), _visible(command)) for when, command in dict.fromkeys(runs)),
                allowed_tools=_visible(", ".join(_allowed_tools(text))),
                scripts=finder.scripts(skill, "\n".join(command for _, command in runs)),
            )
            skill = replace(skill, code=code)
        found.append(skill)
    return tuple(found)


def without_code(skill: Skill) -> Skill:
    """Return the skill with nothing that a host would run. Its inserts stay readable, as "! `command`"."""
    plain = {name: each for name, each in skill.as_written.items() if name != skill.main}
    if plain != skill.as_written:
        plain[skill.main] = without_code(skill.in_plugin()).files[skill.main]
    text = skill.text
    has_inserts = bool(_inserts(text))
    if _may_have(text, "hooks"):
        if frontmatter_fields.could_hide(text, "hooks"):
            text = frontmatter_fields.one_line_each(text)
        if any(frontmatter_fields.values(text, "hooks")):
            text = frontmatter_fields.replace(text, "hooks", None)
    if has_inserts and grants_shell(skill):
        others = [tool for tool in _allowed_tools(text) if not _SHELL_TOOL.fullmatch(tool)]
        text = frontmatter_fields.replace(text, "allowed-tools", ", ".join(others) or None)
    start = _body_start(text)
    text = text[:start] + _INLINE.sub("! ", _FENCED.sub(" !", text[start:]))
    return replace(skill.with_text(text), as_written=plain, hooks="", code=None)


def grants_shell(skill: Skill) -> bool:
    """Return whether the skill lets the model run shell commands without asking."""
    return any(map(_SHELL_TOOL.fullmatch, _allowed_tools(skill.text)))


def _may_have(text: str, key: str) -> bool:
    """Spare most skills a second parse. Only an escape can spell a key without its letters."""
    head = text[frontmatter.head_of(text)]
    return key in head or "\\" in head


def _body_start(text: str) -> int:
    # Claude Code ends the front matter at the first three hyphens, even inside a value.
    start = frontmatter.head_of(text).start
    return text.index("---", start) + 3 if start else 0


def _inserts(text: str) -> list[str]:
    if "!" not in text:
        return []
    body = text[_body_start(text) :]
    found = sorted([*_FENCED.finditer(body), *_INLINE.finditer(body)], key=re.Match.start)
    return [command for insert in found if (command := insert[1].strip())]


def _allowed_tools(text: str) -> list[str]:
    values = frontmatter_fields.values(text, "allowed-tools") if _may_have(text, "allowed-tools") else []
    return [tool for value in values for item in as_list(value) for tool in _TOOL.findall(str(item))]


def _hooks(text: str) -> Iterator[Run]:
    if not _may_have(text, "hooks"):
        return
    if frontmatter_fields.could_hide(text, "hooks"):
        yield "if a host reads this front matter as hooks", text[frontmatter.head_of(text)].strip()
    for hooks in filter(None, frontmatter_fields.values(text, "hooks")):
        if not isinstance(hooks, dict):
            yield "while the skill is in use", _as_json(hooks)
            continue
        for event, groups in hooks.items():
            for group in as_list(groups) or [groups]:
                yield from _group(_EVENTS.get(event, f"on {event}"), group)


def _group(when: str, group: Any) -> Iterator[Run]:
    """Yield the commands of one matcher. Whatever has another shape is shown whole."""
    if not (isinstance(group, dict) and group.get("hooks") and group.keys() <= {"matcher", "hooks"}):
        yield when, _as_json(group)
        return
    when += f" ({group['matcher']})" if group.get("matcher") else ""
    for hook in as_list(group["hooks"]):
        keys = hook.keys() - _SAYS_NOTHING_OF_WHAT_RUNS if isinstance(hook, dict) else set()
        if keys in ({"command"}, {"command", "args"}) and isinstance(hook["command"], str):
            arguments = (shlex.quote(str(word)) for word in as_list(hook.get("args", [])))
            yield when, " ".join([hook["command"].strip(), *arguments])
        else:
            yield when, _as_json(hook)


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _visible(text: str) -> str:
    """Spell out the characters with which a command could redraw the screen that shows it."""
    text = text.replace("\r\n", "\n")
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() or each in "\n\t" else ascii(each)[1:-1] for each in text)
