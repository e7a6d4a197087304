"""Time neuraltag.CRF against pytorch-crf and torch-struct, after checking that they agree.

Prints the Markdown of docs/results.md. The peers come with the `peers` extra.
Peak memory needs Linux or CUDA.
"""

import argparse
import ctypes
import os
import re
import statistics
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, product
from pathlib import Path
from typing import Any, NamedTuple

import torch
from crf_peers import Library, Ours, PytorchCRF, TorchStruct
from timing import median_seconds
from torch import Tensor

import neuraltag

GRID = [f"{B},{T},{K}" for K, B, T in product((9, 17, 49, 400), (1, 32, 128), (16, 128, 512))]
# One sentence, usual batches and large ones, with few tags and many. The summary takes all of GRID.
SHOWN = ["1,16,9", "1,512,17", "32,16,9", "32,128,17", "128,16,17", "128,512,17", "32,128,49"]
SHOWN += ["32,128,400"]
PEERS = (PytorchCRF.name, TorchStruct.name)
TASKS = ("Loss and backward", "Decoding")


class Batch(NamedTuple):
    emissions: Tensor
    tags: Tensor
    mask: Tensor


class Cost(NamedTuple):
    seconds: float
    peak_bytes: float

    def __str__(self) -> str:
        milliseconds = float(f"{1000 * self.seconds:.3g}")
        return f"{milliseconds:,g} ms, {self.peak_bytes / 1e6:,.0f} MB"


Costs = dict[str, Cost]  # of one task, by library, ours first


def make_problem(shape: str, options: argparse.Namespace) -> tuple[neuraltag.CRF, Batch]:
    B, T, K = map(int, shape.split(","))
    torch.manual_seed(0)
    crf = neuraltag.CRF(K, backend=options.backend)
    for parameter in crf.parameters():
        torch.nn.init.normal_(parameter)
    lengths = torch.randint(max(T // 4, 2) if options.ragged else T, T + 1, (B,))
    lengths[0] = T
    batch = torch.randn(B, T, K), torch.randint(K, (B, T)), torch.arange(T) < lengths[:, None]
    emissions, tags, mask = (tensor.to(options.device) for tensor in batch)
    return crf.to(options.device), Batch(emissions.requires_grad_(), tags, mask)


def train_step(library: Library, batch: Batch) -> tuple[Tensor, ...]:
    loss = library.loss(*batch)
    return loss.detach(), *torch.autograd.grad(loss, [batch.emissions, *library.parameters])


def decode(library: Library, batch: Batch) -> Any:
    with torch.no_grad():
        return library.decode(batch.emissions, batch.mask)


def check(peer: Library, theirs: Any, ours: Any, crf: neuraltag.CRF, batch: Batch) -> None:
    """The peers add in float32 without rescaling, which sets the tolerances."""
    if isinstance(ours, tuple):
        return torch.testing.assert_close(theirs, ours, atol=2e-3, rtol=5e-3)
    paths = ours.masked_scatter(batch.mask, peer.live_tags(theirs, batch.mask))
    log_prob = crf(batch.emissions, batch.mask).log_prob  # near ties may go either way
    return torch.testing.assert_close(log_prob(paths), log_prob(ours), atol=2e-3, rtol=0)


def with_peak(call: Callable[[], Any], device: str) -> tuple[Any, float]:
    """A call's result, and how far it raised the memory in use."""
    if device == "cuda":
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        return call(), torch.cuda.max_memory_allocated() - before
    if sys.platform != "linux":
        return call(), float("nan")

    def peak() -> int:
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])

    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = peak()
    return call(), peak() - before


def finished(call: Callable[[], Any]) -> None:
    call()
    torch.accelerator.synchronize()


def measure(shape: str, options: argparse.Namespace) -> Iterator[Costs]:
    """For each task, the cost of each library that fits."""
    crf, batch = make_problem(shape, options)
    libraries: list[Library] = [Ours(crf)]
    libraries += [] if options.alone else [PytorchCRF(crf), TorchStruct(crf)]
    for task in (train_step, decode):
        size = (*batch.emissions.shape, task is train_step)
        fitting = [each for each in libraries if 4 * each.floats(*size) < 1e9 * options.gigabytes]
        calls = [partial(task, library, batch) for library in fitting]
        ours, peaks = calls[0](), []  # which also loads the kernels
        for library, call in zip(fitting, calls, strict=True):
            result, peak = with_peak(call, options.device)
            check(library, result, ours, crf, batch)
            peaks.append(peak)
        waiting = calls if options.device == "cpu" else [partial(finished, call) for call in calls]
        costs = map(Cost, median_seconds(waiting, 0.03), peaks)
        yield {library.name: cost for library, cost in zip(fitting, costs, strict=True)}


def ratio(costs: Costs) -> float | None:
    """How many times as long the faster peer takes, if either fits in memory."""
    ours, *peers = (cost.seconds for cost in costs.values())
    return min(peers) / ours if peers else None


def print_table(headings: list[str], rows: Iterable[list[str]]) -> None:
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    print(*(f"| {' | '.join(row)} |" for row in rows), sep="\n")


def print_summary(shapes: Iterable[list[Costs]]) -> None:
    rows = []
    for task, *costs in zip(TASKS, *shapes, strict=True):
        if ratios := list(filter(None, map(ratio, costs))):
            mean = statistics.geometric_mean(ratios)
            rows.append([task, f"{mean:.0f}x", f"{min(ratios):.0f}x"])
    print_table(["", "Geometric mean", "Least"], rows)
    print()


def print_shapes(shapes: dict[str, list[Costs]], alone: bool) -> None:
    def cells(costs: Costs) -> list[str]:
        peers = [str(costs.get(name, "")) for name in PEERS]
        lead = f"{times:.0f}x" if (times := ratio(costs)) else ""
        return [str(costs[Ours.name])] + ([] if alone else [*peers, lead])

    headings = [[task] if alone else [f"{task}: {Ours.name}", *PEERS, "Ratio"] for task in TASKS]
    rows = ([shape.replace(",", ", "), *chain(*map(cells, own))] for shape, own in shapes.items())
    print_table(["B, T, K", *chain(*headings)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="B,T,K", help="in place of the grid of 36")
    parser.add_argument("--all", action="store_true", help="print every shape of the grid")
    parser.add_argument("--ragged", action="store_true", help="lengths from T/4 to T, not all T")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    memory = 0.9e-9 * os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    parser.add_argument("--gigabytes", type=float, default=memory, help="what a peer may take")
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda", "mps"])
    parser.add_argument("--backend", default="numba", choices=["numba", "torch", "triton"])
    options = parser.parse_args()

    shapes = options.shapes or GRID
    shown = SHOWN if shapes is GRID and not options.all else shapes
    costs = {}
    for shape in shapes:
        print(f"Timing {shape}", file=sys.stderr)
        costs[shape] = list(measure(shape, options))
    if not options.alone:
        print_summary(costs.values())
    print_shapes({shape: costs[shape] for shape in shown}, options.alone)


if __name__ == "__main__":
    main()
