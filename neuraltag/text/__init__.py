"""Raw text to sentences and words, in the way that a model's training data was split."""

from neuraltag.text.splitter import Splitter

__all__ = ["Splitter"]
