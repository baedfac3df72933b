"""Claude Code tells the quota only to its status line, which only its terminal interface runs."""

import json
import os
import pty
import select
import signal
import subprocess
import time
from pathlib import Path

from methodpack.doctor.live.fake_api import FakeApi
from methodpack.doctor.live.replies import Reply
from tests.handoff.talk import handoffs
from tests.hosts.install import BIN
from tests.hosts.rig import PATH
from tests.machine import Machine, write

GOAL = "Add coupons to the cart"


def test_quota_headers_seal_a_handoff_and_the_users_line_still_shows(tmp_path: Path) -> None:
    machine = Machine(tmp_path)
    own_line = {"statusLine": {"type": "command", "command": "echo MY-OWN-LINE"}}
    welcomed = {
        "hasCompletedOnboarding": True,
        "projects": {str(machine.project): {"hasTrustDialogAccepted": True}},
    }
    write(machine.home / ".claude/settings.json", json.dumps(own_line))
    write(machine.home / ".claude.json", json.dumps(welcomed))
    machine.run("install", "handoff", "--host", "claude-code")
    reset = str(int(time.time()) + 3600)
    quota = {"status": "allowed", "reset": reset, "5h-utilization": "0.91", "5h-reset": reset}
    reply = Reply(headers={f"anthropic-ratelimit-unified-{name}": value for name, value in quota.items()})
    screen, deadline = b"", time.monotonic() + 60
    ours, theirs = pty.openpty()

    with FakeApi(afterwards=reply) as api:
        env = machine.env | {
            "PATH": PATH,
            "TERM": "xterm",
            "ANTHROPIC_BASE_URL": api.url,
            "CLAUDE_CODE_OAUTH_TOKEN": "dummy",  # With an API key it ignores the quota headers.
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "start_new_session": True}
        with subprocess.Popen([BIN / "claude", GOAL], cwd=machine.project, env=env, **terminal) as host:
            try:
                while time.monotonic() < deadline and not (b"MY-OWN-LINE" in screen and handoffs(machine)):
                    while select.select([ours], [], [], 0.3)[0] and time.monotonic() < deadline:
                        screen += os.read(ours, 65536)
            finally:
                os.killpg(host.pid, signal.SIGKILL)
                os.close(ours)
                os.close(theirs)

    assert b"MY-OWN-LINE" in screen
    assert {(each["reason"], each["goal"]) for each in handoffs(machine)} == {("quota", GOAL)}
