"""Smoothed counts from tagged sentences."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from neuraltag.encoders.hmm import HMM
from neuraltag.features.base import number, sentence_bounds
from neuraltag.features.symbols import LONGEST_SUFFIX, RARE
from neuraltag.sentence import Sentence
from neuraltag.tags import IGNORE, TagSet
from neuraltag.training.hmm.counts import Counts

# What a wider estimate weighs, in sightings: for a class, for a word in any case, and as written.
CLASS_PRIOR, FOLDED_PRIOR, WORD_PRIOR = 4.0, 1.0, 0.3


def count(hmm: HMM, tagset: TagSet, sentences: Sequence[Sentence]) -> Counts:
    """A second-order model's trigrams are set here too."""
    K = len(tagset)
    symbols = torch.from_numpy(hmm.featurizer.symbols(sentences))
    tags = torch.tensor(tagset.encode(tag for sentence in sentences for tag in sentence.tags))
    emitted = _smooth_emissions(hmm, _tally((symbols, tags), (len(hmm.featurizer), K)))

    # K stands between sentences, as the end of one and the start of the next.
    run = torch.from_numpy(np.insert(tags.numpy(), sentence_bounds(sentences), K))
    bigrams = _tally((run[:-1], run[1:]), (K + 1, K + 1))
    between, start, end = tagset.forbidden_moves()
    allowed = ~torch.from_numpy(np.block([[between, end[:, None]], [start, np.True_]]))
    unigrams = (bigrams.sum(0) + 1) * allowed
    moves = _witten_bell(bigrams, unigrams / unigrams.sum(1, keepdim=True))
    if hmm.trigrams is not None:
        trigrams = _tally((run[:-2], run[1:-1], run[2:]), (K + 1,) * 3)
        hmm.trigrams.copy_((_witten_bell(trigrams, moves) / moves).log().nan_to_num(0)[:, :K])
    return Counts(emitted, moves * (bigrams.sum(1, keepdim=True) + 1))


def _smooth_emissions(hmm: HMM, seen: Tensor) -> Tensor:
    """Back P(tag | word) off to the word in any case, and then to its ever wider classes."""
    featurizer, K = hmm.featurizer, seen.shape[1]
    wider = torch.tensor(featurizer.wider_classes())
    seen = seen[len(wider) :]
    totals = seen.sum(1, keepdim=True)

    # Each rare word has one vote in its narrowest class, and so in all the wider ones.
    classes = torch.tensor([featurizer.class_of(word) for word in featurizer.words])
    rising = seen.new_zeros(len(wider), K)
    rising.index_add_(0, classes, seen / totals.clamp(min=1) * (totals <= RARE))
    votes, own = rising.clone(), rising.sum(1, keepdim=True)
    for _ in range(LONGEST_SUFFIX + 1):
        rising = torch.zeros_like(rising).index_add_(0, wider[1:], rising[1:])
        votes += rising
    by_class = _mix(votes, torch.tensor(1 / K), 1)
    for _ in range(LONGEST_SUFFIX + 1):
        by_class[1:] = _mix(votes[1:], by_class[wider[1:]], CLASS_PRIOR)

    lowered = [word.lower() for word in featurizer.words]
    ids = number(list(dict.fromkeys(lowered)))
    folds = torch.tensor([ids[word] for word in lowered])
    other_cases = seen.new_zeros(len(ids), K).index_add_(0, folds, seen)[folds] - seen
    others = other_cases.sum(1, keepdim=True)
    by_fold = _mix(other_cases / others.clamp(min=1).sqrt(), by_class[classes], FOLDED_PRIOR)
    by_word = _mix(seen, by_fold, WORD_PRIOR)
    # New words are about as common as those seen once (Good-Turing).
    new = (totals == 1).sum() + 1
    unseen = new / (own.sum() + len(wider) + (totals == 0).sum())
    return torch.cat([by_class * (own + 1) * unseen, by_word * totals.where(totals > 0, unseen)])


def _tally(indices: Sequence[Tensor], shape: Sequence[int]) -> Tensor:
    known = (torch.stack(list(indices)) != IGNORE).all(0)
    places = np.ravel_multi_index([index[known].numpy() for index in indices], shape)
    return torch.from_numpy(np.bincount(places, minlength=np.prod(shape))).view(*shape).double()


def _mix(counts: Tensor, prior: Tensor, weight: Tensor | float) -> Tensor:
    return (counts + weight * prior) / (counts.sum(-1, keepdim=True) + weight)


def _witten_bell(counts: Tensor, wider: Tensor) -> Tensor:
    """The more varied a row, the more it leans on the wider estimate."""
    return _mix(counts, wider, (counts > 0).sum(-1, keepdim=True).clamp(min=1))
