"""Train each example config on each corpus, and print the test scores as Markdown.

A finished run is kept, so this can be stopped and run again. All of it takes about an hour on two
cores.
"""

import argparse
from pathlib import Path

import corpora
from reporting import print_table

import neuraltag

CONFIGS = Path(__file__).parents[1] / "configs"
MULTILINGUAL = "model.pretrained=sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ROBERTA = "model.pretrained=FacebookAI/roberta-base"

COLUMNS = {
    "EWT UPOS": ["data.corpus=ud-english-ewt"],
    "CoNLL-2000": [],  # which has no open licence, and so no name
    "NCBI-disease": ["data.corpus=ncbi-disease"],
    "WNUT-17": ["data.corpus=wnut17"],
    "Czech XPOS": ["data.corpus=ud-czech-cltt", "data.tag_column=xpos"],
    "Chinese NER": ["data.corpus=uner-chinese-gsdsimp"],
}
EVERYWHERE: dict[str, list[str]] = {column: [] for column in COLUMNS}

# A row's config, and its further overrides in each column that it fills.
ROWS = {
    "HMM": ("hmm", EVERYWHERE),
    "Feature CRF": ("features-crf", EVERYWHERE),
    "BiLSTM-CRF": ("bilstm-crf", EVERYWHERE),
    "MiniLM-CRF": (
        "minilm-crf",
        {"NCBI-disease": [], "Czech XPOS": [MULTILINGUAL], "Chinese NER": [MULTILINGUAL]},
    ),
    "BERT-base-CRF": ("bert-crf", {"NCBI-disease": []}),
    "RoBERTa-base-CRF": (
        "bert-crf",
        {"EWT UPOS": [ROBERTA, "training.epochs=1"], "WNUT-17": [ROBERTA]},
    ),
}


def score(row: str, column: str, runs: Path) -> str:
    config, columns = ROWS[row]
    if column not in columns or not COLUMNS[column]:
        return ""
    overrides = [*COLUMNS[column], *columns[column], f"output={runs / row / column}"]
    tagger = neuraltag.train(CONFIGS / f"{config}.yaml", overrides, resume=True)
    scores = tagger.manifest.training["scores"]["test"]
    return f"{100 * scores.get('f1', scores['accuracy']):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conll2000", metavar="FOLDER", help="with train.txt and test.txt")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=[*ROWS])
    parser.add_argument("--columns", nargs="+", choices=COLUMNS, default=[*COLUMNS])
    parser.add_argument("--runs", type=Path, default=Path("runs/accuracy"))
    options = parser.parse_args()
    if options.conll2000:
        files = corpora.files(options.conll2000)
        COLUMNS["CoNLL-2000"] = ["data.corpus=", *(f"data.{s}={f}" for s, f in files.items())]
    rows = ([row, *(score(row, c, options.runs) for c in options.columns)] for row in options.rows)
    print_table(["Model", *options.columns], rows)


if __name__ == "__main__":
    main()
