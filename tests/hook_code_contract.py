"""The import-linter contract for code that hooks run.

Its own `forbidden` contract needs a list of libraries, and so would miss the next one that we depend on.
"""

import sys

from importlinter import Contract, ContractCheck, fields, output

COPIED_FOR_EVERY_PACK = {"methodpack", "methodpack.errors", "methodpack.runtime"}


class HookCode(Contract):
    """Outside its command half, a package imports only itself, the runtime and the standard library."""

    package = fields.StringField()
    command_half = fields.SetField(subfield=fields.StringField(), default=())

    def check(self, graph, verbose):
        commands = {f"{self.package}.{name}" for name in self.command_half}
        commands |= {each for each in graph.modules if each.rpartition(".")[0] in commands}
        hooks = {self.package, *graph.find_descendants(self.package)} - commands
        hooks |= COPIED_FOR_EVERY_PACK | graph.find_descendants("methodpack.runtime")
        faults = [
            f"{module} -> {imported}"
            for module in sorted(hooks)
            for imported in sorted(graph.find_modules_directly_imported_by(module))
            if imported not in hooks and imported not in sys.stdlib_module_names
        ]
        return ContractCheck(kept=not faults, metadata={"faults": faults})

    def render_broken_contract(self, check):
        for fault in check.metadata["faults"]:
            output.print_error(fault)
