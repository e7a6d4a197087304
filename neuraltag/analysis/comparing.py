"""Gold tags against those of a model, or against predictions that were made elsewhere."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from neuraltag.analysis.result import Analysis
from neuraltag.analysis.sources import File, read_both, read_gold, read_predictions, reading_options
from neuraltag.config.data import ReadOptions, Scheme
from neuraltag.data.formats import Source
from neuraltag.errors import ConfigError, DataError
from neuraltag.metrics import Scores
from neuraltag.sentence import Sentence
from neuraltag.tags import TagSet, are_span_tags, span_labels, survey
from neuraltag.tags.strict import find_ill_formed

if TYPE_CHECKING:
    from neuraltag.tagger import Tagger

logger = logging.getLogger(__name__)


def analyse(
    data: Source | None = None,
    *,
    model: "Tagger | None" = None,
    predictions: File | Iterable[Sentence | Sequence[str]] | None = None,
    predicted_column: int | str | None = None,
    strict: bool = False,
    split: str | None = None,
    **options: Any,
) -> Analysis:
    """Score a model, or predictions, against gold `data`. The options are those of `read`.

    Without `data`, the predictions are a file whose last two columns are the gold tag and the
    predicted one. In strict mode, a span that breaks its scheme is no span. Of a dataset's
    splits, `test` is the default.
    """
    checked = reading_options(options, model)
    if model is not None and data is not None and predictions is None:
        return _analyse_model(read_gold(data, checked, split), model, checked, strict)
    if model is not None or predictions is None:
        raise ConfigError("Give data and a model, or data and predictions, or predictions alone.")
    if data is None:
        gold, predicted = read_both(predictions, checked, predicted_column)
    else:
        gold = read_gold(data, checked, split)
        predicted = read_predictions(predictions, gold, checked, predicted_column)
    return _analyse_predictions(gold, predicted, checked, strict)


def _analyse_model(
    written: list[Sentence], tagger: "Tagger", options: ReadOptions, strict: bool
) -> Analysis:
    """A model's own tags are always well-formed IOB2, so strict mode bears only on the gold."""
    tagset = TagSet(tagger.tagset.tags, options.unknown_tag)
    gold, scheme, _ = survey(written, options.unknown_tag, options.scheme)
    tagset.check_comparable(gold)
    analysis = _new_analysis(Scores.over(tagset), scheme, strict)
    judged = _well_formed_only(written, gold, scheme, tagset.unknown, "gold") if strict else gold
    predicted: list[list[str]] = [[] for _ in gold]
    for indices, decoded in tagger.decode(gold):
        verdicts = decoded.verdicts([judged[index].tags for index in indices], tagset.unknown)
        analysis.reliability.add(decoded.confidences(), *verdicts)
        for index, tags in zip(indices, decoded.tags, strict=True):
            predicted[index] = tags
    for sentence, spans, tags in zip(gold, judged, predicted, strict=True):
        analysis.add_words(sentence.tags, tags)
        analysis.add_spans(spans, tags)
    if analysis.scores.unseen_tags:
        logger.warning(analysis.scores.describe_unseen())
    return analysis


def _analyse_predictions(
    written: list[Sentence], guessed: list[Sentence], options: ReadOptions, strict: bool
) -> Analysis:
    gold, scheme, _ = survey(written, options.unknown_tag, options.scheme)
    tagset = TagSet.from_sentences(gold, options.unknown_tag)
    is_io = options.scheme == "io"  # where `PER` may stand for `I-PER`
    predicted, own_scheme, _ = survey(guessed, None, "io" if is_io else None)
    if own_scheme in ("io", "iob1") and scheme:  # poor IOB2 must not pass for good IO
        own_scheme = scheme if scheme in ("io", "iob1") else "iob2"
    _check_alike(tagset, predicted)

    analysis = _new_analysis(Scores(tagset.has_spans, unknown=tagset.unknown), scheme, strict)
    # conlleval's accuracy is on the tags as written, which has a meaning only in one scheme.
    sides = (written, guessed) if own_scheme == scheme and not is_io else (gold, predicted)
    for wanted, found in zip(*sides, strict=True):
        analysis.add_words(wanted.tags, found.tags)
    if strict:
        gold = _well_formed_only(written, gold, scheme, tagset.unknown, "gold")
        predicted = _well_formed_only(guessed, predicted, own_scheme, None, "predicted")
    for wanted, found in zip(gold, predicted, strict=True):
        analysis.add_spans(wanted, found.tags)
    return analysis


def _new_analysis(scores: Scores, scheme: Scheme | None, strict: bool) -> Analysis:
    if scores.has_spans:
        return Analysis(scores, "strict" if strict else "conlleval", scheme)
    if strict:
        raise ConfigError("Strict mode is for span tags, and these are plain labels. Leave it out.")
    return Analysis(scores, "accuracy", None)


def _check_alike(tagset: TagSet, predicted: list[Sentence]) -> None:
    """Refuse predictions that come from the wrong column, or that hold unknown tags."""
    tags = {tag for sentence in predicted for tag in sentence.tags}
    if tagset.unknown in tags:
        sentence = next(s for s in predicted if tagset.unknown in s.tags)
        place = sentence.place(sentence.tags.index(tagset.unknown))
        raise DataError(f"{place}: a prediction cannot be unknown. Give the word a tag.")
    own, wanted = (span_labels(t) if tagset.has_spans else set(t) for t in (tags, tagset.tags))
    is_unrelated = min(len(own), len(wanted)) > 2 and own.isdisjoint(wanted)
    is_new = tags - {"O", *tagset.tags}
    if is_unrelated or (is_new and are_span_tags(tags | {"O"}) != tagset.has_spans):
        raise DataError(
            f"{predicted[0].place()}: the predicted tags are like {sorted(tags)[:3]}, but the gold "
            f"ones are like {tagset.tags[:3]}. Set tag_column or predicted_column."
        )


def _well_formed_only(
    written: list[Sentence],
    repaired: list[Sentence],
    scheme: Scheme | None,
    unknown: str | None,
    side: str,
) -> list[Sentence]:
    """The repaired sentences, less the spans that were ill-formed as written."""
    result, places = [], []
    for before, sentence in zip(written, repaired, strict=True):
        tags = list(sentence.tags)
        for start, end, _ in find_ill_formed(before.tags, scheme or "iob2", unknown):
            tags[start:end] = ["O"] * (end - start)
            places.append(sentence.place(start))
        result.append(replace(sentence, tags=tags))
    if places:
        message = "Strict mode leaves out %d %s spans that are not %s. The first: %s"
        logger.warning(message, len(places), side, str(scheme).upper(), places[0])
    return result
