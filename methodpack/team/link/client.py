"""One request to a hub."""

import http.client
import ipaddress
import json
import ssl
import urllib.error
import urllib.parse
import urllib.request
from contextlib import suppress
from typing import TypeVar

import msgspec

from methodpack import __version__
from methodpack.errors import Refusal
from methodpack.team import wording
from methodpack.team.joins import Join
from methodpack.team.link.wire import PROTOCOL, PROTOCOL_HEADER, Complaint, HubRefusal

T = TypeVar("T")
PATIENCE = 5  # Seconds.
MAX_REPLY = 4 * 2**20
_CHECK = "Check the hub's address, and that it is running."
_TRUST = "Check the hub's address and certificate. For a private authority, name its file in SSL_CERT_FILE."


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would take the token to an address that the user never named."""

    def redirect_request(self, *_: object) -> None:
        return None


def address(word: str, allows_http: bool) -> str:
    """Return a hub's URL as it is stored."""
    try:
        parts = urllib.parse.urlsplit(word.strip())
        is_plain = parts.port != 0 and not (parts.username or parts.query or parts.fragment)
    except ValueError:
        is_plain = False
    if not (
        is_plain and parts.scheme in ("http", "https") and parts.hostname and _is_ascii_word(word.strip())
    ):
        raise Refusal("that is not a hub's address", "Write it as https://hub.example.com, before the code.")
    if parts.scheme == "http" and not (allows_http or _is_loopback(parts.hostname)):
        hint = "Use https://, or `--allow-http` on a network that you trust."
        raise Refusal(
            f"plain HTTP would show your token to the network between here and {parts.hostname}", hint
        )
    return parts.geturl().rstrip("/")


def encoded(body: object) -> bytes:
    """Return JSON. The stand-in for a byte that is not UTF-8 becomes a question mark."""
    text = json.dumps(msgspec.to_builtins(body), ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="replace")


def call(join: Join, method: str, path: str, body: object, reply: type[T], patience: float = PATIENCE) -> T:
    headers = {
        "Content-Type": "application/json",
        "User-Agent": f"methodpack/{__version__}",
        PROTOCOL_HEADER: str(PROTOCOL),
        **({"Authorization": f"Bearer {join.token}"} if join.token else {}),
    }
    request = urllib.request.Request(
        join.url + path, b"" if body is None else encoded(body), headers, method=method
    )
    # A proxy could read plain HTTP.
    proxies = urllib.request.ProxyHandler(None if join.url.startswith("https:") else {})
    try:
        with urllib.request.build_opener(proxies, _NoRedirects).open(request, timeout=patience) as response:
            return msgspec.json.decode(response.read(MAX_REPLY), type=reply)
    except urllib.error.HTTPError as error:
        raise _refusal(join, error) from None
    except (OSError, http.client.HTTPException) as error:
        reason = getattr(error, "reason", error)
        cause = f"the hub at {join.url} cannot be reached: {wording.one_line(str(reason), 200)}"
        is_untrusted = isinstance(reason, ssl.SSLCertVerificationError)
        raise HubRefusal(0, cause, _TRUST if is_untrusted else _CHECK) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise HubRefusal(0, f"{join.url} does not answer as a hub does", _CHECK) from None


def _refusal(join: Join, error: urllib.error.HTTPError) -> HubRefusal:
    with (
        error,
        suppress(OSError, http.client.HTTPException, msgspec.DecodeError, UnicodeError, RecursionError),
    ):
        said = msgspec.json.decode(error.read(MAX_REPLY), type=Complaint)
        if said.fix:
            return HubRefusal(error.code, wording.one_line(said.error, 300), wording.one_line(said.fix, 300))
    return HubRefusal(error.code, f"{join.url} answered with the status {error.code}", _CHECK)


def _is_ascii_word(word: str) -> bool:
    return word.isascii() and word.isprintable() and " " not in word


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
