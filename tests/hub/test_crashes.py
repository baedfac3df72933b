"""The benchmark's kill test, on a small scale."""

import os

import pytest

from benchmarks.hub import scenarios
from benchmarks.hub.server import served
from tests.hub import postgres


@pytest.mark.skipif(postgres.VARIABLE not in os.environ, reason="`make test-postgres` runs it")
def test_no_fact_is_lost_or_doubled_when_the_hub_and_the_database_are_killed(tmp_path):
    with postgres.running() as cluster, served(tmp_path, cluster.url, workers=2) as hub:
        found = scenarios.crashes(hub, cluster, people=40, seconds=8)
    assert (found.failures > 0, found.edits >= 400, found.missing, found.doubled) == (True, True, 0, 0)
