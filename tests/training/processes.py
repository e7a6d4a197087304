"""Real processes that run the command line, and meet with a fault at an exact moment."""

import itertools
import multiprocessing
import os
import pkgutil
import resource
import signal
import socket
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pytest
import torch
import yaml

import neuraltag
from neuraltag import cli
from neuraltag.data.conll import format_sentence
from neuraltag.training import checkpoint
from tests.examples import SENTENCES

SMALL = {"type": "bilstm", "hidden_size": 16, "character_filters": 16}
STEP = "neuraltag.training.module:TaggingModule._backward"
SCORE = "neuraltag.training.module:TaggingModule._score"
LOSS = "neuraltag.model:Model.loss"
TIMEOUT = 300

# Each process is forked from one that has paid for the imports.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload([__name__, "neuraltag.training.loop", "torch._dynamo"])


class Ending(NamedTuple):
    status: int
    output: str


def write_config(folder, model=SMALL, data=(), **training):
    """Its output is `model`, beside it."""
    folder.mkdir(exist_ok=True)
    splits = dict.fromkeys(["train", "dev", "test"], SENTENCES) | dict(data)
    for name, sentences in splits.items():
        (folder / f"{name}.conll").write_text("".join(map(format_sentence, sentences)))
    files = {name: f"{name}.conll" for name in splits}
    config = {"data": files, "model": model, "training": training, "output": "model"}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return folder / "config.yaml"


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def at(target, call, effect):
    """A fault: that call of a function (None for all) goes to `effect(function, *arguments)`."""
    return partial(_intercept, target, call, effect)


def _intercept(target, call, effect, setattr=setattr):
    owner, _, name = target.rpartition(".")
    function, calls = getattr(pkgutil.resolve_name(owner), name), itertools.count(1)

    def intercepted(*arguments, **options):
        replacement = partial(effect, function) if call in (next(calls), None) else function
        return replacement(*arguments, **options)

    setattr(pkgutil.resolve_name(owner), name, intercepted)


def send(number):
    return partial(_send, number)


def _send(number, function, *arguments, **options):
    os.kill(os.getpid(), number)
    return function(*arguments, **options)


def die_writing(function, state, file):
    function(state, file)
    file.truncate(file.tell() // 2)
    os.kill(os.getpid(), signal.SIGKILL)


def give_nan(function, *arguments):
    return function(*arguments) * torch.nan


def give_nan_gradient(function, *arguments):
    loss = function(*arguments)
    return loss + (0 * loss).sqrt()


def save_at_every_step():
    checkpoint.SHORTEST_GAP, checkpoint.LONGEST_GAP, checkpoint.COST = 0, 0, torch.inf


def fill_the_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))


def record_gradients(folder):
    """Adam hides a gradient's scale, so equal weights would prove too little."""
    return at(STEP, None, partial(_record_gradient, folder))


def _record_gradient(folder, function, module, batches):
    loss = function(module, batches)
    gradient = [p.grad.to_dense().flatten() for p in module.model.parameters() if p.requires_grad]
    folder.mkdir(exist_ok=True)
    torch.save(torch.cat(gradient), folder / f"{module.epoch}-{module.position.steps}")
    return loss


def gradients_in(folder):
    return torch.stack([torch.load(path) for path in sorted(folder.iterdir())])


def train_here(config, *faults, **options):
    """In the test's own process."""
    with pytest.MonkeyPatch.context() as patch:
        for fault in faults:
            fault(patch.setattr)
        return neuraltag.train(config, **options)


def train(config, *arguments, faults=()):
    [ending] = _run([([config, *arguments], faults, {})])
    return ending


def train_on_nodes(configs, *arguments, faults=((), ())):
    """A process for each config, in the environment that torchrun gives the only one of a node."""
    listener = socket.create_server(("127.0.0.1", 0))
    host, port = listener.getsockname()
    store = torch.distributed.TCPStore(
        host, port, is_master=True, wait_for_workers=False, master_listen_fd=listener.detach()
    )
    shared = {"TORCHELASTIC_RUN_ID": "test", "TORCHELASTIC_USE_AGENT_STORE": True}
    shared |= {"MASTER_ADDR": host, "MASTER_PORT": store.port, "GLOO_SOCKET_IFNAME": "lo"}
    shared |= {"WORLD_SIZE": len(configs), "LOCAL_WORLD_SIZE": 1, "LOCAL_RANK": 0}
    return _run(
        ([config, *arguments], faults[rank], shared | {"RANK": rank, "GROUP_RANK": rank})
        for rank, config in enumerate(configs)
    )


def _run(jobs):
    with tempfile.TemporaryDirectory() as folder:
        processes = {}
        for number, job in enumerate(jobs):
            log = Path(folder, str(number))
            processes[log] = FORKS.Process(target=_main, args=(*job, log, torch.get_num_threads()))
            processes[log].start()
        try:
            for process in processes.values():
                process.join(TIMEOUT)
                assert process.exitcode is not None, "it hangs"
        finally:
            for process in processes.values():
                process.kill()
        return [Ending(process.exitcode, log.read_text()) for log, process in processes.items()]


def _main(arguments, faults, environment, log, threads):
    with log.open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    os.environ.update({name: str(value) for name, value in environment.items()})
    torch.set_num_threads(1 if environment else threads)
    for fault in faults:
        fault()
    sys.argv = ["neuraltag", "train", *map(str, arguments)]
    cli.main()
