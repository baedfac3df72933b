"""Reading and editing the config files, which are the user's own: no receipt covers them."""

import os
from typing import Any

from methodpack.errors import Refusal
from methodpack.formats import toml
from methodpack.formats.address import Address, find
from methodpack.reconcile.plan import Plan
from methodpack.runtime.files import BOM, parse_toml
from methodpack.runtime.places import inside


def confine(plan: Plan, scope: str, path: str) -> None:
    """A cloned repository's links must not lead us out of it, or into its .git folder."""
    if scope == "user":
        return
    real, project = plan.draft.real(path), plan.places.project
    if not inside(real, project) or "/.git/" in f"{real[len(project) :]}/".lower():
        raise Refusal(
            f"leads to {real}, outside the project's files",
            "Replace the link, or use --scope user.",
            path=path,
        )


def read(plan: Plan, path: str) -> dict[str, Any]:
    document = parse_toml(plan.draft.text(path) or "", path)
    if document.get("format", 1) != 1:
        raise Refusal("written by a newer methodpack", "Upgrade methodpack.", path=path)
    return document


def put(plan: Plan, scope: str, path: str, keys: tuple[str, ...], value: object) -> None:
    """None removes the key, and the file with its last one."""
    address, text = Address(keys), plan.draft.text(path) or ""
    try:
        if find(read(plan, path), address) == ([] if value is None else [value]):
            return
        confine(plan, scope, path)
        text = toml.drop(text, address) if value is None else toml.put(text, address, value)
    except Refusal as error:
        raise error.at(path) from None
    if text.removeprefix(BOM).strip() or os.path.islink(path):
        plan.draft.write(path, text.encode())
    else:
        plan.draft.delete(path)
