"""Starts the runtime beside it. Kept short, since Python compiles a script anew at every start."""

import os
import sys

lib = os.path.dirname(__file__)
sys.path.append(lib)
sys.dont_write_bytecode = "METHODPACK_GATE_ONLY" in os.environ

if sys.version_info >= (3, 11):  # noqa: UP036 - the fallback on PATH may be older.
    from methodpack.runtime.dispatch import main

    main(os.path.dirname(lib))
