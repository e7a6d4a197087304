"""A corpus small enough for any model to learn by heart."""

from itertools import product

from neuraltag import Sentence


def sentence(text):
    """From `Ann/B-PER left`, where a word with no tag is O."""
    pairs = [[*item.split("/"), "O"] for item in text.split()]
    return Sentence([pair[0] for pair in pairs], [pair[1] for pair in pairs])


SENTENCES = [
    sentence(frame.format(person=person, place=place))
    for frame, person, place in product(
        [
            "{person} left {place} .",
            "we met {person} in {place}",
            "{place} is where {person} lives and works and sleeps and eats",
            "and then we and they and all of us came with {person} to {place}",
        ],
        ["Ann/B-PER", "Bob/B-PER Lee/I-PER", "Eva/B-PER"],
        ["Oslo/B-LOC", "New/B-LOC York/I-LOC", "Rome/B-LOC"],
    )
]


def config_for(model, sentences=SENTENCES, **training):
    return {"data": {"train": sentences, "dev": sentences}, "model": model, "training": training}
