"""Time BERT-base against the transformers library, on the same weights, data and threads.

`train` times one epoch, from its first forward pass to its last optimiser step. `tag` times a Hub
classifier, and `agree` compares its tags, or a saved model's, with float32 and with its argmax.
Prints Markdown.
"""

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from operator import ne
from pathlib import Path
from typing import Any

import torch
import transformers
from reporting import print_table
from timing import median_seconds
from torch.nn.modules.module import register_module_forward_pre_hook
from torch.optim.optimizer import register_optimizer_step_post_hook

import neuraltag
from neuraltag import Sentence
from neuraltag.metrics import Scores
from neuraltag.tags import to_iob2

BATCH_SIZE = 32
PIPELINE_BATCH_SIZES = [1, 8, 32, 128] if torch.cuda.is_available() else [1, 2, 4, 8, 32]


def train_ours(name: str, sentences: list[Sentence]) -> None:
    data = {"train": sentences, "dev": sentences[:1]}
    model = {"type": "transformer", "pretrained": name}
    training = {"epochs": 1, "batch_size": BATCH_SIZE}
    neuraltag.train({"data": data, "model": model, "training": training})


def train_theirs(
    name: str, sentences: list[Sentence], attention: dict[str, Any], **settings: Any
) -> None:
    """As `run_ner.py` does it."""
    labels = sorted({tag for sentence in sentences for tag in sentence.tags})
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    rows = []
    for sentence in sentences:
        row = tokenizer(sentence.words, is_split_into_words=True)
        row["labels"] = [-100] * len(row.input_ids)
        for word, tag in enumerate(sentence.tags):
            if pieces := row.word_to_tokens(word):
                row["labels"][pieces.start] = labels.index(tag)
        rows.append(dict(row))
    with tempfile.TemporaryDirectory() as folder:
        arguments = transformers.TrainingArguments(
            folder,
            num_train_epochs=1,
            per_device_train_batch_size=BATCH_SIZE,
            use_cpu=not torch.cuda.is_available(),
            save_strategy="no",
            disable_tqdm=True,
            **settings,
        )
        model = transformers.AutoModelForTokenClassification.from_pretrained(
            name, num_labels=len(labels), **attention
        )
        collator = transformers.DataCollatorForTokenClassification(tokenizer)
        trainer = transformers.Trainer(model, arguments, collator, rows)
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()


def training_seconds(train: Callable[[], None]) -> float:
    times: list[float] = []

    def note(*_: Any) -> None:
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        times.append(time.perf_counter())
        first_forward.remove()

    first_forward = register_module_forward_pre_hook(note)
    with register_optimizer_step_post_hook(note):
        train()
    return times[-1] - times[0]


def time_training(name: str, sentences: list[Sentence]) -> dict[str, float]:
    tuned = {"bf16": True, "train_sampling_strategy": "group_by_length"}
    as_ours = {"attn_implementation": "eager", "attention_probs_dropout_prob": 0}
    theirs = partial(train_theirs, name, sentences)
    train_ours(name, sentences[:2]), train_theirs(name, sentences[:2], {})  # to warm up
    # The peers go last, and so gain from the allocator's settings as our training leaves them.
    runs = {
        "neuraltag, with a CRF": partial(train_ours, name, sentences),
        "`Trainer` with bf16 and length grouping": partial(theirs, {}, **tuned),
        "The same, with our attention settings": partial(theirs, as_ours, **tuned),
        "`Trainer` as it comes": partial(theirs, {}),
    }
    return {system: training_seconds(run) for system, run in runs.items()}


def time_tagging(name: str, sentences: list[Sentence]) -> dict[str, float]:
    """From strings to entities, on both sides."""
    texts, tagger = [" ".join(sentence.words) for sentence in sentences], neuraltag.load(name)
    pipeline = transformers.pipeline("token-classification", name, aggregation_strategy="first")
    list(tagger.pipe(texts[:40])), pipeline(texts[:40])  # to warm up
    runs = {
        "neuraltag": lambda: list(tagger.pipe(texts)),
        "neuraltag, a sentence at a time": lambda: list(map(tagger, texts)),
    }
    for size in PIPELINE_BATCH_SIZES:
        runs[f"pipeline, batch size {size}"] = partial(pipeline, texts, batch_size=size)
    narrow = transformers.pipeline(
        "token-classification", name, aggregation_strategy="first", dtype=torch.bfloat16
    )
    by_length = sorted(texts, key=lambda text: len(narrow.tokenizer.tokenize(text)))
    runs["pipeline in bf16, sorted, batch size 16"] = partial(narrow, by_length, batch_size=16)
    return dict(zip(runs, median_seconds(list(runs.values()), 0.01), strict=True))


@torch.inference_mode()
def argmax(name: str, sentences: list[Sentence]) -> Iterator[list[str]]:
    """The classifier's own tags, at each word's first piece, in float32."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForTokenClassification.from_pretrained(name)
    for start in range(0, len(sentences), 16):
        words = [sentence.words for sentence in sentences[start : start + 16]]
        batch = tokenizer(words, is_split_into_words=True, padding=True, return_tensors="pt")
        for row, best in enumerate(model(**batch).logits.argmax(2).tolist()):
            pieces = [batch.word_to_tokens(row, word) for word in range(len(words[row]))]
            yield to_iob2([model.config.id2label[best[p.start]] if p else "O" for p in pieces])


def agreement(name: str, sentences: list[Sentence], with_argmax: bool) -> list[str]:
    """The scores of the argmax, of float32 and of the default, and how far the last two differ."""
    sentences = sorted(sentences, key=lambda sentence: len(sentence.words))
    tagger = neuraltag.load(name, precision="float32")
    exact, default = tagger.tag(sentences), neuraltag.load(name).tag(sentences)

    def score(found: Iterable[list[str]]) -> str:
        scores = Scores.over(tagger.tagset)
        for sentence, tags in zip(sentences, found, strict=True):
            scores.add(sentence.tags, tags)
        return f"{100 * scores.headline[1]:.2f}"

    changed = statistics.mean(map(ne, chain(*exact), chain(*default)))
    own = score(argmax(name, sentences)) if with_argmax else ""
    return [own, score(exact), score(default), f"{changed:.3%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["train", "tag", "agree"])
    parser.add_argument("model", help="a Hub id or a folder")
    parser.add_argument(
        "data", nargs="+", type=Path, help="an annotated file; for `agree`, several"
    )
    parser.add_argument("--sentences", type=int, help="use a seeded sample of this size")
    parser.add_argument("--argmax", action="store_true", help="for `agree`, with a Hub classifier")
    options = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()

    def read(path: Path) -> list[Sentence]:
        sentences = neuraltag.read(path)
        return random.Random(0).sample(sentences, options.sentences or len(sentences))

    if options.job == "agree":
        rows = ([p.name, *agreement(options.model, read(p), options.argmax)] for p in options.data)
        print_table(["Data", "Its argmax", "Ours in float32", "By default", "Tags changed"], rows)
        return
    sentences = read(*options.data)
    seconds = (time_training if options.job == "train" else time_tagging)(options.model, sentences)
    words, ours = sum(len(sentence.words) for sentence in sentences), next(iter(seconds.values()))
    rows = ([name, f"{words / s:,.0f}", f"{s / ours:.2f}x"] for name, s in seconds.items())
    print_table(["System", "Words/s", "neuraltag is quicker by"], rows)


if __name__ == "__main__":
    main()
