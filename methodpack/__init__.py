"""An installer and config doctor for AI coding agents' method packs."""

import sys

__version__ = "0.2.0"


class _FormerNames:
    """Python asks this finder last, so the table of moved modules is loaded only when one is wanted."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> object:
        if not name.startswith(("methodpack.reconcile.", "methodpack.cli.", "methodpack.packs.")):
            return None
        import importlib  # Every hook loads this module, and the quickest has no time for that one.

        # By name, since the copy of this package that hooks run has no such table.
        return importlib.import_module("methodpack.former_names").find_spec(name)


sys.meta_path.append(_FormerNames())  # type: ignore[arg-type]
