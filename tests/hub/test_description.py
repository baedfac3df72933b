"""The API against its own OpenAPI description."""

import subprocess
import sys


def test_schemathesis_finds_no_fault(site, peer, tmp_path):
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/openapi.json"),
        *("--header", f"Authorization: Bearer {peer('priya', '--admin').token}"),
        *("--checks", "all", "--max-examples", "100", "--generation-deterministic", "--no-color"),
        # These two would end the token that the others need. test_access.py has them.
        *("--exclude-path", "/v1/leave", "--exclude-path", "/v1/rotate"),
    ]
    refusals = "[checks.negative_data_rejection]\nexpected-statuses = [400, 401, 405, 426]\n"
    (tmp_path / "schemathesis.toml").write_text(refusals)
    done = subprocess.run(command, cwd=tmp_path, env=site.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
