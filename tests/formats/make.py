"""Write a tiny model of each kind in the present format: `python -m tests.formats.make`.

Run it once for each new format version. The folders of earlier versions are never made again.
"""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import torch
import transformers
from tokenizers.pre_tokenizers import ByteLevel

import neuraltag
from neuraltag.manifest import FORMAT_VERSION, MANIFEST
from tests.examples import SENTENCES, config_for

TEXT = (
    "Bob Lee left Rome. And then we met Eva in New York! Zo\u00eb Quill lives in Bergen. "
    f"Dr. Ann cannot-il (alla e-mail) \u5317\u4eac\u5e02 {'and we and they ' * 8}came to Oslo"
)
WORDS = sorted({word for sentence in SENTENCES for word in sentence.words})
PLAIN = [replace(s, tags=[tag[-3:] for tag in s.tags]) for s in SENTENCES]
SIZES = {"hidden_size": 16, "intermediate_size": 16, "max_position_embeddings": 34}
SIZES |= {"num_hidden_layers": 1, "num_attention_heads": 2}

# Each differs from its default, and shows in TEXT.
SPLITTER = {
    "joins": ["a'a"],
    "clitics": ["-il"],
    "exceptions": ["can not", "e-mail"],
    "dotted": False,
    "stops": False,
    "lower_case": True,
    "spellings": {"(": "."},
    "contractions": {"alla": "to"},
    "hidden": "!",
    "lexicon": {"\u5317\u4eac": 5, "\u5e02": 5},
}
COLUMNS = {"tag_column": "xpos", "word_column": 1, "tag_names": ["O", "PER"], "unknown_tag": "_"}


def numbered(pieces):
    return {piece: number for number, piece in enumerate(dict.fromkeys(pieces))}


def tiny_bert(folder, kind=transformers.BertModel, **settings):
    letters = sorted(set("".join(WORDS)))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, *letters]
    vocabulary = numbered([*pieces, *(f"##{letter}" for letter in letters)])
    transformers.BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(folder)
    config = transformers.BertConfig(vocab_size=len(vocabulary), **SIZES, **settings)
    kind(config).save_pretrained(folder)
    return str(folder)


def tiny_roberta(folder):
    """Its pieces are bytes, but for a space and the capital after it."""
    merges = [("\u0120", letter) for letter in "ABELNORY"]
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
    vocabulary = numbered([*pieces, *map("".join, merges)])
    transformers.RobertaTokenizer(vocabulary, merges).save_pretrained(folder)
    config = transformers.RobertaConfig(vocab_size=len(vocabulary), **SIZES)
    transformers.RobertaModel(config).save_pretrained(folder)
    return str(folder)


def configs(scratch):
    (towns := scratch / "towns.txt").write_text("Oslo\nNew York\nBergen\n")
    (vectors := scratch / "vectors.txt").write_text("oslo 9 0\nrome 9 0\nbergen 9 0\nann 0 9\n")
    pairs = {"templates": ["lower", "towns", "shape tag@-1"], "word_lists": {"towns": towns}}
    bilstm = {"word_size": 4, "character_filters": 4, "hidden_size": 8, "vectors": vectors}
    bert = {"type": "transformer", "pretrained": tiny_bert(scratch / "tiny-bert")}
    roberta = {"type": "transformer", "pretrained": tiny_roberta(scratch / "tiny-roberta")}
    steps = {"epochs": 10, "learning_rate": 0.02, "head_learning_rate": 0.03, "batch_size": 8}
    tables = {
        "start": {"A": 0.6, "B": 0.4},
        "transitions": {"A": {"A": 0.3, "B": 0.7}, "B": {"A": 0.8, "B": 0.2}},
        "emissions": {"A": {"and": 0.5}, "B": {"we": 0.3, "they": 0.3}},
    }
    return {
        "hmm": config_for({"type": "hmm"}),
        "hmm-order-2": config_for({"type": "hmm", "order": 2}),
        "hmm-tables": {"model": {"type": "hmm", "tables": tables}},
        "features": config_for({"type": "features"}),
        "features-pairs": config_for({"type": "features", "head": "memm", **pairs}),
        "features-plain": config_for({"type": "features", "head": "memm"}, PLAIN),
        "bilstm": config_for({"type": "bilstm", "dropout": 0, **bilstm}, **steps),
        "bert": config_for(bert, **steps),
        "bert-lstm": config_for(bert | {"pooling": "mean", "lstm_size": 4, "context": 2}, **steps),
        "roberta": config_for(roberta | {"head": "softmax", "window": 16}, **steps),
    }


def write_models(root, scratch):
    for name, config in configs(scratch).items():
        neuraltag.train(config | {"output": root / name})
    manifest = json.loads((path := root / "features-pairs" / MANIFEST).read_bytes())
    manifest["splitter"] |= SPLITTER
    path.write_text(json.dumps(manifest | {"columns": COLUMNS}, indent=2))

    labels = dict(enumerate(["O", "B-PER", "I-PER", "E-PER", "S-PER"]))
    kind = transformers.BertForTokenClassification
    classifier = tiny_bert(scratch / "classifier", kind, id2label=labels, initializer_range=1.0)
    neuraltag.export(classifier, root / "classifier-exported")
    neuraltag.export(root / "features", root / "features-exported")
    neuraltag.export(root / "bilstm", root / "bilstm-exported")
    neuraltag.export(root / "bert", root / "bert-int8", int8=True, data=SENTENCES)


def describe(folder, text):
    """What must not change."""
    tagger = neuraltag.load(folder, precision="float32")
    facts = {key: getattr(tagger.columns, key) for key in COLUMNS}
    facts["temperature"] = tagger.manifest.temperature
    return facts | tagger(text, probabilities=True).to_dict()


if __name__ == "__main__":
    torch.manual_seed(0)
    (root := Path(__file__).with_name(str(FORMAT_VERSION))).mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        write_models(root, Path(scratch))
    texts = dict.fromkeys(sorted(root.iterdir()), TEXT)
    texts[root / "bert-int8"] = "Bob Lee left Rome."  # on another CPU, a near tie may turn
    lines = [f'"{each.name}": {json.dumps(describe(each, text))}' for each, text in texts.items()]
    (root / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
