"""Expectation-maximisation on raw text. The expected counts are the gradient of log Z."""

from collections.abc import Iterator, Sequence

import torch

from neuraltag.encoders.hmm import HMM
from neuraltag.errors import DataError
from neuraltag.features.base import word_mask
from neuraltag.features.batching import batch_by_size
from neuraltag.model import Model
from neuraltag.sentence import Sentence
from neuraltag.training.hmm.counts import Counts

CONVERGED = 1e-6  # nats a word


def random_counts(hmm: HMM, sentences: Sequence[Sentence]) -> Counts:
    """States start far apart, as EM leaves a symmetric start only slowly."""
    V, K = hmm.emissions.shape
    symbols = torch.from_numpy(hmm.featurizer.symbols(sentences))
    emitted = (symbols.bincount(minlength=V)[:, None] + 1) * torch.randn(V, K).double().exp()
    moved = torch.randn(K + 1, K + 1).double().exp()
    moved[K, K] = 0
    return Counts(emitted, moved)


def iterate(model: Model, sentences: Sequence[Sentence], prior: Counts) -> Iterator[float]:
    """Yield the loss of the model as it stands, and then improve it, until it converges.

    The loss is per word, of the text and the prior's counts together. It never rises.
    """
    featurizer = model.encoder.featurizer
    groups = [
        [sentences[i] for i in group] for group in batch_by_size(featurizer.sizes(sentences), 512)
    ]
    batches = [(group, featurizer(group)["symbols"], word_mask(group)) for group in groups]
    words, crf = sum(len(sentence.words) for sentence in sentences), model.crf
    counts, last = prior, torch.inf
    while True:
        pairs = zip(prior, counts.log_probabilities(), strict=True)
        loss = -sum((weights * logs)[weights > 0].sum().item() for weights, logs in pairs)
        emitted, moved = (table.clone() for table in prior)
        for group, *arrays in batches:
            symbols, mask = map(torch.from_numpy, arrays)
            emissions = model({"symbols": symbols}).requires_grad_()
            log_p = crf(emissions, mask).log_partition()
            if not log_p.isfinite().all():
                raise DataError(f"{group[log_p.argmin()].place()} has a probability of 0.")
            marginals, between, start, end = torch.autograd.grad(
                log_p.sum(), [emissions, *crf.parameters()]
            )
            emitted.index_add_(0, symbols[mask], marginals[mask].double())
            moved[:-1, :-1] += between
            moved[-1, :-1] += start
            moved[:-1, -1] += end * prior.moved[:, -1].any()
            loss -= log_p.double().sum().item()
        if last - loss < CONVERGED * words:
            return
        yield loss / words
        counts, last = Counts(emitted, moved), loss
        counts.install(model)
