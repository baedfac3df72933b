"""Serving the page to this machine alone."""

import os
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.routing import Mount, Route

from methodpack.errors import Refusal
from methodpack.page import app
from methodpack.page.local import LocalDoor
from methodpack.runtime.places import Places

HOST = "127.0.0.1"


def site(places: Places) -> tuple[Starlette, str]:
    """Return the application, and the path of its one-time link.

    Browsers send a cookie to every port of a host, so the page is in a folder that no other server knows.
    Only loopback's own names are answered, or another site could point its name at this machine.
    """
    door, folder = LocalDoor(places), f"/{secrets.token_hex(6)}"
    served = Starlette(
        routes=[Mount(folder, app.build(door)), Route("/", app.SIGNPOST)],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"])],
    )
    return served, f"{folder}/enter?code={door.code}"


def serve(places: Places, port: int, announce: Callable[[str], None]) -> None:
    """Serve until the user interrupts. `announce` gets the link once it can be opened."""
    served, path = site(places)
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = f"cannot listen on port {port}: {os.strerror(error.errno or 0)}"
        raise Refusal(cause, "Give another --port, or leave it out to get a free one.") from None
    with listener, suppress(KeyboardInterrupt):
        announce(f"http://{HOST}:{listener.getsockname()[1]}{path}")
        uvicorn.Server(uvicorn.Config(served, log_level="warning", proxy_headers=False, ws="none")).run(
            [listener]
        )
