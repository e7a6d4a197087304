"""Which spans are well formed, as seqeval's strict mode judges them."""

from collections.abc import Sequence

from seqeval.scheme import IOB1, IOB2, IOBES, Tokens

from neuraltag.config.data import Scheme
from neuraltag.tags.partial import is_settled
from neuraltag.tags.spans import Span, find_spans, parse, spell

# seqeval has no BMES, and raises at a prefix from another scheme. So it is given only roles.
_READERS = {"iob1": (IOB1, "BI"), "iob2": (IOB2, "BI")}


def find_ill_formed(tags: Sequence[str], scheme: Scheme, unknown: str | None) -> list[Span]:
    """Those of `find_spans` that break the scheme. One beside an unknown tag may not."""
    spans = find_spans(tags)
    if not spans or scheme == "io":
        return []
    reader, roles = _READERS.get(scheme, (IOBES, "BIES"))
    respelt = [spell(role, label) if role in roles else "O" for role, label in map(parse, tags)]
    sound = {(entity.start, entity.end) for entity in Tokens(respelt, reader).entities}
    return [s for s in spans if s[:2] not in sound and is_settled(s[:2], tags, unknown)]
