"""Which estimate a config asks for."""

from itertools import islice
from pathlib import Path
from typing import Any, cast

import torch

from neuraltag.config.models import HMMConfig, Tables
from neuraltag.config.schema import TrainingConfig
from neuraltag.data.splits import Splits
from neuraltag.encoders.hmm import HMM
from neuraltag.errors import ConfigError
from neuraltag.features.base import clean, number
from neuraltag.model import Model
from neuraltag.training.epochs import run_epochs
from neuraltag.training.hmm import baum_welch, counting
from neuraltag.training.hmm.counts import Counts

ITERATIONS = 50
FAINT = 1e-3  # the count that a guessed start keeps, so that no row is ever empty


def fit(
    model: Model, splits: Splits, config: TrainingConfig, folder: Path | None
) -> dict[str, Any]:
    hmm, tables = cast(HMM, model.encoder), cast(HMMConfig, model.config).tables
    if splits.train:
        counts = counting.count(hmm, model.tagset, splits.train)
    else:
        guess = _read(tables, model) if tables else baum_welch.random_counts(hmm, splits.unlabelled)
        counts = Counts(*(FAINT * table.exp() for table in guess.log_probabilities()))
    counts.install(model)
    if not splits.unlabelled:
        return {}
    # The first epoch is the start itself, which dev data may well prefer (Merialdo, 1994).
    epochs = config.epochs or ITERATIONS
    losses = islice(baum_welch.iterate(model, splits.unlabelled, counts), epochs)
    return run_epochs(model, losses, epochs, splits.dev, config.patience, folder)


def _read(tables: Tables, model: Model) -> Counts:
    hmm, ids, K = cast(HMM, model.encoder), model.tagset.ids, len(model.tagset)
    symbols = number(hmm.featurizer.words, first=1)
    emitted = torch.zeros(hmm.emissions.shape, dtype=torch.float64)
    moved = emitted.new_zeros(K + 1, K + 1)
    unlisted = torch.ones(len(emitted), dtype=torch.bool)  # unknown, or only in the raw text
    for tag, row in ids.items():
        for word, probability in tables.emissions[tag].items():
            symbol = symbols[clean(word)]
            emitted[symbol, row] += probability
            unlisted[symbol] = False
        for following, probability in tables.transitions.get(tag, {}).items():
            moved[row, ids[following]] = probability
        moved[K, row], moved[row, K] = tables.start.get(tag, 0), (tables.end or {}).get(tag, 0)
    emitted[unlisted] = (1 - emitted.sum(0)).round(decimals=12).clamp(min=0) / unlisted.sum()
    between, start, _ = map(torch.from_numpy, model.tagset.forbidden_moves())
    if not model.tagset.is_iob2() or moved[:, :K][torch.vstack([between, start])].any():
        raise ConfigError("model.tables: span tags must be IOB2, with I-X only after B-X or I-X.")
    return Counts(emitted, moved)
