"""A Hugging Face token classifier as one of our models."""

from itertools import pairwise

import torch

from neuraltag.config.data import ReadOptions
from neuraltag.config.models import TransformerConfig
from neuraltag.data.corpora import SAMPLE
from neuraltag.data.reading import read_file
from neuraltag.encoders import pretrained
from neuraltag.encoders.relabelling import Relabel
from neuraltag.encoders.transformer import Transformer, featurizer_for
from neuraltag.errors import ModelError
from neuraltag.manifest import Manifest
from neuraltag.model import Model
from neuraltag.tags import Span, TagSet, find_spans, span_labels, to_tags
from neuraltag.tags.spelling import respell_labels

PROBE = SAMPLE / "dev.conll"
PROBE_SENTENCES, ENOUGH_SPANS = 30, 5


def open_classifier(name: str) -> tuple[Model, Manifest]:
    """Its transition scores are zero, so only the constraints set it apart from its argmax."""
    network, tokenizer, output = pretrained.load_classifier(name)
    labels = [str(network.config.id2label[index]) for index in range(output.out_features)]
    config = TransformerConfig(type="transformer", pretrained=name)
    encoder = Transformer(config, featurizer_for(network, tokenizer, config), network, len(labels))
    encoder.output = output

    answers = _probe(encoder.eval())
    o_is_outside = 2 * [labels[index] for index in answers].count("O") > len(answers)
    if spelt := respell_labels(labels, o_is_outside):
        spans = (Span(0, 2, label) for label in sorted(span_labels(filter(None, spelt))))
        tagset = TagSet(["O", *(tag for span in spans for tag in to_tags([span], 2))])
        i_may_open = not _opens_spans_with_b([spelt[index] or "O" for index in answers])
        encoder.relabel = Relabel(spelt, tagset, i_may_open)
    elif len(set(labels)) == len(labels):
        tagset = TagSet(labels)
    else:
        raise ModelError(f"{name} has two labels of one name. Mend id2label in its config.json.")
    return Model(config, tagset, encoder), Manifest(model=config, tags=tagset.tags)


@torch.no_grad()
def _probe(encoder: Transformer) -> list[int]:
    """Its best label at each word of some English. A config does not name the tag scheme."""
    inputs = encoder.featurizer(read_file(PROBE, ReadOptions())[:PROBE_SENTENCES])
    tensors = {name: torch.from_numpy(array) for name, array in inputs.items()}
    answers: list[int] = encoder(**tensors).argmax(2)[tensors["piece_counts"] > 0].tolist()
    return answers


def _opens_spans_with_b(tags: list[str]) -> bool:
    """Only on good evidence: to forbid an opening I would ruin a model of IOB1."""
    firsts = [tag for before, tag in pairwise(["O", *tags]) if before == "O" != tag]
    with_i = sum(len(find_spans([tag, tag])) == 1 for tag in firsts)
    return len(firsts) >= ENOUGH_SPANS and 4 * with_i < len(firsts)
