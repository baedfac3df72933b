"""Using the page as a browser does, with no browser: following its links and sending its forms."""

import re
import signal
from contextlib import contextmanager
from html.parser import HTMLParser

import httpx2
from starlette.testclient import TestClient

from methodpack.page import loopback
from methodpack.runtime.places import locate

TABS = ("now", "changes", "handoffs", "messages", "tasks", "tokens", "audit")
_VOID = ("input", "img", "link", "meta")


class Sheet(HTMLParser):
    """A page as it was served."""

    def __init__(self, response):
        super().__init__()
        self.response, self.status, self.elements = response, response.status_code, []
        self._open, self._texts = [], []
        self.feed(response.text)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        if tag not in _VOID:
            self._open.append(dict(attributes).get("id"))

    def handle_endtag(self, tag):
        self._open.pop()

    def handle_data(self, text):
        self._texts.append((tuple(self._open), text))

    def text(self, inside=""):
        """Return the words of the whole page, or of the element with this id."""
        return " ".join(" ".join(text for ids, text in self._texts if not inside or inside in ids).split())

    def values(self, name):
        return [each["value"] for _, each in self.elements if each.get("name") == name and "value" in each]


class Reader:
    """Someone who has opened a link."""

    def __init__(self, client, link):
        self.client, self.link = client, link
        self.folder = link.partition("/enter?")[0]
        assert client.get(link).status_code == 200

    def open(self, tab, **query):
        return Sheet(self.client.get(f"{self.folder}/{tab}", params=query))

    def post(self, tab, headers=None, **fields):
        form = {"token": self.open("now").values("token")[0], **fields}
        return Sheet(self.client.post(f"{self.folder}/{tab}", data=form, headers=headers))

    def press(self, label):
        """Press the one button of the first tab that has this label, or else this name."""
        buttons = (each for tag, each in self.open("now").elements if tag == "button")
        (button,) = (each for each in buttons if label == each.get("aria-label", each.get("name")))
        return self.post("now", **{button["name"]: button["value"]})


def local_site(shop):
    """Return a client of the page for one machine, served in this process, and the page's link."""
    application, path = loopback.site(locate(shop.env, str(shop.project)))
    return TestClient(application, base_url="http://127.0.0.1"), f"http://127.0.0.1{path}"


@contextmanager
def team_web(shop, *flags):
    """Run the command, yield its link, and end it as a user does."""
    with shop.start("team", "web", *flags) as process:
        try:
            said = process.stdout.readline()
            assert (link := re.fullmatch(r"(http\S+)\n", said)), said + process.stdout.read()
            # Once it answers, it has its own handler for the signal, which a test run may have ignored.
            httpx2.head(link[1], trust_env=False, timeout=60)
            yield link[1]
        finally:
            process.send_signal(signal.SIGINT)
            rest = process.communicate(timeout=60)[0]
    assert (process.returncode, "Traceback" in rest) == (0, False), rest
