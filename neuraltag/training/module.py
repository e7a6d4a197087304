"""A model's training, validation and test steps."""

import math
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor
from torch.utils.data import DataLoader

from neuraltag.config.schema import TrainingConfig
from neuraltag.data.splits import Splits
from neuraltag.encoders.base import NeuralEncoder
from neuraltag.model import Model
from neuraltag.training import averaging
from neuraltag.training.batches import Batch, Batches, Step
from neuraltag.training.distillation import distillation_loss
from neuraltag.training.history import History
from neuraltag.training.optimizer import make_optimizer
from neuraltag.training.plan import make_plan
from neuraltag.training.ranks import ALONE, Ranks
from neuraltag.training.scoring import Scoring

PREDICTED = "dev predictions"  # kept among the best epoch's weights, to spare a pass over dev


class Diverged(Exception):
    """A loss or a gradient is not finite. Every process raises this at the same step."""


@dataclass
class Position:
    """How far the current epoch has come."""

    steps: int = 0
    words: int = 0
    loss: float = 0.0


class TaggingModule(LightningModule):
    """It counts epochs and steps itself, as Lightning cannot go on from the middle of an epoch.

    All processes hold the same state after each step, so any one of them can save it.
    """

    def __init__(
        self, model: Model, splits: Splits, config: TrainingConfig, ranks: Ranks = ALONE
    ) -> None:
        super().__init__()
        self.automatic_optimization = False  # a step has any number of batches
        self.model = model.train()  # pretrained weights arrive in eval mode
        self.config, self.ranks = config, ranks
        # A process with no share of a step takes its gradient from this. Being unused otherwise,
        # it also stops DDP from warning that its search for unused weights found none.
        self._stand_in = torch.nn.Parameter(torch.zeros(()))
        recipe = cast(NeuralEncoder, model.encoder).recipe
        self.batch_size = config.batch_size or recipe.batch_size
        self.batches = {
            name: Batches(model, getattr(splits, name), self.batch_size, ranks)
            for name in ("train", "dev", "test")
        }
        size = self.batch_size * config.accumulate
        self._step_limits = size, size / recipe.batch_size
        self.steps_per_epoch = len(self.batches["train"].steps(*self._step_limits))
        self.plan = make_plan(config, recipe, self.steps_per_epoch)
        self.history, self.position = History(self.plan.patience), Position()
        self.scorings: dict[str, Scoring] = {}
        self.parts: dict[str, Any] = {}  # what a checkpoint saves beside the model, by `state_dict`

    @property
    def epoch(self) -> int:
        return len(self.history.rows)

    @property
    def is_over(self) -> bool:
        return self.epoch == self.plan.epochs or self.history.is_out_of_patience

    def configure_optimizers(self) -> Any:
        optimizer, schedule = make_optimizer(self.model, self.config, self.plan)
        average = averaging.Average(self._learnt().values() if self.plan.averages_weights else ())
        self._optimizer, self._schedule, self._average = optimizer, schedule, average
        self.parts = {"optimizer": optimizer, "schedule": schedule, "average": average}
        return [optimizer], [{"scheduler": schedule}]

    def train_dataloader(self) -> DataLoader[Any]:
        steps = self.batches["train"].steps(*self._step_limits, [self.config.seed, self.epoch])
        # If only dev is left of this epoch, an empty step leads Lightning to it.
        return self.batches["train"].loader(steps[self.position.steps :] or [[]])

    def val_dataloader(self) -> DataLoader[Any]:
        return self._held_out_loader("dev")

    def test_dataloader(self) -> DataLoader[Any]:
        return self._held_out_loader("test")

    def training_step(self, step: Step) -> None:
        if not step.words:
            return
        self._seed()
        loss = self._checked("train", step, self._backward(step.batches))
        try:
            self._optimizer.step()
        except FloatingPointError as error:
            raise self._diverged(str(error), "train", step) from None
        self._optimizer.zero_grad()
        self._schedule.step()
        at = self.position
        self.position = at = Position(at.steps + 1, at.words + step.words, at.loss + loss)
        if at.steps % averaging.EVERY == 0 or at.steps == self.steps_per_epoch:
            self._average.update()

    def on_validation_start(self) -> None:
        self._average.put_in_model(True)
        self._start_scoring("dev")

    def on_test_start(self) -> None:
        self._start_scoring("test")

    def validation_step(self, step: Step) -> None:
        self._score(self.scorings["dev"], step)

    def test_step(self, step: Step) -> None:
        self._score(self.scorings["test"], step)

    def on_train_epoch_end(self) -> None:
        self._average.put_in_model(True)
        tensors, loss = self._learnt(), self.position.loss / self.position.words
        if dev := self.scorings.get("dev"):
            dev.join(self.ranks)
            self.history.add(tensors | {PREDICTED: dev.predicted}, loss, dev.scores(), dev.loss)
        else:
            self.history.add(tensors, loss, None)
        self._average.put_in_model(False)
        self.position, self.trainer.should_stop = Position(), self.is_over

    def on_test_end(self) -> None:
        self.scorings["test"].join(self.ranks)

    def keep_best(self) -> None:
        """End training, with the best epoch's weights and dev predictions in place."""
        best, self.parts = self.history.best_tensors, {}
        with torch.no_grad():
            for name, weights in self._learnt().items():
                weights.copy_(best[name])
        if PREDICTED in best:
            self.scorings["dev"] = Scoring("dev", self.batches["dev"], self.model.tagset)
            self.scorings["dev"].predicted = best[PREDICTED]

    def _learnt(self) -> dict[str, Tensor]:
        return {name: p for name, p in self.model.named_parameters() if p.requires_grad}

    def _held_out_loader(self, split: str) -> DataLoader[Any]:
        batches, count = self.batches[split], self.ranks.count
        return batches.loader(batches.steps(self.batch_size * count, count))

    def _seed(self) -> None:
        """Each step draws its own random numbers, so that a checkpoint needs no random state."""
        place = [self.config.seed, self.epoch, self.position.steps, self.ranks.rank]
        seed = int(np.random.SeedSequence(place).generate_state(1)[0])
        torch.default_generator.manual_seed(seed)
        if self.device.type != "cpu":
            torch.get_device_module(self.device).manual_seed(seed)

    def _backward(self, batches: list[Batch]) -> float:
        """Add up the batches' gradients, and those of all processes. Gives the batches' loss."""
        # Dividing by a step's own words would weigh those of short sentences more.
        words_per_step = self.batches["train"].words / self.steps_per_epoch
        scale = self.ranks.count / words_per_step  # as DDP takes the processes' mean
        in_bfloat16 = self.model.uses_bfloat16(self.config.precision)
        wrapper: Any = self.trainer.model
        total = 0.0
        for batch in batches:
            with torch.autocast(self.device.type, torch.bfloat16, enabled=in_bfloat16):
                emissions = self.model(batch.inputs)
            loss = self.model.loss(emissions, batch.tags, batch.mask)
            if batch.marginals is not None:
                loss = loss + distillation_loss(emissions, batch.marginals)
            holds_back = self.ranks.count > 1 and batch is not batches[-1]
            with wrapper.no_sync() if holds_back else nullcontext():
                self.manual_backward(loss * scale)
            total += loss.item()
        if not batches:  # the other processes still wait for a gradient
            self.manual_backward(0 * self._stand_in)
        return total

    def _start_scoring(self, split: str) -> None:
        self.scorings[split] = Scoring(split, self.batches[split], self.model.tagset)
        # Score the form that will tag. Holding its method, not itself, keeps it from being a
        # submodule of this one.
        self._emit = self.model.for_tagging(self.config.precision).forward

    def _score(self, scoring: Scoring, step: Step) -> None:
        total = 0.0
        for batch in step.batches:
            scores = self._emit(batch.inputs).float()
            total += self.model.loss(scores, batch.tags, batch.mask).item()
            if math.isfinite(total):
                emissions = self.model.emissions(scores, batch.mask)
                scoring.add(batch, self.model.crf.decode(emissions, batch.mask))
        scoring.loss += self._checked(scoring.split, step, total) / scoring.batches.words

    def _checked(self, split: str, step: Step, own_loss: float) -> float:
        """The step's loss over all processes. Raises Diverged if that is not finite."""
        [loss] = self.ranks.sum([own_loss]).tolist()
        if not math.isfinite(loss):
            raise self._diverged(f"The loss became {loss}", split, step)
        return float(loss)

    def _diverged(self, what: str, split: str, step: Step) -> Diverged:
        when = f"in epoch {self.epoch + 1}" if split != "test" else "after training"
        return Diverged(
            f"{what} {when}, on these {split} sentences: {self.batches[split].describe(step)}. "
            "Try a lower training.learning_rate."
        )
