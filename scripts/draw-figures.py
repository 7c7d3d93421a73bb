"""Draws the two figures of docs/performance.md from its tables. Run it when those change."""

import math
from dataclasses import dataclass
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"
WIDTH, HEIGHT, MARGIN = 640, 380, 60
COLOUR = "#1f5fa8"


@dataclass
class Axis:
    title: str
    ticks: list[int]
    is_logarithmic: bool = False

    def share(self, value: float) -> float:
        """From 0 at the first tick to 1 at the last."""
        scale = math.log if self.is_logarithmic else float
        first, last = scale(self.ticks[0]), scale(self.ticks[-1])
        return (scale(value) - first) / (last - first)


class Plot:
    def __init__(self, across: Axis, up: Axis) -> None:
        self._across, self._up = across, up
        self._parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
        for tick in up.ticks:
            self.line([(across.ticks[0], tick), (across.ticks[-1], tick)], 'stroke="#ddd"')
            self.text(MARGIN - 20, self._y(tick) + 4, str(tick))
        for tick in across.ticks:
            self.text(self._x(tick), HEIGHT - MARGIN + 20, f"{tick:,}")
        self.text(WIDTH / 2, HEIGHT - 15, across.title)
        self.text(WIDTH / 2, 25, up.title)

    def text(self, x: float, y: float, words: str) -> None:
        self._parts.append(f'<text x="{x:.0f}" y="{y:.0f}">{escape(words)}</text>')

    def line(self, points: list[tuple[float, float]], style: str) -> None:
        corners = " ".join(f"{self._x(x):.0f},{self._y(y):.0f}" for x, y in points)
        self._parts.append(f'<polyline points="{corners}" fill="none" {style}/>')

    def point(self, x: float, y: float | None, name: str) -> None:
        """Without a `y`, it is an upright line."""
        bottom, top = self._up.ticks[0], self._up.ticks[-1]
        self.text(self._x(x), self._y(y or top) - 10, name)
        if y is None:
            self.line([(x, bottom), (x, top)], 'stroke="#777" stroke-dasharray="4"')
        else:
            centre = f'cx="{self._x(x):.0f}" cy="{self._y(y):.0f}"'
            self._parts.append(f'<circle {centre} r="5" fill="{COLOUR}"/>')

    def save(self, name: str) -> None:
        opening = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
            'font-family="sans-serif" font-size="13" text-anchor="middle">'
        )
        (DOCS / name).write_text("\n".join([opening, *self._parts, "</svg>\n"]), encoding="utf-8")

    def _x(self, value: float) -> float:
        return MARGIN + self._across.share(value) * (WIDTH - 2 * MARGIN)

    def _y(self, value: float) -> float:
        return HEIGHT - MARGIN - self._up.share(value) * (HEIGHT - 2 * MARGIN)


def table_under(first_heading: str) -> list[list[str]]:
    page = (DOCS / "performance.md").read_text(encoding="utf-8")
    lines = page[page.index(f"| {first_heading} |") :].partition("\n\n")[0].splitlines()[2:]
    return [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines]


def number(cell: str) -> float:
    return float(cell.replace(",", ""))


def main() -> None:
    curve = Plot(
        Axis("Model-labelled words", list(range(0, 5_000_001, 1_000_000))),
        Axis("LAS on English-EWT, from bare words", list(range(84, 90))),
    )
    points = [(number(row[0]), number(row[1])) for row in table_under("Labelled words")]
    curve.line(points, f'stroke="{COLOUR}" stroke-width="2"')
    for words, las in points:
        curve.point(words, las, str(las))
    curve.save("teacher-curve.svg")

    peers = Plot(
        Axis("Words a second on one core", [3000, 10_000, 30_000, 100_000, 300_000], True),
        Axis("LAS on English-EWT, from raw text", list(range(76, 89, 2))),
    )
    for name, speed, _, score in table_under("From raw text"):
        peers.point(number(speed), number(score) if score else None, name)
    peers.save("speed-and-accuracy.svg")


if __name__ == "__main__":
    main()
