"""The syntax of a source: where it is, which revision, and which subfolder."""

import re
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from methodpack.errors import Refusal
from methodpack.formats.patterns import regex
from methodpack.packs.tree import contained, join

RANGE_SIGNS = tuple("<>=!~^*")  # A ref that starts with one is a range of versions.
_SCHEMES = ("https", "http", "ssh", "git", "file")
_URL = regex(r"(?P<origin>(?P<scheme>[A-Za-z][\w+.-]*)://(?:[^/]*@)?(?P<host>[^/@]*))(?P<rest>.*)")
_HOST = regex(r"(?:\w[\w.-]*|\[[\w:.%]+\])(?::\d*)?")
_SCP = regex(r"(?P<origin>(?:\w[\w.-]*@)?\w[\w.-]+:)(?P<rest>[^:-].*)")
_SHORTHAND = regex(r"(?:github\.com/)?(?P<rest>[A-Za-z0-9][\w-]*/\w[\w.-]*(?:[/@#].*)?)")
_GITHUB_PATH = regex(r"(?P<repository>/[^/]+/[^/]+)/?(?P<rest>.*)")
# The pages of a repository that a browser shows, by the host that they are on.
_PAGES = (
    (r"(?:www\.)?github\.com", r"(?P<repository>/[^/]+/[^/]+)/(?P<view>tree|blob|pull(?=/\d))/(?P<rest>.+)"),
    (r"bitbucket\.org", r"(?P<repository>/[^/]+/[^/]+)/(?P<view>src)/(?P<rest>.+)"),
    (r".+", r"(?P<repository>/.+?)/-/(?P<view>tree|blob|merge_requests(?=/\d))/(?P<rest>.+)"),  # GitLab
    (r".+", r"(?P<repository>/[^/]+/[^/]+)/(?P<view>src)/(?:branch|tag|commit)/(?P<rest>.+)"),  # Gitea
)
_REVIEW_REFS = {"pull": "refs/pull", "merge_requests": "refs/merge-requests"}
# An @ straight after a slash begins a folder's name, as in packages/@scope.
_SELECTOR = regex(r"(?<!/)@|#|//")
_USERINFO = regex(r"(?P<scheme>[\w+.-]+://)(?P<user>[^/:\s]*)(?::[^/\s]*)?@")
_ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")


class SourceAddress(Struct, frozen=True):
    source: str  # Safe to show and to record.
    location: str  # A path, or a URL that may hold credentials.
    ref: str = ""  # A branch, tag, commit or version range.
    sub: str = ""
    ref_and_sub: str = ""  # From a browser's URL, where only the list of refs tells the two apart.
    plugin: str = ""  # The plugin that is wanted from it, which may have tags of its own.

    @property
    def name(self) -> str:
        parts = [*re.split(r"[/:\\]", self.location.removesuffix("/.git")), *self.sub.split("/")]
        *parents, last = [part.removesuffix(".git") for part in parts if part] or [""]
        # A subfolder called "skills" says less than what holds it.
        return parents[-1] if last == "skills" and self.sub and parents else last


def parse_remote(source: str) -> SourceAddress | None:
    if re.match(r"[\w+.-]*::", source):
        raise Refusal("git's remote helpers (NAME::) are not allowed as a source", "Use an https or ssh URL.")
    if url := _URL.fullmatch(source):
        if url["scheme"] not in _SCHEMES:
            raise Refusal(f"cannot fetch {url['scheme']}:// URLs", f"Use one of: {', '.join(_SCHEMES)}.")
        if (url["scheme"] != "file" and not _HOST.fullmatch(url["host"])) or "://-" in url["origin"]:
            raise Refusal("the URL has no valid host name", "Mend it; in a password, write / as %2F.")
        host = url["host"].lower() if url["scheme"] != "file" else ""
        return _address(source, url["origin"], url["rest"], host)
    if scp := _SCP.fullmatch(source):
        return _address(source, scp["origin"], scp["rest"])
    if (short := _SHORTHAND.fullmatch(source)) and not source.endswith(_ARCHIVES):
        return _address(source, "https://github.com", f"/{short['rest']}", "github.com")
    return None


def _address(source: str, origin: str, rest: str, host: str = "") -> SourceAddress:
    selector = _SELECTOR.search(rest)
    end = selector.start() if selector else len(rest)
    path = rest[:end].rstrip("/")
    ref, sub = split_selectors(rest[end:])
    if path.endswith(_ARCHIVES):
        raise Refusal("archives are not downloaded", "Download it, then give its path as the source.")
    address = SourceAddress(without_credentials(source), origin + path, ref, sub)
    path = path.partition("?")[0]
    for hosts, pages in _PAGES:
        if re.fullmatch(hosts, host) and (page := re.fullmatch(pages, path)):
            return _on_page(
                replace(address, location=origin + page["repository"]), page["view"], page["rest"]
            )
    if host in ("github.com", "www.github.com") and (parts := _GITHUB_PATH.fullmatch(path)):
        inner = _subfolder(unquote(parts["rest"]))
        return replace(address, location=origin + parts["repository"], sub=join(inner, sub))
    return address


def _on_page(address: SourceAddress, view: str, rest: str) -> SourceAddress:
    """Return the address with the revision and the folder that a browser's page shows."""
    if view in _REVIEW_REFS:
        return replace(address, ref=address.ref or f"{_REVIEW_REFS[view]}/{rest.partition('/')[0]}/head")
    inner = _subfolder(unquote(rest))
    if view == "blob" or (view == "src" and inner.lower().endswith(".md")):
        # On a file's page, what follows # is a line or a heading.
        sub = "" if "#" in address.source else address.sub
        return replace(address, ref_and_sub=inner.rpartition("/")[0], sub=sub)
    return replace(address, ref_and_sub=inner)


def split_selectors(text: str) -> tuple[str, str]:
    """Return the ref and the subfolder in what follows a location, whichever comes first."""
    if text.startswith("@"):
        ref, *subs = re.split("#|//", text[1:])
    else:
        path, *refs = re.split("(?<![/#])@", text, maxsplit=1)
        ref, subs = "".join(refs), re.split("#|//", path)
        if not refs:
            return "", _subfolder("/".join(subs).lstrip("/"))
    if not ref.strip() or ref.startswith("-"):
        raise Refusal(f"'@{ref}' names no branch, tag, commit or range", "Write it as in SOURCE@v1.2.0.")
    return ref.strip(), _subfolder("/".join(subs).lstrip("/"))


def _subfolder(written: str) -> str:
    sub = contained("", written)
    if sub is None:
        raise Refusal(f"the subfolder '{written}' leaves the source", "Name a folder inside it.")
    return sub


def without_credentials(text: str) -> str:
    """Remove passwords from URLs. A user's name stays only over ssh; over https it is often the token."""
    return _USERINFO.sub(
        lambda url: url["scheme"] + (f"{url['user']}@" if url["scheme"] == "ssh://" else ""), text
    )
