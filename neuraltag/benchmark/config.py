"""The keys of a benchmark config."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from neuraltag.config.data import DataConfig
from neuraltag.config.models import ModelConfig
from neuraltag.config.parsing import read_values, validate
from neuraltag.config.schema import Config, TrainingConfig
from neuraltag.config.section import File, Section, Seed
from neuraltag.errors import ConfigError

BEST = "best"  # the folder of the winner's copy


class Entry(Section):
    """One of the models to compare."""

    model: ModelConfig
    """As for training. An HMM needs training data: it cannot come from `tables` or `states`."""
    training: TrainingConfig = TrainingConfig()
    """As for training, but with no `seed`."""

    @field_validator("training")
    @classmethod
    def _has_no_seed(cls, training: TrainingConfig) -> TrainingConfig:
        if "seed" in training.model_fields_set:
            raise ValueError("Leave out seed. Every model is trained with each of `seeds`")
        return training


class BenchmarkConfig(Section):
    data: DataConfig
    """As for training, and the same for every model and seed, a dev share of train included.

    Scores are on test, or with no test file on dev, which is optimistic. `unlabelled` goes only to
    HMMs and to models that have a teacher.
    """
    models: dict[str, Entry] = Field(min_length=1)
    """The models to compare, by the names of their folders.

    A name is up to 40 letters, digits, `_`, `+` or `-`, and not `best`. The override
    `models.NAME=` leaves one out.
    """
    seeds: list[Seed] = Field([0, 1, 2], min_length=1)
    """Each model is trained once with each of these.

    As an override: `seeds=0,1`, or `seeds=3` for that one seed.
    """
    output: File
    """The folder for the models and the reports.

    Left out of a file NAME.yaml, it is `runs/NAME` beside it.
    """

    @field_validator("models")
    @classmethod
    def _name_folders(cls, models: dict[str, Entry]) -> dict[str, Entry]:
        taken = {BEST}
        for name in models:
            if not re.fullmatch(r"\w[\w+-]{0,39}", name):
                raise ValueError(f"{name!r} names a folder. Use 1 to 40 letters, digits, _ + -")
            if name.casefold() in taken:  # some file systems ignore case
                raise ValueError(f"the folder {name.casefold()!r} is taken. Rename {name!r}")
            taken.add(name.casefold())
        return models

    @field_validator("seeds", mode="before")
    @classmethod
    def _may_be_text(cls, seeds: Any) -> Any:
        return seeds.strip("[]").replace(",", " ").split() if isinstance(seeds, str) else seeds

    @field_validator("seeds")
    @classmethod
    def _are_distinct(cls, seeds: list[int]) -> list[int]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("A seed is repeated. Give each once")
        return seeds

    def folder_of(self, name: str, seed: int) -> Path:
        return self.output / name / f"seed-{seed}"

    def for_training(self, name: str, seed: int) -> Config:
        entry, labelled = self.models[name], self.data.model_copy(update={"unlabelled": None})
        values = {
            "data": self.data if entry.model.type == "hmm" or entry.training.teacher else labelled,
            "model": entry.model,
            "training": entry.training.model_copy(update={"seed": seed}),
            "output": self.folder_of(name, seed),
        }
        return validate(Config, values, f"models.{name}")


def load_benchmark(path: Path, overrides: Sequence[str] = ()) -> BenchmarkConfig:
    values, name = read_values(BenchmarkConfig, path, overrides)
    if "model" in values and "models" not in values:
        raise ConfigError(
            f"In {name}: there is one `model`. Use `neuraltag train`, or list several as `models`."
        )
    return validate(BenchmarkConfig, values, name)
