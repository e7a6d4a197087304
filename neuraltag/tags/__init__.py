"""Tags and their schemes. No code outside this package looks inside a tag."""

from neuraltag.tags.normalising import (
    Repair,
    Survey,
    fill_unknown,
    normalise,
    survey,
    to_partial_scheme,
)
from neuraltag.tags.schemes import to_iob2, to_scheme, to_tags
from neuraltag.tags.spans import (
    MAX_TAGS,
    UNKNOWN,
    Span,
    are_meant_as_span_tags,
    are_span_tags,
    count_known,
    find_misspelt,
    find_spans,
    resembles_span_tag,
    span_labels,
    usual_spellings,
)
from neuraltag.tags.tagset import IGNORE, Moves, Roles, TagSet

__all__ = [
    "IGNORE",
    "MAX_TAGS",
    "UNKNOWN",
    "Moves",
    "Repair",
    "Roles",
    "Span",
    "Survey",
    "TagSet",
    "are_meant_as_span_tags",
    "are_span_tags",
    "count_known",
    "fill_unknown",
    "find_misspelt",
    "find_spans",
    "normalise",
    "resembles_span_tag",
    "span_labels",
    "survey",
    "to_iob2",
    "to_partial_scheme",
    "to_scheme",
    "to_tags",
    "usual_spellings",
]
