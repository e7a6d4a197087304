"""Time each feature through each interface, on one sentence, on a corpus, and on ten times that.

Each cell is a process of its own, with its peak memory. The command line is timed as a whole
process. Python and HTTP are timed after one call on another sentence. Prints Markdown.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

from reporting import print_table

COMMAND = [sys.executable, "-m", "neuraltag"]
TEXTS_IN_A_REQUEST = 1000
SIZES = [Path("one"), Path("corpus"), Path("ten")]  # each is a folder of inputs
WARM = Path("warm")  # for the first call
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MODELS = {
    "HMM": "{type: hmm}",
    "feature CRF": "{type: features}",
    "BiLSTM, one epoch": "{type: bilstm}\ntraining: {epochs: 1}",
    "MiniLM, one epoch": f"{{type: transformer, pretrained: {MINILM}}}\ntraining: {{epochs: 1}}",
}

# A command's arguments, and the same in Python. {0} is the folder that has the input of a size.
COMMANDS = {
    "`init`": ("init {0}/data.conll", None),
    "`check`": ("check {0}/data.conll", "nt.check('{0}/data.conll')"),
    "`convert`": (
        "convert {0}/data.conll {0}/out.jsonl --overwrite",
        "nt.write(nt.read('{0}/data.conll'), '{0}/out.jsonl', overwrite=True)",
    ),
    **{
        f"`train`, {name}": (
            f"train {{0}}/{n}.yaml --overwrite",
            f"nt.train('{{0}}/{n}.yaml', overwrite=True)",
        )
        for n, name in enumerate(MODELS)
    },
    "`evaluate`, feature CRF": (
        "evaluate corpus/runs/1 {0}/data.conll",
        "nt.load('corpus/runs/1').evaluate(nt.read('{0}/data.conll'))",
    ),
}

Cell = Callable[[Path], str]


def describe(process: subprocess.Popen, seconds: Callable[[], float]) -> str:
    """Wait for the process, and give the time and its peak memory."""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{process.args} failed")
    taken = seconds()
    time_text = f"{taken:,.1f} s" if taken >= 0.5 else f"{float(f'{1000 * taken:.2g}'):g} ms"
    return f"{time_text}, {round(usage.ru_maxrss / 1024, -1):,.0f} MB"


def command_line(arguments: str) -> Cell:
    def cell(size: Path) -> str:
        start, quiet = time.perf_counter(), subprocess.DEVNULL
        command = COMMAND + arguments.format(size).split()
        process = subprocess.Popen(command, stdout=quiet, stderr=quiet)
        return describe(process, lambda: time.perf_counter() - start)

    return cell


def python(call: str, setup: str = "") -> Cell:
    def cell(size: Path) -> str:
        lines = ["import neuraltag as nt, time", setup, call.format(WARM)]
        lines += ["start = time.perf_counter()", call.format(size)]
        lines += ["print(time.perf_counter() - start)"]
        command = [sys.executable, "-c", "\n".join(lines)]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        return describe(process, lambda: float(process.stdout.read()))

    return cell


def http(model: Path) -> Cell:
    def send(connection: HTTPConnection, size: Path) -> float:
        texts, start = (size / "texts.txt").read_text().splitlines(), time.perf_counter()
        for first in range(0, len(texts), TEXTS_IN_A_REQUEST):
            body = json.dumps({"texts": texts[first : first + TEXTS_IN_A_REQUEST]})
            connection.request("POST", "/tag", body.encode())
            assert connection.getresponse().read().startswith(b'{"results"')
        return time.perf_counter() - start

    def cell(size: Path) -> str:
        command = [*COMMAND, "serve", model, "--port", "0"]
        server = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        try:
            line = next(line for line in server.stderr if line.startswith("Serving on"))
            connection = HTTPConnection("127.0.0.1", int(line.rpartition(":")[2]))
            _, seconds = send(connection, WARM), send(connection, size)
        finally:
            server.terminate()
        return describe(server, lambda: seconds)

    return cell


def tagging(models: list[str], home: Path) -> Iterator[tuple[str, str, Cell]]:
    for number, given in enumerate(models):
        name, _, folder = given.rpartition("=")
        (model := Path(f"model{number}")).symlink_to(home / folder)
        call = "all(tagger.pipe(open('{0}/texts.txt').read().splitlines()))"
        yield name or folder, "Python", python(call, setup=f"tagger = nt.load('{model}')")
        yield "", "Command line", command_line(f"tag {model} {{0}}/texts.txt")
        yield "", "HTTP", http(model)


def commands() -> Iterator[tuple[str, str, Cell]]:
    for name, (arguments, call) in COMMANDS.items():
        yield name, "Command line", command_line(arguments)
        if call:
            yield "", "Python", python(call)


def write_inputs(data: Path) -> list[int]:
    """Gives the words of each size."""
    import neuraltag

    sentences = [neuraltag.Sentence(s.words, s.tags) for s in neuraltag.read(data)]
    marked = sorted((s for s in sentences if len(set(s.tags)) > 1), key=lambda s: len(s.words))
    warm, usual = marked[len(marked) // 2 :][:2]
    inputs = dict(zip(SIZES, [[usual], sentences, sentences * 10], strict=True))
    for size, own in (inputs | {WARM: [warm]}).items():
        size.mkdir()
        neuraltag.write(own, size / "data.conll")
        (size / "texts.txt").write_text("".join(" ".join(s.words) + "\n" for s in own))
        for number, model in enumerate(MODELS.values()):
            (size / f"{number}.yaml").write_text(f"data: {{train: data.conll}}\nmodel: {model}\n")
    return [sum(len(s.words) for s in own) for own in inputs.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="an annotated file")
    parser.add_argument("models", nargs="*", help="[NAME=]FOLDER to tag with; none: other commands")
    options, home = parser.parse_args(), Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        with ProcessPoolExecutor(1) as apart:  # our memory would count in each child's peak
            words = [
                f"{n:,} words" for n in apart.submit(write_inputs, home / options.data).result()
            ]
        cells = tagging(options.models, home) if options.models else commands()
        rows = ([name, interface, *map(cell, SIZES)] for name, interface, cell in cells)
        print_table(["Model" if options.models else "Job", "Through", *words], rows)


if __name__ == "__main__":
    main()
