"""Draw docs/doctor-live.svg from a real run on the nine hosts, with one setting that silences a hook.

python -m tests.hosts.install
python -m tests.hosts.namespace python -m docs.doctor_live
"""

import io
import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.text import Text

from tests.hosts import namespace
from tests.hosts.rig import HOSTS
from tests.hosts.test_live import set_up
from tests.machine import Machine, write

WIDTH = 80


def in_terminal(machine: Machine, *arguments: str) -> str:
    """Only a terminal gets colours."""
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "methodpack", *arguments]
    env = machine.env | {"COLUMNS": str(WIDTH)}
    output = b""
    with subprocess.Popen(command, cwd=machine.project, env=env, stdout=terminal):
        os.close(terminal)
        with suppress(OSError):  # How Linux says that the other end has closed.
            while chunk := os.read(screen, 4096):
                output += chunk
    return output.decode().replace("\r\n", "\n")


def main() -> None:
    if not namespace.is_isolated():
        sys.exit(namespace.REFUSAL)
    with TemporaryDirectory() as folder:
        machine = set_up(Path(folder), *HOSTS)
        write(machine.project / "GEMINI.md", "Every function in this shop has a docstring.\n")
        write(
            machine.home / ".gemini/trustedFolders.json", json.dumps({str(machine.project): "TRUST_FOLDER"})
        )
        settings = machine.home / ".qwen/settings.json"
        write(settings, json.dumps(json.loads(settings.read_bytes()) | {"disableAllHooks": True}))
        output = in_terminal(machine, "doctor", "--live")

    console = Console(record=True, width=WIDTH, file=io.StringIO())
    console.print(Text("$ methodpack doctor --live", "bold"))
    console.print(Text.from_ansi(output.rstrip()))
    svg = console.export_svg(title="methodpack", unique_id="doctor")
    # The picture must not make a reader's browser fetch anything.
    svg = re.sub(r"\s*(@font-face \{.*?\}|<!--.*?-->)", "", svg, flags=re.DOTALL)
    Path(__file__).with_name("doctor-live.svg").write_text(svg, "utf-8")
    print(output)


if __name__ == "__main__":
    main()
