"""Type the commands of a page of the manual into a real shell, and compare what the page shows."""

import doctest
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
END = "--- the command has ended with"
COST = re.compile(r"\d+ \(~\d+\)")  # Some hosts send paths, whose length varies.


@dataclass(frozen=True)
class Example:
    command: str
    shown: str | None = None  # None where the page shows no output.

    @property
    def code(self):
        return int("Not healthy" in (self.shown or ""))

    def fits(self, output):
        """In what is shown, `...` stands for any text. Lines may be wrapped differently."""
        if self.shown is None:
            return True
        shown, output = (COST.sub("COST", text) for text in (self.shown, output))
        return doctest.OutputChecker().check_output(
            shown, output, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        )


def examples(page):
    """An `sh` block is one example. In a `console` block, each `$` line is one, with the output below it."""
    for kind, text in re.findall(r"(?ms)^```(sh|console)\n(.*?)^```", (ROOT / page).read_text("utf-8")):
        if kind == "sh":
            yield Example(text.strip())
        else:
            yield from (Example(*each.split("\n", 1)) for each in re.split(r"(?m)^\$ ", text)[1:])


def guide():
    """The guide's command that opens its practice shell, and all that the reader types into that shell."""
    _installing, opening, *typed = examples("docs/guide.md")
    return opening.command, typed


def follow(machine, typed, shell="bash"):
    """Every command must print what the page shows, and end as that output implies."""
    programs = machine.root / "programs"
    programs.mkdir()
    (programs / "methodpack").symlink_to(Path(sys.executable).with_name("methodpack"))
    for name in ("bash", "env", "mkdir", "mktemp", "perl", "rm"):
        (programs / name).symlink_to(shutil.which(name))
    env = machine.env | {"PATH": f"{programs}:{machine.env['PATH']}", "TMPDIR": str(machine.root)}
    script = "".join(f"{{\n{each.command}\n}} </dev/null 2>&1\necho {END} $?\n" for each in typed)

    done = subprocess.run(
        shell, shell=True, input=script, cwd=machine.project, env=env, capture_output=True, encoding="utf-8"
    )

    results = re.findall(rf"(?s)(.*?){END} (\d+)\n", done.stdout)
    assert len(results) == len(typed) > 0, done.stdout + done.stderr
    for example, (output, code) in zip(typed, results, strict=True):
        assert example.fits(output), f"$ {example.command}\n{output}\nThe page shows:\n{example.shown}"
        assert int(code) == example.code, f"$ {example.command}\n{output}"
