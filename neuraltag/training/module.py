"""A model's training, validation and test steps."""

from typing import Any, cast

import torch
from pytorch_lightning import LightningModule
from torch import Tensor
from torch.utils.data import DataLoader

from neuraltag.config.schema import TrainingConfig
from neuraltag.data.splits import Splits
from neuraltag.encoders.base import NeuralEncoder
from neuraltag.errors import ModelError
from neuraltag.metrics import Scores
from neuraltag.model import Model, has_bfloat16
from neuraltag.training.batches import Batch, Batches
from neuraltag.training.optimizer import make_optimizer
from neuraltag.training.plan import make_plan


class TaggingModule(LightningModule):
    """Logs `train_loss`, and for dev and test the loss and the scores. Losses are per word."""

    def __init__(self, model: Model, splits: Splits, config: TrainingConfig) -> None:
        super().__init__()
        self.model = model.train()  # pretrained weights arrive in eval mode
        self.config = config
        recipe = cast(NeuralEncoder, model.encoder).recipe
        self.batch_size = config.batch_size or recipe.batch_size
        self.batches = {
            name: Batches(model, getattr(splits, name), self.batch_size)
            for name in ("train", "dev", "test")
        }
        steps_per_epoch = len(self.batches["train"].loader())
        self.plan = make_plan(config, recipe, steps_per_epoch)
        self.words_per_step = self.batches["train"].words / steps_per_epoch
        self.scores: dict[str, Scores] = {}

    def train_dataloader(self) -> DataLoader[Any]:
        return self.batches["train"].loader(seed=[self.config.seed, self.current_epoch])

    def val_dataloader(self) -> DataLoader[Any]:
        return self.batches["dev"].loader()

    def test_dataloader(self) -> DataLoader[Any]:
        return self.batches["test"].loader()

    def training_step(self, batch: Batch) -> Tensor:
        # Only training rounds, so that dev and test score the model as it will tag.
        narrow = self.config.precision == "auto" and has_bfloat16(self.device)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=narrow):
            emissions = self.model(batch.inputs)
        loss = self._loss("train", batch, emissions)
        # Dividing by this batch's own words would weigh those of short sentences more.
        return loss / self.words_per_step

    def validation_step(self, batch: Batch, batch_index: int) -> None:
        self._score("dev", batch, batch_index)

    def test_step(self, batch: Batch, batch_index: int) -> None:
        self._score("test", batch, batch_index)

    def on_validation_epoch_end(self) -> None:
        self._log_scores("dev")

    def on_test_epoch_end(self) -> None:
        self._log_scores("test")

    def configure_optimizers(self) -> Any:
        optimizer, schedule = make_optimizer(self.model, self.config, self.plan)
        return [optimizer], [{"scheduler": schedule, "interval": "step"}]

    def _loss(self, split: str, batch: Batch, emissions: Tensor) -> Tensor:
        loss = self.model.loss(emissions, batch.tags, batch.mask)
        if not loss.isfinite():
            raise ModelError(
                f"The loss became {loss.item()} at step {self.global_step + 1}. "
                "Try a lower training.learning_rate."
            )
        per_word = loss.detach() / batch.words
        self.log(f"{split}_loss", per_word, on_step=False, on_epoch=True, batch_size=batch.words)
        return loss

    def _score(self, split: str, batch: Batch, batch_index: int) -> None:
        tagset = self.model.tagset
        if batch_index == 0:
            self.scores[split] = Scores.over(tagset)
        scores = self.model(batch.inputs)
        self._loss(split, batch, scores)
        paths = self.model.crf.decode(self.model.emissions(scores, batch.mask), batch.mask).tolist()
        for index, path in zip(batch.indices, paths, strict=True):
            self.scores[split].add(self.batches[split].sentences[index].tags, tagset.decode(path))

    def _log_scores(self, split: str) -> None:
        for name in ("accuracy", "precision", "recall", "f1"):
            if (value := getattr(self.scores[split], name)) is not None:
                self.log(f"{split}_{name}", value)
