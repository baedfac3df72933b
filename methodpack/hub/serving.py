"""Running the hub: one listening socket, and workers that a supervisor replaces when they die or hang."""

import gc
import multiprocessing
import os
import signal
import socket
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import uvicorn
from uvicorn.supervisors import Multiprocess

from methodpack.errors import Refusal
from methodpack.hub import database
from methodpack.hub.settings import HubSettings

HUNG_AFTER = 30  # Seconds without an answer to the supervisor. A busy machine needs some to start a worker.
LAST_REQUESTS = 10  # Seconds that they get at a shutdown.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"errors": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "loggers": {name: {"handlers": ["errors"], "level": "INFO"} for name in ("uvicorn", "methodpack.hub")},
}


class HubSupervisor(Multiprocess):
    """Uvicorn's own, which says when the workers first serve."""

    on_ready: Callable[[], None]
    has_served = False

    def keep_subprocess_alive(self) -> None:
        super().keep_subprocess_alive()
        if not self.has_served and all(each.is_ready(HUNG_AFTER) for each in self.processes):
            self.has_served = True
            self.on_ready()


def serve(
    settings: HubSettings, address: tuple[str, int], workers: int, on_ready: Callable[[str], None]
) -> None:
    """Serve until SIGTERM or Ctrl-C. `on_ready` is given the URL."""
    with database.opened(settings), _listening(*address) as listener:
        host, port = listener.getsockname()[:2]
        config = uvicorn.Config(
            partial(_application, settings),
            factory=True,
            workers=workers,
            lifespan="on",
            ws="none",
            log_config=LOGGING,
            access_log=False,  # It would hold the queries, and so the page's sign-in links.
            server_header=False,
            timeout_worker_healthcheck=HUNG_AFTER,
            timeout_graceful_shutdown=LAST_REQUESTS,
        )
        supervisor = HubSupervisor(config, [listener])
        supervisor.on_ready = partial(on_ready, f"http://{f'[{host}]' if ':' in host else host}:{port}")
        supervisor.run()
    if any(each.exitcode == uvicorn.config.STARTUP_FAILURE for each in supervisor.processes):
        raise Refusal("a worker failed to start", "The hub's log says why.")


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = f"cannot listen on {host}:{port}: {str(error.strerror).partition(' (while')[0]}"
        raise Refusal(cause, "Stop what runs there, or give another `--listen`.") from None
    # Connections inherit this. Without it a reply's body waits 40 ms for the answer to its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _application(settings: HubSettings) -> Any:
    from methodpack.hub import app  # The supervisor has no use for it.

    threading.Thread(target=_follow_supervisor, daemon=True).start()
    made = app.create(settings)
    gc.freeze()  # A full collection would go through all the libraries, and hold up every request meanwhile.
    return made


def _follow_supervisor() -> None:
    """End this worker if its supervisor is killed, or it would keep the port from the next."""
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os.kill(os.getpid(), signal.SIGTERM)
