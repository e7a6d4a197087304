"""report.html: one file, with no scripts and nothing to fetch."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template

from neuraltag.benchmark import table
from neuraltag.benchmark.answers import Mistake
from neuraltag.benchmark.charts import draw_charts
from neuraltag.benchmark.comparison import Comparison

CONTEXT = 8  # words shown on each side of a mistake


def render_page(comparison: Comparison, setting: dict[str, Any]) -> str:
    source = Path(__file__).with_name("report.html.jinja").read_text("utf-8")
    template: Template = Template(
        source, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return template.render(
        setting, comparison=comparison, charts=draw_charts(comparison), table=table, excerpt=excerpt
    )


def excerpt(mistake: Mistake) -> Iterator[tuple[str, bool, bool]]:
    """The text around a mistake, as (stretch, is in the gold span, is in the predicted one)."""
    words, *spans = mistake
    gold, predicted = (range(span.start, span.end) if span else range(0) for span in spans)
    start, end = min([*gold, *predicted]) - CONTEXT, max([*gold, *predicted]) + 1 + CONTEXT
    shown = range(max(start, 0), min(end, len(words)))
    if start > 0:
        yield "…", False, False
    for marks, positions in groupby(shown, lambda i: (i in gold, i in predicted)):
        yield " ".join(words[i] for i in positions), *marks
    if end < len(words):
        yield "…", False, False
