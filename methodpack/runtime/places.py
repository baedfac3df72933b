"""Home, environment and working folder, gathered once and passed down as a value."""

import os
from collections.abc import Mapping
from typing import NamedTuple

SCOPES = ("user", "local", "project")  # In the order in which their gates take precedence.
DEFAULT_PACK = "aegis"
FOLDER_VARIABLES = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "METHODPACK_STATE_DIR")
# Packs whose user-level entry is the top level of a file of their own, relative to the home folder.
OWN_CONFIGS = {"aegis": ".config/aegis/config.toml"}


class Places(NamedTuple):
    """Absolute paths with forward slashes."""

    env: Mapping[str, str]
    home: str
    cwd: str
    project: str  # The git root, else the working folder.
    config: str
    data: str
    state: str
    own_configs: Mapping[str, str]  # By pack.

    def config_file(self, scope: str) -> str:
        if scope == "user":
            return f"{self.config}/config.toml"
        return f"{self.project}/methodpack{'.local' if scope == 'local' else ''}.toml"

    def choices_file(self, scope: str) -> str:
        # People rewrite config.toml wholesale to set a mode, which must not uninstall their packs.
        return f"{self.config}/packs.toml" if scope == "user" else self.config_file(scope)

    def card_file(self, scope: str, pack: str) -> str:
        if scope == "user":
            return f"{self.data}/cards/{pack}.json"
        return f"{self.project}/.methodpack/{pack}{'.local' if scope == 'local' else ''}.json"

    def workspace_key(self) -> str:
        import hashlib  # A fifth of the gate's time, and needed only once something is attached.

        return hashlib.sha1(os.fsencode(os.path.normpath(self.project))).hexdigest()[:16]

    def marker_file(self) -> str:
        return f"{self.state}/activation/{self.workspace_key()}.on"

    def disabled_file(self, pack: str) -> str:
        """Return the file which shows that the user, and not just a repository, has disabled a pack here."""
        return f"{self.state}/disabled/{self.workspace_key()}.{pack}"

    def expand(self, path: str) -> str:
        """Return the absolute form of a path as a user types it."""
        if path == "~" or path.startswith("~/"):
            path = self.home + path[1:]
        return slashed(os.path.normpath(os.path.join(self.cwd, path)))


def slashed(path: str) -> str:
    return path.replace(os.sep, "/")


def inside(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def locate(env: Mapping[str, str], cwd: str) -> Places:
    home = slashed(os.path.normpath(env.get("HOME") or os.path.expanduser("~")))
    cwd = slashed(os.path.realpath(cwd))

    def ours(variable: str, default: str) -> str:
        base = env.get(variable, "")
        return f"{slashed(os.path.normpath(base)) if os.path.isabs(base) else f'{home}/{default}'}/methodpack"

    places = Places(
        env=env,
        home=home,
        cwd=cwd,
        project=git_root(cwd) or cwd,
        config=ours("XDG_CONFIG_HOME", ".config"),
        data=ours("XDG_DATA_HOME", ".local/share"),
        state=ours("XDG_STATE_HOME", ".local/state"),
        own_configs={pack: f"{home}/{path}" for pack, path in OWN_CONFIGS.items()},
    )
    state = env.get("METHODPACK_STATE_DIR")
    return places._replace(state=places.expand(state)) if state else places


def here() -> Places:
    """Return the places of this process."""
    try:
        cwd = os.getcwd()
    except FileNotFoundError:  # An agent has just deleted it, which is a likely moment for `brake on`.
        cwd = os.path.expanduser("~")
    return locate(dict(os.environ), cwd)


def ancestors(folder: str) -> list[str]:
    """Return the folder and all that hold it, nearest first."""
    found = [folder]
    while (parent := os.path.dirname(found[-1])) != found[-1]:
        found.append(parent)
    return found


def git_root(folder: str) -> str | None:
    return next((each for each in ancestors(folder) if os.path.exists(f"{each}/.git")), None)
