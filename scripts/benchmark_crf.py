"""Time neuraltag.CRF against pytorch-crf in one process, after checking that they agree.

python scripts/benchmark_crf.py [B,T,K ...]
"""

import statistics
import sys
import time
from collections.abc import Callable

import torch
import torchcrf

import neuraltag

SHAPES = ["32,128,17", "1,25,9", "32,48,9", "32,64,49", "8,512,37", "16,40,400"]
ROUNDS = 15
ROUND_SECONDS = 0.05


def median_times(*functions: Callable[[], object]) -> list[float]:
    """Milliseconds a call. The functions take turns, so that noise falls on all alike."""
    times: list[list[float]] = [[] for _ in functions]
    for _ in range(ROUNDS):
        for function, samples in zip(functions, times, strict=True):
            calls, start = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - start) < ROUND_SECONDS:
                function()
                calls += 1
            samples.append(1000 * elapsed / calls)
    return [statistics.median(samples) for samples in times]


def compare(B: int, T: int, K: int, shortest: int) -> list[str]:
    torch.manual_seed(0)
    peer, ours = torchcrf.CRF(K, batch_first=True), neuraltag.CRF(K)
    ours.load_state_dict(peer.state_dict())
    emissions = torch.randn(B, T, K, requires_grad=True)
    tags = torch.randint(K, (B, T))
    lengths = torch.randint(shortest, T + 1, (B,))
    lengths[0] = T
    mask = torch.arange(T) < lengths[:, None]

    def peer_step() -> tuple[torch.Tensor, ...]:
        loss = -peer(emissions, tags, mask, reduction="mean")
        return loss, *torch.autograd.grad(loss, [emissions, *peer.parameters()])

    def our_step() -> tuple[torch.Tensor, ...]:
        loss = ours.loss(emissions, tags, mask)
        parameters = [ours.get_parameter(name) for name, _ in peer.named_parameters()]
        return loss, *torch.autograd.grad(loss, [emissions, *parameters])

    torch.testing.assert_close(our_step(), peer_step(), atol=1e-3, rtol=1e-3)
    cells = []
    times = [median_times(peer_step, our_step)]
    with torch.no_grad():
        best = [path for sentence in peer.decode(emissions, mask) for path in sentence]
        assert ours.decode(emissions, mask)[mask].tolist() == best
        times.append(
            median_times(lambda: peer.decode(emissions, mask), lambda: ours.decode(emissions, mask))
        )
    for theirs, mine in times:
        cells += [f"{theirs:.2f}", f"{mine:.3f}", f"{theirs / mine:.0f}x"]
    return cells


def main() -> None:
    print("| B, T, K | Lengths | Loss and backward: pytorch-crf, ms | ours | ratio", end=" ")
    print("| Decoding: pytorch-crf, ms | ours | ratio |\n" + "|---" * 8 + "|")
    for shape in sys.argv[1:] or SHAPES:
        B, T, K = map(int, shape.split(","))
        for name, shortest in [("T/4 to T", T // 4 or 1), ("all T", T)][: 2 if B > 1 else 1]:
            print("|", " | ".join([f"{B}, {T}, {K}", name, *compare(B, T, K, shortest)]), "|")


if __name__ == "__main__":
    main()
