"""The modules that have moved since a release, which stay importable under their old names."""

import functools
import importlib
import inspect
from collections.abc import Callable
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from methodpack.storage import Plan

# Each old module with the modules that now hold its names. `old=new` is a name that changed.
MOVED = {
    "cli.reports": "cli.status cli.doctor",
    "packs.address": "sources.address Address=SourceAddress",
    "packs.archive": "sources.archive",
    "packs.clones": "sources.clones",
    "packs.folder": "sources.folder",
    "packs.git": "sources.git",
    "packs.repository": "sources.repository Snapshot=FetchedCommit",
    "packs.revisions": "sources.revisions",
    "packs.sources": "sources.fetch",
    "reconcile.attachment": "operations.attach",
    "reconcile.cards": "wanted.cards",
    "reconcile.carrying": "wanted.hidden_instructions",
    "reconcile.checkout": "wanted.git_exclude wanted.in_git",
    "reconcile.code": "wanted.pack_code storage.allowed_code",
    "reconcile.config": "intent.config",
    "reconcile.disk": "storage.steps",
    "reconcile.draft": "storage.draft",
    "reconcile.editors": "formats.parts",
    "reconcile.installing": "operations.install",
    "reconcile.installs": "wanted.install",
    "reconcile.instructions": "wanted.blocks",
    "reconcile.intent": "intent.choices intent.lockfile",
    "reconcile.launcher": "wanted.launcher",
    "reconcile.members": "intent.members intent.origins",
    "reconcile.modes": "intent.modes Stored=StoredMode",
    "reconcile.operations": "operations.upgrade operations.uninstall operations.sync operations.choose "
    "operations.skills operations.resolve "
    "operations.queries survey=reconcile_for_edits",
    "reconcile.overview": "operations.queries Copy=BlockCopy installs_in=resolve",
    "reconcile.plan": "storage.plan",
    "reconcile.receipt": "storage.receipt",
    "reconcile.rendering": "wanted.templates",
    "reconcile.shared": "reconcile.shared_files errors",
    "reconcile.skills": "wanted.skills",
    "reconcile.snapshots": "storage.snapshots",
    "reconcile.status": "operations.status",
    "reconcile.status_line": "wanted.status_line",
    "reconcile.store": "storage.store",
    "reconcile.switches": "operations.mode operations.choose operations.skills",
    "reconcile.takeover": "intent.predecessors",
    "reconcile.texts": "wanted.block_text",
    "reconcile.transaction": "storage.transaction",
    "reconcile.undo": "operations.undo",
    "reconcile.wiring": "wanted.wiring",
}


class _Gatherer(Loader):
    def exec_module(self, module: ModuleType) -> None:
        names = vars(module)
        for word in MOVED[module.__name__.removeprefix("methodpack.")].split():
            if "=" in word:
                old, new = word.split("=")
                names[old] = names[new]
            else:
                for name, each in vars(importlib.import_module(f"methodpack.{word}")).items():
                    is_its_own = getattr(each, "__module__", None) == f"methodpack.{word}"
                    if name[0] != "_" and (is_its_own or name not in names):
                        names[name] = _taking_a_plan(each)


def _taking_a_plan(function: Callable[..., Any]) -> Callable[..., Any]:
    """Let a function that now takes only the disk or the draft accept the whole plan, as it used to."""
    if not inspect.isfunction(function) or function.__code__.co_varnames[:1] not in (("disk",), ("draft",)):
        return function

    @functools.wraps(function)
    def call(plan: Any, *arguments: Any, **options: Any) -> Any:
        return function(plan.draft if isinstance(plan, Plan) else plan, *arguments, **options)

    return call


def find_spec(name: str) -> ModuleSpec | None:
    return ModuleSpec(name, _Gatherer()) if name.removeprefix("methodpack.") in MOVED else None
