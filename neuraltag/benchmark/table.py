"""A comparison in words and figures, the same for the terminal, Markdown and the page."""

import re

from neuraltag.benchmark.comparison import Comparison, Result
from neuraltag.benchmark.statistics import ALPHA

DETAILS = ["Seen", "Unseen", "Training", "Words/s", "Size"]
NO_FIGURE = "-"


def title(comparison: Comparison) -> str:
    facts, seeds = comparison.data[comparison.split], comparison.seeds
    source = f"{facts['source']}: " if facts["source"] else ""
    return (
        f"{source}{comparison.metric} on {comparison.split} ({facts['sentences']:,} sentences, "
        f"{facts['words']:,} words), seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds))}"
    )


def rows(comparison: Comparison) -> list[list[str]]:
    """The headings, then a row for each model."""
    headings = ["Model", comparison.metric, "95% interval", "p", "Dev", *DETAILS]
    failed = [[name, "failed", *[NO_FIGURE] * len(headings[2:])] for name in comparison.failures]
    return [headings, *map(_row, comparison.results), *failed]


def notes(comparison: Comparison) -> list[str]:
    spread = "± is the standard deviation over seeds. " * (len(comparison.seeds) > 1)
    seen = "entities whose text is an entity" if comparison.has_spans else "words that are"
    lines = [
        f"{spread}The interval is a bootstrap over sentences. p is a paired test against the best "
        f"model, with Holm's correction. Seen: {seen} in train. Unseen: the others."
    ]
    if comparison.split == "dev":
        lines.append("There is no test file. Dev also chose the epochs, so scores are optimistic.")
    if len(comparison.seeds) == 1:
        lines.append("With one seed, seed noise is not measured: others may give another order.")
    if len(comparison.seeds) == 2:
        lines.append("Two seeds say little of seed noise, so the test is very cautious. Use three.")
    return lines + [f"{name} failed: {why}" for name, why in comparison.failures.items()]


def verdict(comparison: Comparison) -> str:
    if len(comparison.results) < 2:
        return "Fewer than two models finished, so there is no difference to test."
    best, *others = comparison.results
    behind = [other.name for other in others if other.p_value and other.p_value < ALPHA]
    close = [other.name for other in others if other.name not in behind]
    is_tied = best.score == others[0].score
    sentences = [f"{best.name} {'ties for the top score' if is_tied else 'scores highest'}."]
    if behind:
        caveat = " for this one seed" * (len(comparison.seeds) == 1)
        sentences.append(
            f"Its lead over {_listed(behind)} is real{caveat}, at the {ALPHA:.0%} level."
        )
    if close:
        sentences.append(
            f"This test cannot tell it from {_listed(close, 'or')}, "
            "which does not show that they are equally good."
        )
    return " ".join(sentences)


def markdown(comparison: Comparison) -> str:
    headings, *body = ([_escaped(cell) for cell in row] for row in rows(comparison))
    rule = [":--", *["--:"] * len(headings[1:])]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in (headings, rule, *body))
    prose = map(_escaped, [*notes(comparison), verdict(comparison)])
    return "\n\n".join([f"# {_escaped(title(comparison))}", grid, *prose]) + "\n"


def percent(share: float) -> str:
    return f"{100 * share:.2f}"


def _row(result: Result) -> list[str]:
    p_value = result.p_value
    return [
        result.name,
        " ± ".join(percent(share) for share in (result.score, result.spread) if share is not None),
        " to ".join(map(percent, result.interval)),
        "best" if p_value is None else "<0.001" if p_value < 0.001 else f"{p_value:.3f}",
        NO_FIGURE if result.dev_score is None else percent(result.dev_score),
        *(percent(part["score"]) if part else NO_FIGURE for part in (result.seen, result.unseen)),
        f"{_rounded(result.train_seconds)} s",
        _rounded(result.words_per_second),
        f"{_rounded(result.size_bytes / 1e6)} MB",
    ]


def _rounded(value: float) -> str:
    """Three significant digits, and no exponent."""
    return f"{float(f'{value:.3g}'):,.10g}"


def _listed(names: list[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_~$&|\[\]]|<(?![\d ])", r"\\\g<0>", text)
