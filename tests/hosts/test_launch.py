"""The launcher, with a shell standing in for a badly behaved host."""

from pathlib import Path

import pytest

from methodpack.doctor.live.launch import Outcome, launch
from methodpack.errors import Refusal

ENV = {"PATH": "/usr/bin:/bin"}


def test_the_host_gets_the_given_environment_and_no_other(tmp_path: Path) -> None:
    outcome = launch(["env"], cwd=tmp_path, env={**ENV, "WORD": "ø"}, deadline=30)

    assert outcome == Outcome(0, "PATH=/usr/bin:/bin\nWORD=ø\n", "")


def test_a_host_that_reads_stdin_is_not_kept_waiting(tmp_path: Path) -> None:
    outcome = launch(["sh", "-c", "cat; echo out; echo err >&2; exit 3"], cwd=tmp_path, env=ENV, deadline=30)

    assert outcome == Outcome(3, "out\n", "err\n")


@pytest.mark.parametrize(("ending", "exit_code"), [("exit 0", 0), ("sleep 60", None)])
def test_no_process_outlives_the_run(tmp_path: Path, ending: str, exit_code: int | None) -> None:
    script = f"""
        trap '' TERM
        sleep 60 & echo $!
        setsid sh -c 'sleep 60 & echo $$ $!; touch detached; wait' &
        until [ -e detached ]; do sleep 0.01; done
        {ending}
    """

    outcome = launch(["sh", "-c", script], cwd=tmp_path, env=ENV, deadline=3)

    assert outcome.exit_code == exit_code
    assert [Path("/proc", pid).exists() for pid in outcome.stdout.split()] == [False] * 3


def test_a_missing_program_is_refused_by_name(tmp_path: Path) -> None:
    with pytest.raises(Refusal, match="no-such-host"):
        launch(["no-such-host"], cwd=tmp_path, env=ENV, deadline=30)
