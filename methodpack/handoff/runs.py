"""Shell commands that the agent ran, and how they ended.

The patterns here match programs and what they print, which is the same in any language of conversation.
"""

import re
from typing import NamedTuple

from methodpack.runtime.redaction import excerpt, redact

MAX_COMMAND = 300
MAX_ERROR = 450
MAX_OUTPUT = 20_000  # Characters looked at, at each end.
MAX_ENDING = 1500  # Where a program sums up.

_EXIT = r"(?im)(?:^|^\[|^\w+ exited with |completed with )(?:exit )?code:? (-?\d+)[\]>]?$"
# A pipe into `tail` hides the exit code, and two hosts report none.
_FAILED = (
    r"(?m)^\W{0,6}(?:FAIL(?:ED|URE)?\b|not ok \d|Traceback \(most|error(?:\[\w+\]| TS\d+)?: |npm ERR!)"
    r"|\b[1-9]\d* (?:failed|failing|failures?)\b|\bpanicked at\b|\bBUILD FAIL|: error\b"
)
_TELLING = (
    r"(?i)^E  |^[●✕✗×]|^\d+\) |fail|error|exception|assert|expected|panic|fatal|denied|not found|cannot"
)
_FRAME = (
    r"(?i)</?untrusted_context>|(?:Command|Directory|Signal|Process Group PGID): .*|\w+: \((?:none|empty)\)"
)
_LOOKS = (
    r"(?:cd|ls|cat|head|tail|wc|pwd|grep|rg|find|fd|tree|which|stat|file|nl|sort|diff|echo|true|test|sed -n"
    r"|git (?:status|diff|log|show|grep|blame|branch|ls-files|rev-parse)|methodpack handoff)(?: |$)"
)
_UNDOES = (
    r"\bgit (?:restore(?! --staged)|revert|reset --hard|stash(?! (?:pop|apply|list|show))"
    r"|checkout (?:\S+ )?(?:-- |\.|\S+\.[a-z]+\b))"
    r"|\b(?:pip3?|uv|poetry|npm|pnpm|yarn|cargo|bundle|gem|composer|dotnet) (?:uninstall|remove|rm)\b"
)


class ShellRun(NamedTuple):
    command: str
    failed: bool = False
    error: str = ""

    @property
    def only_looks(self) -> bool:
        """Whether it only reads, so that a failure means no more than "nothing found"."""
        bare = re.sub(r"""'[^']*'|"[^"]*"|\d?>(?:&\d| ?/dev/null)""", "", self.command)
        parts = filter(None, map(str.strip, re.split(r"[|&;\n]+", bare)))
        return ">" not in bare and all(re.match(_LOOKS, part) for part in parts)

    @property
    def undoes(self) -> bool:
        return bool(re.search(_UNDOES, self.command))

    @property
    def publishes(self) -> bool:
        return not self.failed and bool(re.search(r"\bgit (?:commit|push)\b|\bgh pr\b", self.command))


def finished(command: str, output: str, failed: bool = False) -> ShellRun:
    """Return a run, redacted. `failed` is what the host says; the output may say so too."""
    run = ShellRun(excerpt(command, MAX_COMMAND))
    if run.only_looks:
        return run
    if len(output) > 2 * MAX_OUTPUT:  # At line ends, since half a secret would match no pattern.
        start, end = output[:MAX_OUTPUT].rpartition("\n")[0], output[-MAX_OUTPUT:].partition("\n")[2]
        output = f"{start}\n{end}"
    output = re.sub(r"(?m)\x1b\[[0-9;]*[A-Za-z]|\r|^Output: (?!\()", "", output)
    end = output[-MAX_ENDING:]
    if failed or any(map(int, re.findall(_EXIT, end)[-1:])) or re.search(_FAILED, end):
        return ShellRun(run.command, True, _error(output))
    return run


def _error(output: str) -> str:
    """Return the lines that say what went wrong, or else the last ones."""
    if "PRIVATE KEY" in output:  # The one secret that spans lines.
        output = redact(output)
    lines = [re.sub(r"([=_*-])\1{3,}", "", line).strip() for line in output.splitlines()]
    lines = [each for each in dict.fromkeys(lines) if each and not re.fullmatch(_FRAME, each)]
    lines = [each for each in lines if not re.search(_EXIT, each)] or lines
    # Test runners name the failed tests in lines of the first kind, and sum up at the end.
    ranked = [each for each in lines if re.search(_FAILED, each)][-4:]
    ranked += [each for each in lines if re.search(_TELLING, each)][:6] + lines[:-12:-1]
    kept: dict[str, str] = {}
    for line in dict.fromkeys(ranked):
        if sum(map(len, kept.values())) + len(text := excerpt(line, MAX_ERROR // 2)) <= MAX_ERROR:
            kept[line] = text
    return "\n".join(kept[line] for line in lines if line in kept)
