"""The templates, and how they write times, numbers and links. Jinja escapes all else."""

import re
import time
import zlib
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from methodpack.team import DAY, HOUR, MINUTE

HUES = 8  # The classes `hue-0` and on, in page.css.
LAST_MOMENT = 2**37  # Another machine can send any number for a time.


def render(template: str, **values: object) -> bytes:
    return _environment().get_template(f"{template}.html").render(values).encode(errors="replace")


def span(seconds: float) -> str:
    """Return a length of time in its largest unit."""
    if seconds >= 2 * DAY:
        return f"{min(seconds, LAST_MOMENT) / DAY:.0f} days"
    return f"{seconds / HOUR:.0f} h" if seconds >= 1.5 * HOUR else f"{max(1, seconds / MINUTE):.0f} min"


def age(seconds: float) -> str:
    return f"{span(seconds)} ago" if seconds >= MINUTE else "just now"


def utc(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(min(max(0, seconds), LAST_MOMENT)))


def compact(number: int) -> str:
    for size, unit in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if number >= 0.9995 * size:
            return f"{float(f'{number / size:.3g}'):g}{unit}"
    return str(number)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def hue(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace")) % HUES


def with_code(text: str) -> Markup:
    """Return advice, escaped, with what stands between backticks as code."""
    pieces = enumerate(text.split("`"))
    return Markup().join(
        Markup("<code>{}</code>").format(each) if place % 2 else each for place, each in pieces
    )


def sentence(text: object) -> str:
    return str(text)[:1].upper() + str(text)[1:]


def is_web_address(text: str) -> bool:
    return bool(re.fullmatch(r"https?://\S+", text, re.IGNORECASE))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("methodpack.page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    filters = (span, age, utc, compact, counted, hue, with_code, sentence)
    environment.filters.update({each.__name__: each for each in filters})
    environment.tests["web_address"] = is_web_address
    return environment
