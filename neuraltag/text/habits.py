"""The ways in which corpora differ in splitting text. The defaults are those of CoNLL-2003."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from neuraltag.config.section import Section

_JOINS = "a-a a-0 0-a 0-0 a'a a&a a.a a.0 0.0 0,0 0:0 0/0 #a @a @0 .. -- == ** `` '' :)"
_CLITICS = "n't 's 'm 'd 're 've 'll"
_ABBREVIATIONS = """
    Mr Mrs Ms Messrs Dr Prof St Mt Jr Sr Gen Gov Sen Rep Rev Capt Col Lt Sgt Inc Corp Co Ltd Bros
    Ft Ave Blvd Dept Feb Apr Aug Sep Sept Oct Nov Dec Jan No Fig Vol approx cf etc pp vs
"""
_OPENERS = """
    A After An And As At But For He Her His How However I If In It Its My On Our She So That The
    Their There These They This We What When Why You
"""


class Habits(Section):
    unit: Literal["word", "chunk", "character"] = "word"
    """A chunk is all that stands between two spaces."""
    joins: tuple[Annotated[str, Field(min_length=2, max_length=3)], ...] = tuple(_JOINS.split())
    """Where a symbol stays with its neighbours. `a` stands for any letter and `0` for any digit."""
    clitics: tuple[Annotated[str, Field(min_length=2)], ...] = tuple(_CLITICS.split())
    """Endings that are words of their own."""
    exceptions: tuple[str, ...] = ()
    """What the data splits against these rules, with a space at each cut: `e-mail`, `can not`."""
    abbreviations: tuple[str, ...] = tuple(_ABBREVIATIONS.split())
    """Less their dots. One in lower case stands for any case, and `0` for ordinal numbers."""
    dotted: bool = True
    """Whether an abbreviation's dot is part of it."""
    openers: tuple[str, ...] = tuple(_OPENERS.split())
    """Words that show that a sentence has ended, even on an abbreviation."""
    stops: bool = True
    """Whether a full stop ends a sentence. Not so if whole posts or paragraphs were tagged."""
    capitals: bool = True
    """Whether only a capital, or a script that has none, can start a sentence."""
    lower_case: bool = False
    """Whether the model is shown words in lower case."""
    spellings: dict[str, str] = Field(default_factory=dict)
    """What the model is shown for a character that the data writes in another way."""
    contractions: dict[str, str] = Field(default_factory=dict)
    """What it is shown for a word that the data has as several: for `alla`, the `a` of `a la`."""
    hidden: str = ""
    """Punctuation that the data lacks. A model that finds spans is not shown words made of it."""
    lexicon: dict[str, PositiveInt] = Field(default_factory=dict)
    """The words of unspaced scripts, with their counts. With none, those go by character."""


DEFAULT = Habits()
