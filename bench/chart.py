"""Draws ratios as an SVG chart: a bar for each, left or right of 1, on a logarithmic axis."""

from __future__ import annotations

import math
from collections.abc import Mapping
from html import escape

WIDTH, LEFT, RIGHT, TOP, ROW = 720, 190, 50, 62, 19
BELOW_ONE, ABOVE_ONE = "#2b7bba", "#d9730d"


def text(x: float, y: float, anchor: str, words: str, weight: str = "normal") -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" font-weight="{weight}"'
    return f"<text {place}>{escape(words)}</text>"


def draw(title: str, ratios: Mapping[str, float], means: Mapping[str, float]) -> str:
    """The ratios in rising order, and below them the means."""
    low = math.floor(math.log2(min(0.5, *ratios.values())) - 0.4)  # with room for a bar's figure
    high = math.ceil(math.log2(max(2, *ratios.values())))
    rows = [*sorted(ratios.items(), key=lambda row: row[1]), *means.items()]
    height = TOP + ROW * len(rows) + 10

    def x_of(ratio: float) -> float:
        return LEFT + (math.log2(ratio) - low) / (high - low) * (WIDTH - LEFT - RIGHT)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(WIDTH / 2, 22, "middle", title, "bold"),
    ]
    for power in range(low, high + 1):
        x, colour = x_of(2**power), "#ddd" if power else "#333"
        parts.append(f'<path d="M{x:.0f} {TOP - 6}V{height - 8}" stroke="{colour}"/>')
        parts.append(text(x, TOP - 12, "middle", f"1/{2**-power}" if power < 0 else f"{2**power}"))
    for index, (name, ratio) in enumerate(rows):
        y, weight = TOP + ROW * index, "bold" if name in means else "normal"
        start, end = sorted((x_of(1), x_of(ratio)))
        colour, x, anchor = (
            (BELOW_ONE, start - 4, "end") if ratio <= 1 else (ABOVE_ONE, end + 4, "start")
        )
        bar = f'x="{start:.1f}" y="{y}" width="{end - start:.1f}" height="14"'
        parts += [
            text(LEFT - 10, y + 11, "end", name, weight),
            f'<rect {bar} fill="{colour}"/>',
            text(x, y + 11, anchor, f"{ratio:.2f}", weight),
        ]
    return "\n".join([*parts, "</svg>\n"])
