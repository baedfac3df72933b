"""Every test here runs on SQLite under `make test`, and on PostgreSQL under `make test-postgres`."""

import os
import secrets

import pytest

from methodpack.team import errands
from tests.hub import postgres
from tests.hub.site import Site, join, two_shops
from tests.machine import Machine
from tests.team.crew import AT_ONCE, eventually


def new_database():
    """Return the URL of an empty PostgreSQL database, or nothing for SQLite."""
    if not (url := os.environ.get(postgres.VARIABLE)):
        return ""
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {(name := f'hub_{secrets.token_hex(6)}')}")
    return f"{url.rpartition('/')[0]}/{name}"


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A hub that the tests share, each with projects of its own."""
    with Site(tmp_path_factory.mktemp("site"), url := new_database()) as shared:
        yield shared.serve("--rate", "1000000", "--workers", "2" if url else "1")


@pytest.fixture
def own_site(tmp_path):
    """A hub that has not been started."""
    with Site(tmp_path, new_database()) as own:
        yield own


@pytest.fixture
def peer(site):
    """Make machines in one new project. Names get a suffix, since members belong to the whole hub."""
    project, suffix = f"shop {secrets.token_hex(4)}", secrets.token_hex(3)
    return lambda name, *options, project=project: site.peer(f"{name}-{suffix}", project, *options)


@pytest.fixture(scope="session")
def _homes(tmp_path_factory):
    machines = [Machine(tmp_path_factory.mktemp("home")) for _ in range(2)]
    for each in machines:
        each.run("install", "team", "--host=claude-code", "--host=codex")
        each.run("install", "brake", "--host=claude-code")
    return [each.home for each in machines]


@pytest.fixture
def shops(tmp_path, _homes):
    """Two machines that have not joined."""
    pair = two_shops(tmp_path, _homes, AT_ONCE)
    yield pair
    for each in pair:
        (each.home / ".local/share/methodpack/hubs.json").unlink(missing_ok=True)
        eventually(lambda state=str(each.state): not errands.is_running(state, "sender"))
        (each.state / "brake/brakes.json").unlink(missing_ok=True)


@pytest.fixture
def pair(shops, site):
    """Priya's machine and Omar's, in one project of the hub."""
    for shop, person in zip(shops, ("priya", "omar"), strict=True):
        shop.joined = join(shop, site, person)
    return shops
