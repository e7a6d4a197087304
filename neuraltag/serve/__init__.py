"""A tagger behind HTTP. Nothing here needs torch."""
