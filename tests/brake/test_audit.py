"""The audit record, and the log beneath it."""

import stat
import subprocess
import sys

from methodpack.runtime import audit, logs
from methodpack.runtime.places import locate
from tests.brake.agent import state


def test_brakes_and_denials_are_listed_and_filtered(machine, agent):
    machine.run("brake", "on")
    agent.call("Bash\x1b[2J")
    machine.run("brake", "off")
    audit.record(locate(machine.env, str(machine.root)), "handoff", "sealed", host="codex")

    def kinds(*filters):
        return [each["kind"] for each in machine.run("audit", "--json", *filters).json["entries"]]

    assert kinds() == kinds("--since", "1h") == ["handoff", "brake", "denial", "brake"]
    assert kinds("--kind", "handoff", "--kind", "denial") == ["handoff", "denial"]
    assert kinds("--host", "claude") == kinds("--project", ".") == kinds("--conversation", "5e") == ["denial"]
    assert kinds("--limit", "1") == ["handoff"]
    assert kinds("--since", "2999-01-01") == []
    assert "Bash\ufffd[2J" in machine.run("audit").out
    assert "Did you mean 'denial'" in machine.run("audit", "--kind", "denials", code=1).err
    machine.run("audit", "--since", "lately", code=2)


def test_what_hooks_store_is_private_and_holds_no_tool_input(machine, agent):
    machine.run("budget", "set", "1M")
    machine.run("brake", "on")
    agent.prompt()
    assert agent.denial()

    paths = [state(machine) / "audit.jsonl", state(machine) / "brake", *state(machine).glob("brake/*")]
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    assert [path for path in paths if path.is_file() and b"hunter2" in path.read_bytes()] == []


def test_a_log_survives_a_torn_line_and_keeps_its_newest_records(tmp_path):
    log = tmp_path / "log"
    log.write_text('{"number":-1}\n{"num')
    logs.append(str(log), {"number": 0}, 200)
    assert logs.read(str(log)) == [{"number": -1}, {"number": 0}]

    for number in range(1, 100):
        logs.append(str(log), {"number": number}, 200)
        assert log.stat().st_size <= 200

    numbers = [each["number"] for each in logs.read(str(log))]
    assert len(numbers) > 5 and numbers == list(range(numbers[0], 100))


def test_concurrent_writers_lose_nothing_but_the_oldest(tmp_path):
    log = str(tmp_path / "log")
    script = (
        "from methodpack.runtime.logs import append\nfor n in range(300): append({!r}, {{'{}': n}}, 8000)"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script.format(log, name)]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]

    records = logs.read(log)
    assert len(records) > 300
    for name in "abc":
        numbers = [each[name] for each in records if name in each]
        assert numbers == list(range(300 - len(numbers), 300))
