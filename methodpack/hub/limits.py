"""The limit on requests. Each worker counts for itself, so that a request costs no write."""

import threading
import time
from collections import Counter

from methodpack.team import MINUTE
from methodpack.team.link.wire import HubRefusal


class RateLimit:
    def __init__(self, each_minute: int) -> None:
        self.each_minute = each_minute
        self._counts: Counter[str] = Counter()
        self._since = time.monotonic()
        self._lock = threading.Lock()

    def count(self, who: str) -> None:
        with self._lock:
            if time.monotonic() - self._since >= MINUTE:
                self._counts, self._since = Counter(), time.monotonic()
            self._counts[who] += 1
            if self._counts[who] > self.each_minute:
                cause = f"the hub takes {self.each_minute} requests a minute from one machine"
                raise HubRefusal(429, cause, "Wait a minute, or have its operator raise `--rate`.")
