"""Gold tags and predictions as they are written, word for word."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from neuraltag.config.data import ReadOptions
from neuraltag.data import huggingface
from neuraltag.data.conllu import entity_attribute
from neuraltag.data.formats import Source
from neuraltag.data.hints import Hinted
from neuraltag.data.reading import check_options, examine
from neuraltag.errors import ConfigError, DataError
from neuraltag.sentence import Sentence
from neuraltag.tags import are_span_tags
from neuraltag.tags.spelling import usual_spellings

if TYPE_CHECKING:  # without a model, Numba's import would take most of the time
    from neuraltag.tagger import Tagger

File = str | PathLike[str]


def reading_options(given: Mapping[str, Any], model: "Tagger | None") -> ReadOptions:
    """What is not given is as it was in the model's training."""
    if model is not None and not hasattr(model, "manifest"):
        raise ConfigError(f"model must be a Tagger, not {model!r:.60}. Use neuraltag.load.")
    remembered = model.manifest.model_dump(include={"columns"})["columns"] if model else {}
    given = {key: value for key, value in given.items() if value is not None}
    checked = check_options(**remembered | given)
    return Hinted(**dict(checked), hints=frozenset(remembered.keys() - given.keys()))


def read_gold(data: Source, options: ReadOptions, split: str | None) -> list[Sentence]:
    """Of a dataset's several splits, `test` is the default."""
    if huggingface.names_dataset(data, options, split):
        data = huggingface.load(data, options)
        split = split or ("test" if isinstance(data, Mapping) and len(data) > 1 else None)
    elif not isinstance(data, str | PathLike):
        if (sentences := list(data)) and all(isinstance(s, Sentence) for s in sentences):
            return sentences
        raise DataError(f"Expected a file or a list of Sentence, not {sentences[:1]!r:.60}.")
    reading = examine(data, options, split, as_written=True)
    reading.report()
    return reading.sentences


def read_predictions(
    source: File | Iterable[Sentence | Sequence[str]],
    gold: list[Sentence],
    options: ReadOptions,
    column: int | str | None,
) -> list[Sentence]:
    """For the gold sentences' words. A file's layout is found afresh: it may be `tag`'s output."""
    if isinstance(source, str | PathLike):
        own = check_options(tag_column=column)
        if column is None:
            usual = _where_tag_writes(Path(source), gold, options)
            own = Hinted(tag_column=usual, hints=frozenset(["tag_column"]))
        try:
            source = examine(source, own, as_written=True).sentences
        except DataError as error:
            raise DataError(str(error).replace("tag_column", "predicted_column")) from None
    predicted = []
    for wanted, found in zip_longest(gold, source):
        if wanted is None or found is None:
            where = f", before {wanted.place()}" if wanted else f", after {len(gold):,} sentences"
            raise DataError(f"The {'predictions' if wanted else 'gold tags'} end too soon{where}.")
        if not isinstance(found, Sentence):
            found = replace(wanted, tags=found)
        _check_words(wanted, found)
        predicted.append(found)
    return predicted


def _where_tag_writes(path: Path, gold: list[Sentence], options: ReadOptions) -> int | str | None:
    if ".conllu" not in path.suffixes:
        return "tags"
    has_spans = are_span_tags({tag for sentence in gold for tag in sentence.tags})
    return (has_spans and entity_attribute(options.tag_column)) or options.tag_column


def read_both(
    source: object, options: ReadOptions, column: int | str | None
) -> tuple[list[Sentence], list[Sentence]]:
    """conlleval's layout: each row ends in the gold tag and the predicted one."""
    if not isinstance(source, str | PathLike):
        raise ConfigError("These predictions hold no gold tags. Give those as the data.")
    if options.tag_column is None:
        options = options.model_copy(update={"tag_column": -2})
    column = check_options(tag_column=-1 if column is None else column).tag_column
    advice = (
        "Alone, a file of predictions needs a word, its gold tag and then its predicted tag on "
        "each line. If the gold tags are in another file, give that too."
    )
    try:
        gold = examine(source, options, as_written=True).sentences
    except DataError as error:
        raise DataError(f"{error} {advice}") from None
    if column not in (gold[0].columns or {}):
        raise DataError(f"{source} has no predicted tags in column {column!r}. {advice}")
    rows = [[*map(str.strip, (sentence.columns or {})[column])] for sentence in gold]
    usual = usual_spellings({tag for row in rows for tag in row})
    pairs = zip(gold, rows, strict=True)
    return gold, [replace(s, tags=[usual.get(tag, tag) for tag in row]) for s, row in pairs]


def _check_words(gold: Sentence, predicted: Sentence) -> None:
    if gold.words != predicted.words:
        pairs = enumerate(zip_longest(gold.words, predicted.words))
        position = next(position for position, (one, other) in pairs if one != other)
        raise DataError(
            f"{_describe(predicted, position)}, but {_describe(gold, position)}. "
            "Predictions must be for the same words and sentences as the gold tags."
        )


def _describe(sentence: Sentence, position: int) -> str:
    if position < len(sentence.words):
        return f"{sentence.place(position)} has {sentence.words[position]!r:.60}"
    return f"{sentence.place(-1)} ends a sentence"
