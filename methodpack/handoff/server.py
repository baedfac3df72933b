"""Starts the MCP server, or says how to get the SDK that it needs."""

import os
import sys
from importlib.util import find_spec

from methodpack.runtime.places import locate

MISSING = (
    "methodpack: the handoff tools need the `mcp` package, which is an optional extra. Install "
    "'methodpack[mcp]' the way you installed methodpack. The hooks and `methodpack handoff` work without it."
)


def main() -> None:
    if find_spec("mcp") is None:
        sys.exit(MISSING)
    from methodpack.handoff import tools

    tools.server_for(locate(os.environ, os.getcwd())).run()


if __name__ == "__main__":
    main()
