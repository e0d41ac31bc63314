"""Draws morsel's ratio to each peer as an SVG: one bar for each, on a logarithmic axis around 1."""

import math
from html import escape

from results import Comparison, Entry
from tables import ratio_text

WIDTH = 900
LINE = 19
PEER_X = 490
AXIS = (530, 835)
# A ratio beyond these ends at the edge, and its label tells the rest.
LOWEST, HIGHEST = 1 / 16, 4
TICKS = {LOWEST: "1/16", 1 / 4: "1/4", 1: "1", HIGHEST: "4"}
INK, FAINT, WIN, LOSS = "#1f2328", "#d0d7de", "#2c7fb8", "#d95f0e"


def x_of(ratio: float) -> float:
    share = math.log(min(max(ratio, LOWEST), HIGHEST) / LOWEST) / math.log(HIGHEST / LOWEST)
    return round(AXIS[0] + share * (AXIS[1] - AXIS[0]), 1)


def text(x: float, y: float, words: str, anchor: str = "start", weight: str = "normal") -> str:
    label = escape(words.replace("`", "").strip("*"))
    return f'<text x="{x:g}" y="{y + 4}" text-anchor="{anchor}" font-weight="{weight}">{label}</text>'


def upright(x: float, top: float, bottom: float, colour: str, width: int = 1) -> str:
    return f'<path d="M{x} {top}V{bottom}" stroke="{colour}" stroke-width="{width}"/>'


def bar(y: int, comparison: Comparison, peer: Entry, ratio: float) -> list[str]:
    left, right = sorted([x_of(1), x_of(ratio)])
    shapes = [
        text(PEER_X, y, peer.name, "end"),
        f'<rect x="{left}" y="{y - 6}" width="{right - left:.1f}" height="12" fill="{WIN if ratio <= 1 else LOSS}"/>',
        text(WIDTH - 10, y, ratio_text(ratio), "end"),
    ]
    if peer is comparison.baseline and comparison.target:
        shapes.append(upright(x_of(comparison.target), y - 9, y + 9, INK, 3))
    return shapes


def draw(groups: dict[str, list[Comparison]]) -> str:
    title = "morsel's cost divided by each peer's. Left of 1 is less, and a black mark is the target."
    shapes, y = [text(10, 18, title)], 28
    for name, comparisons in groups.items():
        y += LINE
        shapes += [text(10, y, name, weight="bold"), *(text(x_of(at), y, tick, "middle") for at, tick in TICKS.items())]
        top, bars = y + LINE // 2, []
        for comparison in comparisons:
            bars.append(text(10, y + LINE, comparison.work))
            for peer in comparison.entries[1:]:
                if peer.is_contestant and not peer.is_morsel and (ratio := comparison.ours.over(peer)):
                    y += LINE
                    bars += bar(y, comparison, peer, ratio)
            y += LINE // 3
        shapes += [*(upright(x_of(at), top, y + 4, FAINT) for at in TICKS), *bars]
        y += LINE // 2
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y + 10}" role="img"',
            f'  font-family="sans-serif" font-size="12" fill="{INK}">',
            f"<title>{escape(title)}</title>",
            '<rect width="100%" height="100%" fill="white"/>',
            *shapes,
            "</svg>\n",
        ]
    )
