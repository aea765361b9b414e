"""A report as one HTML page, with no scripts and no links to anything outside."""

import math
from typing import NamedTuple

from coref_components.reports.elements import Plot, Report
from coref_components.reports.templates import fill


class Axis(NamedTuple):
    """The scale of a plot, from its first tick to its last."""

    ticks: list[float]

    def at(self, value: float) -> float:
        """The place of a value, in percent of the axis."""
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)


def axis_of(plot: Plot) -> Axis:
    """Round ticks that take in 0 and every value."""
    values = [0.0, *(v for point in plot.points for v in (point.value, *(point.interval or ())))]
    low, high = min(values), max(values)
    if low == high:
        return Axis([-1, 0, 1])
    unit = 10 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if (high - low) / (unit * factor) <= 6)
    return Axis([step * n for n in range(math.floor(low / step), math.ceil(high / step) + 1)])


def render(report: Report) -> str:
    """The whole page."""
    return fill("page.html", report=report, axis_of=axis_of)
