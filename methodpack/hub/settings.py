"""How a hub is run, and where it keeps its own files."""

from typing import NamedTuple

from methodpack.runtime.places import Places

DATABASE_VARIABLE = "METHODPACK_HUB_DATABASE"
USUAL_ADDRESS = "127.0.0.1:8750"
USUAL_RATE = 600


class HubSettings(NamedTuple):
    database: str
    rate: int = USUAL_RATE  # Requests a minute, from one machine to one worker.
    retention: float | None = None  # Seconds. No fact is kept longer, whatever its kind.


def database_url(places: Places, given: str = "") -> str:
    """Return the database's URL. A plain path stands for an SQLite file."""
    named = given or places.env.get(DATABASE_VARIABLE) or f"{places.data}/hub/hub.sqlite"
    path = named.removeprefix("sqlite:///")
    return named if "://" in path else f"sqlite:///{places.expand(path)}"


def sqlite_file(url: str) -> str:
    """Return nothing for another database."""
    return url.removeprefix("sqlite:///") if url.startswith("sqlite:///") else ""
