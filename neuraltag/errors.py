"""What a user's mistake raises. A message says what is wrong, where, and how to mend it."""

from collections.abc import Iterable
from difflib import get_close_matches


class NeuralTagError(Exception):
    """Something that the user can mend."""


class ConfigError(NeuralTagError):
    """A config, or an override of one, is not valid."""


class DataError(NeuralTagError):
    """Input cannot be read, or not without guessing."""


class ModelError(NeuralTagError):
    """A model cannot be loaded, trained or saved."""


def first_line(error: BaseException) -> str:
    """Of another library's error, short enough to stand in one of ours."""
    return str(error).strip().partition("\n")[0].rstrip(".")[:300]


def suggest(name: object, choices: Iterable[str]) -> str:
    """A sentence that gives the choice nearest to a wrong name, or else all of them."""
    folded = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(str(name).lower(), folded, n=1):
        return f"Did you mean {folded[nearest[0]]!r}?"
    return f"Choose from: {', '.join(folded.values())}."
