"""What the page's charts show, and where along their axes."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from neuraltag.benchmark.comparison import Comparison

MAX_TICKS = 6
X, Y = 0, 1


class Axis(NamedTuple):
    title: str
    ticks: list[float]  # the first and the last are its ends
    is_log: bool = False

    def place(self, value: float) -> float:
        """From 0 at one end to 1 at the other."""
        values = (self.ticks[0], value, self.ticks[-1])
        low, value, high = map(math.log, values) if self.is_log else values
        return (value - low) / (high - low)

    def label(self, tick: float) -> str:
        unit, suffix = (1e6, "M") if tick >= 1e6 else (1e3, "k") if tick >= 1e3 else (1, "")
        return f"{tick / unit:g}{suffix}"


class Mark(NamedTuple):
    model: int  # its rank
    shape: Literal["dot", "line", "level"]
    points: Sequence[tuple[float, float]]


class Chart(NamedTuple):
    title: str
    caption: str
    x: Axis
    y: Axis
    marks: list[Mark]


def draw_charts(comparison: Comparison) -> list[Chart]:
    speeds, scores, losses = list[Mark](), list[Mark](), list[Mark]()
    for model, result in enumerate(comparison.results):
        speed = result.words_per_second
        speeds.append(Mark(model, "line", [(speed, 100 * end) for end in result.interval]))
        speeds.append(Mark(model, "dot", [(speed, 100 * result.score)]))
        for trial in result.trials:
            if len(curve := trial.curves["dev_score"]) > 1:
                scores.append(Mark(model, "line", [(epoch, 100 * y) for epoch, y in curve]))
            elif trial.dev_score is not None:
                scores.append(Mark(model, "level", [(1, 100 * trial.dev_score)]))
            if len(curve := trial.curves["loss"]) > 1:
                losses.append(Mark(model, "line", curve))

    metric, charts = comparison.metric, []
    if speeds:
        x, y = _log_axis("Words tagged per second", speeds), _axis(metric, speeds, Y)
        charts.append(Chart("Score against speed", "Bars are 95% intervals.", x, y, speeds))
    if any(mark.shape == "line" for mark in scores):
        x, y = _axis("Epoch", scores, X), _axis(f"{metric} on dev", scores, Y)
        has_level = any(mark.shape == "level" for mark in scores)
        caption = f"A line for each seed{'. Dashed: no epochs' * has_level}."
        charts.append(Chart("Learning curves", caption, x, y, scores))
    if losses:
        x, y = _axis("Epoch", losses, X), _axis("Loss per word", losses, Y)
        charts.append(Chart("Training loss", "A line for each seed.", x, y, losses))
    return charts


def _axis(title: str, marks: list[Mark], dimension: int) -> Axis:
    """Ticks at multiples of 1, 2 or 5 times a power of ten."""
    values = [point[dimension] for mark in marks for point in mark.points]
    least_step = 1 if dimension == X else 0.001  # epochs are whole
    rough = max((max(values) - min(values)) / MAX_TICKS, least_step)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(min(values) / step)
    last = max(math.ceil(max(values) / step), first + 1)
    return Axis(title, [step * n for n in range(first, last + 1)])


def _log_axis(title: str, marks: list[Mark]) -> Axis:
    values = [point[X] for mark in marks for point in mark.points]
    first, last = math.floor(math.log10(min(values))), math.floor(math.log10(max(values))) + 1
    factors = (1, 2, 5) if last - first == 1 else (1,)
    ticks = [factor * 10.0**n for n in range(first, last) for factor in factors]
    return Axis(f"{title} (log scale)", [*ticks, 10.0**last], is_log=True)
