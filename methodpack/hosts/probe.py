"""The shape of a probe: how to run a host against a fake model API, and what it may take from the user.

Paths are written as elsewhere in a profile. A relative one counts in the working folder and in each
folder above it, since it is for the host to decide which of those it reads.
"""

from typing import Any, Literal

from msgspec import Struct

Topic = Literal["bootstrap", "block", "skills", "instructions"]
PartTopic = Literal["subagents", "commands"]  # Judged only for a pack that has them.


class Key(Struct, frozen=True, forbid_unknown_fields=True):
    """A setting that decides what loads."""

    name: str  # Dotted; `*` stands for any one key.
    affects: tuple[Topic, ...] = ()  # It is named as a suspect when one of these fails,
    harmless: Any = None  # unless it has this value.
    paths: bool = False  # It names further instruction files or skill roots, which come along.


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """Settings files, of which only `keys` and our own entries reach the stand-in."""

    paths: tuple[str, ...]
    format: Literal["json", "jsonc", "toml", "yaml"]
    keys: tuple[Key, ...] = ()


class Probe(Struct, frozen=True, forbid_unknown_fields=True):
    """How to run a host. `command`, `env` and `files` fill in {url}, {prompt} and the folder {scratch}."""

    command: tuple[str, ...]
    listing: str  # A regular expression for one entry of the host's list of skills, with {name}.
    env: dict[str, str] = {}
    files: dict[str, str] = {}  # Written before the run.
    trust: dict[str, str] = {}  # Variables without which it will not start in an untrusted folder.
    harmless_tool: str = ""  # Called without arguments, to get to the request with a deferred bootstrap.
    copy: tuple[str, ...] = ()  # Globs of text that it loads, besides the profile's instructions and skills.
    settings: tuple[Settings, ...] = ()
    variables: tuple[str, ...] = ()  # The user's, passed on as they are.
    folder_variables: tuple[str, ...] = ()  # The user's, pointed into the stand-in.
    managed: tuple[str, ...] = ()  # An administrator's files, which can overrule the endpoint.
    unseen: tuple[str, ...] = ()  # What a stand-in cannot show of this host.
    subagent_listing: str = ""  # As `listing`, for one entry of its list of subagents.
    subagent_list: str = ""  # A regular expression for that whole list, where its entries look like skills.
    other_subagents: tuple[str, ...] = ()  # Folders that it finds subagents in, and that we do not write to.
    lists_commands: bool = False  # Commands are in its list of skills.
    approved: tuple[str, ...] = ()  # Flags that run our hooks, for when the user has approved the real ones.
