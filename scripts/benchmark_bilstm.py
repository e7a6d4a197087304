"""Time the BiLSTM-CRF against Flair and spaCy's `ner` on the CPU, in words a second.

All train on batches of 32 sentences of similar length; the peers, being slow, on an even sample of
those batches. All tag the same sentences, from words to tags. Start-up and evaluation are not
counted. spaCy needs span tags. OMP_NUM_THREADS sets the threads for all. Prints Markdown.
"""

import argparse
import json
import random
import subprocess
import sys
import time
from functools import partial
from itertools import chain, cycle, islice
from pathlib import Path

import corpora
from bilstm_peers import Job, Words, words_a_second
from reporting import print_table
from torch.optim.optimizer import register_optimizer_step_post_hook

import neuraltag
from neuraltag import Sentence, Tagger
from neuraltag.encoders.bilstm import CHARACTER_SIZE, BiLSTM
from neuraltag.features.batching import batch_by_size
from neuraltag.sentence import MAX_WORDS

SAMPLED_BATCHES = 24
SHORT = ["Ann", "left", "Oslo", "for", "New", "York", "."]


def train(sentences: list[Sentence]) -> tuple[Tagger, float]:
    """The tagger after two epochs, and the rate from the second's first step to its last."""
    times: list[float] = []
    config = {
        "data": {"train": sentences, "dev": sentences[:100]},
        "model": {"type": "bilstm"},
        "training": {"epochs": 2, "device": "cpu"},
    }
    with register_optimizer_step_post_hook(lambda *_: times.append(time.perf_counter())):
        tagger = neuraltag.train(config)
    second = times[len(times) // 2 :]
    words_in_a_step = sum(len(sentence.words) for sentence in sentences) / len(second)
    return tagger, words_in_a_step * (len(second) - 1) / (second[-1] - second[0])


def make_job(tagger: Tagger, sentences: list[Sentence], test: Words) -> Job:
    groups = batch_by_size([len(s.words) for s in sentences], BiLSTM.recipe.batch_size)
    stride = max(len(groups) // SAMPLED_BATCHES, 1)
    sample = groups[stride // 2 :: stride]
    random.Random(0).shuffle(sample)
    return tagger.manifest.model.model_dump() | {
        "character_size": CHARACTER_SIZE,
        "words": tagger.featurizer.words,
        "characters": tagger.featurizer.characters,
        "tags": tagger.tagset.tags,
        "batches": [[(sentences[n].words, sentences[n].tags) for n in group] for group in sample],
        "test": sorted(test, key=len),  # which spares spaCy some padding
        "short": SHORT,
    }


def ask(peer: str, python: str, job: Job) -> dict[str, float]:
    command = [python, Path(__file__).with_name("bilstm_peers.py")]
    text = json.dumps(job | {"peer": peer})
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{peer} failed under {python}:\n{done.stderr}")
    return json.loads(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help=corpora.HELP)
    parser.add_argument("--flair", metavar="PYTHON", help="an interpreter that has Flair")
    options = parser.parse_args()
    files = corpora.files(options.corpus)
    sentences = neuraltag.read(files["train"])
    test = [sentence.words for sentence in neuraltag.read(files["test"])]

    tagger, training = train(sentences)
    tagger.tag([SHORT])
    start = time.perf_counter()
    tagger.tag(test)  # oneDNN compiles a kernel for each new shape of batch
    first_pass = sum(map(len, test)) / (time.perf_counter() - start)
    long = list(islice(cycle(chain.from_iterable(test)), MAX_WORDS))
    ours = {"training": training} | {
        name: words_a_second(words, partial(tagger.tag, words))
        for name, words in {"tagging": test, "short": [SHORT], "long": [long]}.items()
    }

    long_seconds, job = MAX_WORDS / ours.pop("long"), make_job(tagger, sentences, test)
    rows = [["neuraltag", *(f"{rate:,.0f}" for rate in ours.values())]]
    pythons = {"Flair": options.flair, "spaCy": tagger.tagset.has_spans and sys.executable}
    for peer, python in pythons.items():
        if python:
            rates = ask(peer, python, job)
            rows.append([peer, *(f"{rates[n]:,.0f} ({ours[n] / rates[n]:.1f}x)" for n in ours)])
    print_table(["System", "Training", "Tagging", f"One sentence of {len(SHORT)} words"], rows)
    print(f"Our first pass tags {first_pass:,.0f} words a second.")
    print(f"A sentence of {MAX_WORDS:,} words takes {long_seconds:.1f} seconds.")


if __name__ == "__main__":
    main()
