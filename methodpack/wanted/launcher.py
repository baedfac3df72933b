"""The copy of the runtime in our data folder, and the commands by which hosts start it.

A copy, because the environment that methodpack runs from may be moved, deleted or a cache.
"""

import os
import shlex
import sys
from collections.abc import Collection, Iterable

from methodpack import __version__, bundled
from methodpack.packs.model import Content, Pack
from methodpack.runtime.files import read_bytes
from methodpack.runtime.places import Places, slashed
from methodpack.wanted import absent_server
from methodpack.wanted.templates import template

ANY_MACHINE = '"${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook"'
CLI = f"sh {ANY_MACHINE} cli"  # For slash commands: a host's PATH may lack methodpack.


def command(places: Places, scope: str, arguments: str, tools: Collection[str] = ()) -> str:
    """Return a hook's shell command, which is silent where methodpack is not installed.

    With `tools`, the launcher ends at once before a call of any other.
    """
    path = _hook(places, scope)
    only = f"METHODPACK_TOOLS={shlex.quote(' '.join(tools))} " if tools else ""
    return f"[ ! -f {path} ] || {only}sh {path} {arguments}"


def argv(places: Places, scope: str, arguments: str) -> list[str]:
    path = _hook(places, scope)
    if scope == "user" and is_windows(places):
        return without_sh(places, arguments)
    if scope == "user":
        return ["sh", "-c", f"exec sh {path} {arguments}"]
    if arguments.startswith("serve "):
        return ["sh", "-c", f"[ ! -f {path} ] || exec sh {path} {arguments} ; {absent_server.SCRIPT}"]
    return ["sh", "-c", command(places, scope, arguments)]


def without_sh(places: Places, arguments: str) -> list[str]:
    """Return the words that start the runtime on this machine, with no launcher script."""
    return [_base_python(), "-I", "-S", f"{places.data}/lib/main.py", *arguments.split()]


def is_windows(places: Places) -> bool:
    """Tell whether this is Windows, which sets the variable even for a Python of Cygwin's or MSYS2's."""
    return os.name == "nt" or places.env.get("OS") == "Windows_NT"


def _base_python() -> str:
    """Return the interpreter outside any virtual environment."""
    return slashed(getattr(sys, "_base_executable", sys.executable))


def _hook(places: Places, scope: str) -> str:
    """Return the launcher's path for a shell. Settings travel as dotfiles, so it does not name the home."""
    if scope != "user":
        return ANY_MACHINE
    # Not $HOME, which some hosts fill in themselves, without quoting. On Windows, sh may have another home.
    if os.name == "posix" and (below := f"{places.data}/hook").startswith(f"{places.home}/"):
        return f"~/{shlex.quote(below.removeprefix(f'{places.home}/'))}"
    return shlex.quote(f"{places.data}/hook")


def portable_path(places: Places, scope: str, path: str) -> str:
    return path if scope == "user" or not path else slashed(os.path.relpath(path, places.project))


def files(data: str, packs: Iterable[Pack]) -> dict[str, Content | None]:
    """Return the launcher's files, with the packages of ours that these packs' hooks call."""
    called = (hook.python for pack in packs for hook in pack.hooks if hook.python.startswith("methodpack."))
    return {
        **_modules(data, {name.split(".")[1].split(":")[0] for name in called}),
        stamp_file(data): Content(f"{__version__}\n".encode()),
        f"{data}/lib/main.py": Content(template("launcher/main.py").encode()),
        f"{data}/lib/hook.ps1": Content(template("launcher/hook.ps1").encode()),
        f"{data}/interpreters": Content(os.fsencode(f"{_base_python()}\n{slashed(sys.executable)}\n")),
        f"{data}/hook": Content(template("launcher/hook.sh").encode(), executable=True),
    }


def stamp_file(data: str) -> str:
    """Return the file that names the methodpack which made the copy. The first release wrote none."""
    return f"{data}/lib/version"


def _modules(data: str, packages: Collection[str]) -> dict[str, Content | None]:
    # All scopes share the copy, so a package that another scope put there must keep up with the runtime.
    copy, own = f"{data}/lib/{bundled.PACKAGE.name}", bundled.PACKAGE.as_posix()
    present = _modules_in(copy, "")
    shipped = {"/__init__.py", "/errors.py"}
    for package in {"runtime", *packages, *(each.split("/")[1] for each in present if each.count("/") > 1)}:
        shipped |= _modules_in(own, f"/{package}")
    return {
        copy + each: Content(read_bytes(own + each)) if each in shipped else None
        for each in sorted(shipped | present)
    }


def _modules_in(top: str, below: str) -> set[str]:
    found = set[str]()
    for folder, folders, names in os.walk(top + below):
        folders[:] = set(folders) - {"__pycache__"}
        found |= {f"{slashed(folder).removeprefix(top)}/{name}" for name in names if name.endswith(".py")}
    return found
