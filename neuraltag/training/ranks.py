"""The processes that `torchrun` starts, and what they tell each other. One alone needs no torch."""

import atexit
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neuraltag.errors import ConfigError, ModelError, NeuralTagError

Value = TypeVar("Value")


@dataclass(frozen=True)
class Ranks:
    """This process's place among all, and among those of its machine.

    Every process must call the same methods in the same order, or the others wait for it.
    """

    rank: int = 0
    count: int = 1
    local_rank: int = 0
    local_count: int = 1

    @classmethod
    def from_environment(cls) -> Self:
        if "TORCHELASTIC_RUN_ID" not in os.environ:
            return cls()
        names = ["RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE"]
        return cls(*(int(os.environ[name]) for name in names))

    @property
    def is_first(self) -> bool:
        """The first alone logs and touches the output, so machines need share no disk."""
        return self.rank == 0

    def first(self, work: Callable[[], Value]) -> Value:
        """Have the first process do the work. All get its result, or its error."""
        if self.count == 1:
            return work()
        from torch import distributed

        outcome: list[Any] = [None, None]
        if self.is_first:
            try:
                outcome[0] = work()
            except (NeuralTagError, OSError) as error:
                outcome[1] = error
        distributed.broadcast_object_list(outcome, src=0)
        result: Value = outcome[0]
        if outcome[1]:
            raise outcome[1]
        return result

    def gather(self, value: Value) -> list[Value]:
        values = [value] * self.count
        if self.count > 1:
            from torch import distributed

            distributed.all_gather_object(values, value)
        return values

    def sum(self, values: ArrayLike) -> NDArray[Any]:
        total = np.array(values)
        if self.count > 1:
            import torch

            torch.distributed.all_reduce(torch.from_numpy(total))
        return total

    @contextmanager
    def joined(self, wanted_device: str) -> Iterator[None]:
        """Connect, and report it in plain words if a process then goes away."""
        if self.count == 1:
            yield
            return
        logger = logging.getLogger("neuraltag")
        level = logger.level
        try:
            logger.setLevel(level if self.is_first else logging.ERROR)
            self._connect(wanted_device)
            yield
        except RuntimeError as error:
            if "gloo" not in str(error).lower():  # its failures have no class of their own
                raise
            raise ModelError(
                "Lost touch with another process of this run. See its log, then use --resume."
            ) from error
        finally:
            logger.setLevel(level)

    def _connect(self, wanted_device: str) -> None:
        import torch

        from neuraltag.model import choose_device

        device = choose_device(wanted_device)
        gpus = torch.cuda.device_count()
        if not torch.distributed.is_initialized():
            has_nccl = device.type == "cuda"
            torch.distributed.init_process_group("cpu:gloo,cuda:nccl" if has_nccl else "gloo")
            atexit.register(torch.distributed.destroy_process_group)
        if len(set(self.gather(self.local_count))) > 1:
            raise ConfigError("torchrun: give every machine the same --nproc-per-node.")
        if device.type != "cpu" and self.local_count > gpus:
            raise ConfigError(
                f"torchrun: {self.local_count} processes need a CUDA GPU each, and this machine "
                f"has {gpus}. Lower --nproc-per-node, or set training.device=cpu."
            )
        if device.type == "cuda":
            torch.cuda.set_device(self.local_rank)


ALONE = Ranks()
