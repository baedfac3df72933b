"""The install jobs as one SVG: a column for each pack, on a log scale since the times span three decades."""

import math
from collections.abc import Iterator, Sequence
from html import escape

from benchmarks.comparison import INSTALL_JOBS
from benchmarks.results import JOBS, OURS, Comparison, duration

LABELS, COLUMN, PLOT, ROW, TOP = 100, 370, 290, 19, 44
OUR_COLOUR, PEER_COLOUR, GRID_COLOUR = "#0b62c4", "#6b7280", "#e5e7eb"


def svg(comparisons: Sequence[Comparison]) -> str:
    timed = [each.jobs[job] for each in comparisons for job in INSTALL_JOBS if job in each.jobs]
    powers = [math.log10(series.seconds) for programs in timed for series in programs.values()]
    decades = range(math.floor(min(powers)), math.floor(max(powers)) + 2)
    jobs = [job for job in INSTALL_JOBS if job in comparisons[0].jobs]
    rows = [(job, name) for job in jobs for name in ("", *comparisons[0].jobs[job])]
    width, height = LABELS + COLUMN * len(comparisons), TOP + ROW * len(rows) + 44

    shapes = [f'<rect width="{width}" height="{height}" fill="white"/>']
    for number, comparison in enumerate(comparisons):
        shapes += _column(comparison, LABELS + COLUMN * number, rows, decades)
    for number, (job, name) in enumerate(rows):
        y = TOP + ROW * number
        shapes.append(_text(20, y, name) if name else _text(8, y, JOBS[job], 'font-weight="bold"'))
    shapes.append(_text(LABELS, height - 14, "Median wall time, log scale. Further left is faster."))
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" fill="#111827"'
    return "\n".join([f'{opening} font-family="sans-serif" font-size="12">', *shapes, "</svg>\n"])


def _column(
    comparison: Comparison, left: int, rows: Sequence[tuple[str, str]], decades: range
) -> Iterator[str]:
    def place(power: float) -> int:
        return round(left + PLOT * (power - decades[0]) / (len(decades) - 1))

    bottom = TOP + ROW * len(rows)
    yield _text(left, 18, comparison.pack, 'font-weight="bold" font-size="14"')
    for power in decades:
        yield f'<path d="M{place(power)} {TOP - 10}V{bottom - 8}" stroke="{GRID_COLOUR}"/>'
        yield _text(place(power), bottom + 4, f"{10**power:g} s", 'text-anchor="middle"')
    for number, (job, name) in enumerate(rows):
        if name:
            seconds = comparison.jobs[job][name].seconds
            x, y = place(math.log10(seconds)), TOP + ROW * number
            fill = f'fill="{OUR_COLOUR if name == OURS else PEER_COLOUR}"'
            yield f'<circle cx="{x}" cy="{y}" r="5" {fill}/>'
            yield _text(x + 10, y, duration(seconds), fill)


def _text(x: int, y: int, text: str, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y + 4}" {attributes}>{escape(text)}</text>'
