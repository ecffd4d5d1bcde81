"""Maps: labelled points in a plane, at one scale on both axes."""

import math
from collections.abc import Sequence

import numpy as np

from phenotree.core.arrays import Floats
from phenotree.report.figures.svg import BLUE, GREY, INK, PALE, Canvas, shortened, text_width

_WIDTH, _TALLEST, _MARGIN, _SIZE = 860, 640, 70, 10
_MOST_LABELLED = 150


class Plane:
    def __init__(
        self, points: Floats, axis_titles: tuple[str, str], title: str, reach: Floats | float = 0, legend: float = 0
    ) -> None:
        """``reach`` is the room that each point needs around it; ``legend`` is room at the bottom."""
        low, high = (points - reach).min(axis=0), (points + reach).max(axis=0)
        spans = np.maximum(high - low, max((high - low).max() * 1e-3, 1e-12))
        self.scale = float(min((_WIDTH - 2.6 * _MARGIN) / spans[0], (_TALLEST - 2 * _MARGIN) / spans[1]))
        self.bottom = max(spans[1] * self.scale + 2 * _MARGIN, 300)
        self.canvas = Canvas(_WIDTH, self.bottom + legend, title)
        self._middle = (low + high) / 2
        self.at = self.place(points)
        self.canvas.box(24, 4, _WIDTH - 28, self.bottom - 28, "none", PALE)
        self.canvas.text(_WIDTH / 2, self.bottom - 11, axis_titles[0], "middle", 11, GREY)
        self.canvas.text(11, self.bottom / 2, axis_titles[1], "middle", 11, GREY, upright=True)

    def place(self, points: Floats) -> Floats:
        placed: Floats = (points - self._middle) * self.scale * np.array([1, -1]) + np.array(
            [_WIDTH / 2 + 10, self.bottom / 2 - 10]
        )
        return placed

    def ellipse(self, point: int, covariance: Floats, colour: str) -> None:
        """Outline one standard deviation."""
        variances, axes = np.linalg.eigh(covariance)
        (x, y), radii = self.at[point].tolist(), (np.sqrt(np.maximum(variances, 0)) * self.scale).tolist()
        turn = f"rotate({-math.degrees(math.atan2(axes[1, 0], axes[0, 0])):.1f} {x:.1f} {y:.1f})"
        self.canvas.add(
            "ellipse",
            cx=x,
            cy=y,
            rx=radii[0],
            ry=radii[1],
            transform=turn,
            fill=colour,
            fill_opacity=0.07,
            stroke=colour,
            stroke_opacity=0.45,
        )

    def dots(self, labels: Sequence[str], colours: Sequence[str] | None = None) -> None:
        for point, ((x, y), label) in enumerate(zip(self.at.tolist(), labels, strict=True)):
            self.canvas.dot(
                x, y, 3.2 if len(labels) <= _MOST_LABELLED else 2.2, colours[point] if colours else BLUE, label
            )

    def label(self, labels: Sequence[str]) -> None:
        """Put each label in the nearest free place, with a line to its point if that is not beside it."""
        if len(labels) > _MOST_LABELLED:
            return
        taken = np.hstack([self.at - 4, self.at + 4])
        turns = np.radians([0, 180, 90, 270, 30, 150, 210, 330, 60, 120, 240, 300])
        radii = np.repeat([6, 12, 20, 30, 42, 56, 72, 90, 110, 135, 165, 200], len(turns))
        ways = np.tile(np.column_stack([np.cos(turns), np.sin(turns)]), (len(radii) // len(turns), 1))
        # The crowded middle goes first, while there is still room near it.
        for point in np.argsort(np.linalg.norm(self.at - np.median(self.at, axis=0), axis=1), kind="stable"):
            text = shortened(labels[point])
            half = np.array([text_width(text, _SIZE) / 2, _SIZE * 0.62])
            ends = self.at[point] + ways * radii[:, None]
            centres = ends + np.sign(ways.round(3)) * half
            boxes = np.hstack([centres - half, centres + half])
            clash = ((boxes[:, None, :2] < taken[:, 2:]) & (boxes[:, None, 2:] > taken[:, :2])).all(axis=2)
            free = (
                ~np.any(clash, axis=1)
                & (boxes[:, :2] > (26, 6)).all(axis=1)
                & (boxes[:, 2:] < (_WIDTH - 6, self.bottom - 26)).all(axis=1)
            )
            for best in np.flatnonzero(free)[:1]:
                taken, side = np.vstack([taken, boxes[best]]), int(np.sign(ways[best, 0].round(3)))
                if radii[best] > 6:
                    self.canvas.line(*self.at[point].tolist(), *ends[best].tolist(), GREY, 0.5)  # type: ignore[call-arg]
                self.canvas.text(ends[best, 0], centres[best, 1], text, ("middle", "start", "end")[side], _SIZE, INK)
