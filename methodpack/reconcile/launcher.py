"""The copy of the runtime in our data folder, and the commands by which hosts start it.

A copy, because the environment that methodpack runs from may be moved, deleted or a cache.
"""

import os
import shlex
import sys
from collections.abc import Collection
from pathlib import Path

from methodpack import bundled
from methodpack.reconcile.plan import Plan
from methodpack.reconcile.rendering import template
from methodpack.runtime.places import Places, slashed

ANY_MACHINE = '"${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook"'
CLI = f"sh {ANY_MACHINE} cli"  # For slash commands: a host's PATH may lack methodpack.


def command(places: Places, scope: str, arguments: str) -> str:
    """Silent where methodpack is not installed."""
    path = shlex.quote(f"{places.data}/hook") if scope == "user" else ANY_MACHINE
    return f"[ ! -f {path} ] || sh {path} {arguments}"


def argv(places: Places, scope: str, arguments: str) -> list[str]:
    if scope == "user":
        return ["sh", f"{places.data}/hook", *arguments.split()]
    return ["sh", "-c", command(places, scope, arguments)]


def portable_path(places: Places, scope: str, path: str) -> str:
    return path if scope == "user" or not path else slashed(os.path.relpath(path, places.project))


def ensure(plan: Plan, packages: Collection[str]) -> None:
    """`packages` are those of ours that packs' hooks call, besides the runtime."""
    data, write = plan.places.data, plan.draft.write
    _copy_modules(plan, packages)
    write(f"{data}/lib/main.py", template("launcher/main.py").encode())
    base = getattr(sys, "_base_executable", sys.executable)  # Outside any virtual environment.
    write(f"{data}/interpreters", os.fsencode(f"{slashed(base)}\n{slashed(sys.executable)}\n"))
    write(f"{data}/hook", template("launcher/hook.sh").encode(), executable=True)


def _copy_modules(plan: Plan, packages: Collection[str]) -> None:
    """All scopes share the copy, so a package that another scope put there must keep up with the runtime."""
    copy = Path(plan.places.data, "lib", bundled.PACKAGE.name)
    present = {module.relative_to(copy) for module in copy.rglob("*.py")}
    shipped = {Path("__init__.py"), Path("errors.py")}
    for package in {"runtime", *packages, *(module.parts[0] for module in present if module.parent.name)}:
        shipped |= {each.relative_to(bundled.PACKAGE) for each in (bundled.PACKAGE / package).rglob("*.py")}
    for module in sorted(shipped):
        plan.draft.write((copy / module).as_posix(), (bundled.PACKAGE / module).read_bytes())
    for module in sorted(present - shipped):
        plan.draft.delete((copy / module).as_posix())
        plan.draft.prune((copy / folder).as_posix() for folder in module.parents)


def remove(plan: Plan) -> None:
    for name in ("hook", "interpreters"):
        plan.draft.delete(f"{plan.places.data}/{name}")
    remove_folder(plan, f"{plan.places.data}/lib")


def remove_folder(plan: Plan, root: str) -> None:
    for folder, _, names in os.walk(root):
        plan.draft.prune([slashed(folder)])
        for name in names:
            plan.draft.delete(slashed(os.path.join(folder, name)))
