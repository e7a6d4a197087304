"""An ONNX graph, run by OpenVINO."""

import os
import shutil
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np

from neuraltag.chain.scores import Array
from neuraltag.errors import ModelError
from neuraltag.features.base import Inputs
from neuraltag.installing import install_command

_SETTINGS = {
    "INFERENCE_PRECISION_HINT": "f32",  # or else 16 bits, where the CPU has them
    "CPU_RUNTIME_CACHE_CAPACITY": 512,  # kernels. Each shape of batch adds megabytes of them.
}
_CONVERTER = "openvino.tools.ovc"
_PROCESS = os.getpid()
_ENOUGH_BATCHES = max(4, (os.cpu_count() or 1) // 2)


@cache
def runtime() -> Any:
    """The `openvino` module, without its converter, which reports each import to Intel."""
    if _CONVERTER not in sys.modules:
        sys.modules[_CONVERTER] = None  # type: ignore[assignment]
    try:
        import openvino
    except ModuleNotFoundError:
        command = install_command("--no-deps", "openvino")
        raise ModelError(f"An exported model needs OpenVINO. Run: {command}") from None
    finally:
        if sys.modules[_CONVERTER] is None:
            del sys.modules[_CONVERTER]
    return openvino


@cache
def _core() -> Any:
    """One, which is never freed.

    Each installs a stack for signal handlers. Freed out of order, they leave a freed stack in
    place, and the next signal may crash the process.
    """
    core = runtime().Core()
    core.set_property({"ENABLE_MMAP": False})  # so that a folder may be moved or replaced
    return core


class Graph:
    """Takes arrays by name, and ignores those that it has no use for. Threads may share one."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._names = [port.any_name for port in model.inputs]

    @classmethod
    def read(cls, path: Path) -> Self:
        files = [path, path.with_name(f"{path.name}.data")]
        if any(file.is_symlink() for file in files):  # as in the Hub's cache; OpenVINO refuses them
            with TemporaryDirectory() as folder:
                for file in files:
                    shutil.copy(file, folder)
                return cls.read(Path(folder, path.name))
        return cls(_core().read_model(path))

    def __call__(self, inputs: Inputs) -> Array:
        [output] = self._outputs(inputs)
        return output

    def map(self, batches: Sequence[Inputs]) -> Iterator[list[Array]]:
        """Several batches at once, each on its share of the cores, which then never wait."""
        is_forked = os.getpid() != _PROCESS  # which leaves OpenVINO's threads behind
        if is_forked or len(batches) < _ENOUGH_BATCHES:
            yield from map(self._outputs, batches)
            return
        requests = deque(self._side_by_side.create_infer_request() for _ in batches)
        for request, inputs in zip(requests, batches, strict=True):
            request.start_async(self._used(inputs))
        while requests:
            (request := requests.popleft()).wait()
            yield list(request.results.values())

    def showing(self, names: list[str]) -> Self:
        """The graph that gives these inner values as its outputs."""
        model = self._model.clone()
        return type(self)(runtime().Model(model.add_outputs(names), model.get_parameters()))

    def _outputs(self, inputs: Inputs) -> list[Array]:
        request = self._on_all_cores.create_infer_request()
        outputs = request.infer(self._used(inputs), share_inputs=True, share_outputs=True)
        return list(outputs.values())

    @cached_property
    def _on_all_cores(self) -> Any:
        return self._compile(PERFORMANCE_HINT="LATENCY", ENABLE_CPU_PINNING=False)

    @cached_property
    def _side_by_side(self) -> Any:
        return self._compile(PERFORMANCE_HINT="THROUGHPUT")

    def _compile(self, **settings: object) -> Any:
        return _core().compile_model(self._model, "CPU", _SETTINGS | settings)

    def _used(self, inputs: Inputs) -> Inputs:
        return {name: inputs[name] for name in self._names}

    def __getstate__(self) -> tuple[bytes, bytes]:
        with TemporaryDirectory() as folder:
            path = Path(folder, "graph.xml")
            runtime().save_model(self._model, path, compress_to_fp16=False)
            return path.read_bytes(), path.with_suffix(".bin").read_bytes()

    def __setstate__(self, state: tuple[bytes, bytes]) -> None:
        weights = runtime().Tensor(np.frombuffer(state[1], np.uint8).copy())
        Graph.__init__(self, _core().read_model(state[0], weights))
