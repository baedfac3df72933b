"""The limits on requests. Each worker counts for itself, so that a request costs no write."""

import asyncio
import threading
import time
from collections import Counter

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from methodpack.hub.access import REJOIN
from methodpack.team import MINUTE
from methodpack.team.link.wire import HubRefusal

WAIT = {"Retry-After": str(MINUTE)}
DELAY = 1  # Seconds. It slows a client that heeds no refusal, and takes no thread.


class RateLimit:
    def __init__(self, each_minute: int) -> None:
        self.each_minute = each_minute
        self._counts: Counter[str] = Counter()
        self._since = time.monotonic()
        self._lock = threading.Lock()

    def excess(self, who: str) -> int:
        """Count a request, and return by how many this minute's are over the limit."""
        with self._lock:
            if time.monotonic() - self._since >= MINUTE:
                self._counts, self._since = Counter(), time.monotonic()
            self._counts[who] += 1
            return max(0, self._counts[who] - self.each_minute)

    def count(self, who: str) -> None:
        if self.excess(who):
            cause = f"the hub takes {self.each_minute} requests a minute from one machine"
            raise HubRefusal(429, cause, "Wait a minute, or have its operator raise `--rate`.")


class StrangerLimit:
    """Limits by address the requests whose token, invitation, link or session is no good.

    It goes by the answer, since behind a proxy good clients can have the same address as a bad one.
    """

    def __init__(self, app: ASGIApp, limit: RateLimit) -> None:
        self._app, self._limit = app, limit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_over = False

        async def send_unless_over(message: Message) -> None:
            nonlocal is_over
            status = message.get("status", 0)
            if status == 401 or (400 <= status < 500 and scope["path"] == "/v1/join"):
                is_over = bool(self._limit.excess(f"stranger {address_of(scope)}"))
            if not is_over:
                await send(message)

        await self._app(scope, receive, send_unless_over)
        if is_over:
            await asyncio.sleep(DELAY)
            cause = (
                "this request has no valid token, invitation or sign-in,"
                f" like {self._limit.each_minute} others from its address this minute"
            )
            await JSONResponse({"error": cause, "fix": REJOIN}, 429, WAIT)(scope, receive, send)


def address_of(scope: Scope) -> str:
    return str(client[0]) if (client := scope.get("client")) else ""
