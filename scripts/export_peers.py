"""What an exported BERT-base is timed against."""

import json
import sys
import time
from collections.abc import Callable
from functools import cache, partial
from itertools import product
from pathlib import Path

sys.modules["openvino_telemetry"] = None  # OpenVINO and NNCF then report nothing

import openvino  # noqa: E402
import torch  # noqa: E402
import transformers  # noqa: E402

MODEL = "dslim/bert-base-NER"
Call = Callable[[], object]
Words = list[list[str]]
System = Callable[[Words], Call]  # prepares a call that tags these sentences


def pipeline(batch_size: int) -> System:
    """From texts to entities."""
    return lambda sentences: partial(
        _pipeline(), [*map(" ".join, sentences)], batch_size=batch_size
    )


def encoder(folder: Path, batch_size: int, aim: str, precision: str) -> System:
    """The int8 network alone, on batches that are already tokenised and sorted by length."""
    settings = {"PERFORMANCE_HINT": aim, "INFERENCE_PRECISION_HINT": precision}
    compiled = openvino.Core().compile_model(folder / "peer.xml", "CPU", settings)
    queue = openvino.AsyncInferQueue(compiled)

    def call(batches: list[dict]) -> None:
        for batch in batches:
            queue.start_async(batch)
        queue.wait_all()

    return lambda sentences: partial(call, _batches(sentences, batch_size))


def quantise(folder: Path, sentences: Words) -> None:
    """Static int8, by NNCF's recipe for transformers."""
    if (folder / "peer.xml").exists():
        return
    import nncf

    network = transformers.AutoModelForTokenClassification.from_pretrained(MODEL)
    example = {name: torch.from_numpy(a) for name, a in _batches(sentences, 4)[0].items()}
    sizes = {name: [torch.export.Dim.DYNAMIC] * 2 for name in example}
    network.set_attn_implementation("eager")
    torch.onnx.export(network, (), folder / "peer.onnx", kwargs=example, dynamic_shapes=sizes)
    quantised = nncf.quantize(
        openvino.Core().read_model(folder / "peer.onnx"),
        nncf.Dataset(_batches(sentences[:100], 1)),
        model_type=nncf.ModelType.TRANSFORMER,
        subset_size=100,
    )
    openvino.save_model(quantised, folder / "peer.xml")


def tuned(folder: Path, sentences: Words, few: Words) -> dict[str, list]:
    """Each peer's quickest settings on this machine, found once."""
    path = folder / "tuned.json"
    if not path.exists():
        make = partial(encoder, folder)
        ways = product([8], ["LATENCY", "THROUGHPUT"], ["f32", "bf16"])
        size, *others = _quickest(make, list(ways), sentences)
        best = {
            "encoder": _quickest(make, [(n, *others) for n in (4, size, 16, 32)], sentences),
            "pipeline": _quickest(pipeline, [(1,), (4,), (32,)], few),
        }
        path.write_text(json.dumps(best))
    return json.loads(path.read_text())


def _quickest(make: Callable[..., System], choices: list[tuple], sentences: Words) -> tuple:
    def seconds(choice: tuple) -> float:
        call = make(*choice)(sentences)
        call()
        start = time.perf_counter()
        call()
        elapsed = time.perf_counter() - start
        print(f"{choice}: {elapsed:.2f} s", file=sys.stderr)
        return elapsed

    return min(choices, key=seconds)


@cache
def _pipeline() -> Callable[..., object]:
    tag = transformers.pipeline("token-classification", MODEL, aggregation_strategy="first")
    tag("A first call is slow.")
    return tag


def _batches(sentences: Words, size: int) -> list[dict]:
    """Longest first, so that the cores end together."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    rows = sorted(tokenizer(sentences, is_split_into_words=True).input_ids, key=len, reverse=True)
    return [
        dict(tokenizer.pad({"input_ids": rows[start : start + size]}, return_tensors="np"))
        for start in range(0, len(rows), size)
    ]
