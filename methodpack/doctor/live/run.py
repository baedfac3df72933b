"""One run of a host in its stand-in, up to the request that is to be judged."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from threading import Event
from typing import NamedTuple

from methodpack.doctor.live.fake_api import FakeApi
from methodpack.doctor.live.launch import Outcome, launch
from methodpack.doctor.live.replies import Reply
from methodpack.doctor.live.stand_in import StandIn
from methodpack.hosts.probe import Probe
from methodpack.runtime.placeholders import fill

PROMPT = "hello"


class Limits(NamedTuple):
    deadline: float  # Seconds, for one run.
    stop: Event


class Run(NamedTuple):
    turns: list[str]  # Their text, with the user's real paths. Empty unless the host got far enough.
    outcome: Outcome


def run(
    stand_in: StandIn, probe: Probe, extra: Mapping[str, str], script: Sequence[Reply], limits: Limits
) -> Run:
    """Start the host, and end it as soon as it has answered the last step of `script`."""
    root = stand_in.mirror.root
    scratch = Path(f"{root}.scratch")
    scratch.mkdir(exist_ok=True)
    with FakeApi(script) as api:
        values = {"url": api.url, "prompt": PROMPT, "scratch": scratch.as_posix()}
        for name, text in fill(probe.files, values).items():
            Path(name).write_text(text, "utf-8")
        env = {
            **stand_in.env,
            "TMPDIR": str(scratch),
            # Whatever else a host would fetch goes to our server, which refuses to pass it on.
            **dict.fromkeys(("HTTPS_PROXY", "https_proxy"), api.url),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1"),
            **fill(probe.env, values),
            **extra,
        }

        def arrived() -> bool:
            return sum(request.is_turn for request in api.requests) > len(script)

        outcome = launch(
            fill(probe.command, values),
            cwd=Path(stand_in.cwd),
            env=env,
            deadline=limits.deadline,
            enough=lambda: limits.stop.is_set() or arrived(),
        )
        turns = [request.text.replace(root, "") for request in api.requests if request.is_turn]
        return Run(turns[: len(script) + 1] if arrived() else [], outcome)
