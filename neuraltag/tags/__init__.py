"""Tags and their schemes. No code outside this package looks inside a tag."""

from neuraltag.tags.normalising import normalise, survey
from neuraltag.tags.partial import fill_unknown
from neuraltag.tags.schemes import to_iob2, to_scheme, to_tags
from neuraltag.tags.spans import MAX_TAGS, UNKNOWN, Span, are_span_tags, find_spans, span_labels
from neuraltag.tags.spelling import resembles_span_tag
from neuraltag.tags.tagset import IGNORE, Roles, TagSet

__all__ = [
    "IGNORE",
    "MAX_TAGS",
    "UNKNOWN",
    "Roles",
    "Span",
    "TagSet",
    "are_span_tags",
    "fill_unknown",
    "find_spans",
    "normalise",
    "resembles_span_tag",
    "span_labels",
    "survey",
    "to_iob2",
    "to_scheme",
    "to_tags",
]
