"""A model folder's README.md, which the Hugging Face Hub shows as its card."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from neuraltag.manifest import HUB_ID, Manifest, is_hub_id, public_name


def write_card(manifest: Manifest, folder: Path, needs_function: bool = False) -> None:
    environment = Environment(
        loader=PackageLoader("neuraltag", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"code": _code, "cell": _cell, "public": public_name}
    title, training = manifest.model.title, manifest.training
    card = environment.get_template("card.md.jinja").render(
        front_matter=yaml.safe_dump(_metadata(manifest, title), sort_keys=False),
        title=title,
        model=manifest.model,
        needs_function=needs_function,
        tagset=manifest.tagset(),
        data=training.get("data", {}),
        scores=training.get("scores", {}),
        settings=_facts({"type": manifest.model.type} | manifest.model.model_dump() | training),
        export=None if manifest.export is None else _facts(manifest.export),
    )
    (folder / "README.md").write_text(card, encoding="utf-8")


def _metadata(manifest: Manifest, title: str) -> dict[str, Any]:
    metadata: dict[str, Any] = {
        "library_name": "neuraltag",
        "pipeline_tag": "token-classification",
        "tags": ["neuraltag", "sequence-tagging", manifest.model.type],
    }
    if is_hub_id(pretrained := getattr(manifest.model, "pretrained", "")):
        metadata["base_model"] = pretrained
    scores = manifest.training.get("scores", {})
    if scores and manifest.export is None:  # an exported model's own scores may differ
        data = manifest.training.get("data", {})
        results = [_result(split, data.get(split, {}), own) for split, own in scores.items()]
        metadata["model-index"] = [{"name": title, "results": results}]
    return metadata


def _result(split: str, data: Mapping[str, Any], scores: Mapping[str, Any]) -> dict[str, Any]:
    name = public_name(data.get("source") or "unknown")
    identifier = name if HUB_ID.fullmatch(name) else "custom"  # the Hub refuses other spellings
    metrics = [key for key in ("f1", "precision", "recall", "accuracy") if key in scores]
    return {
        "task": {"type": "token-classification"},
        "dataset": {"name": name, "type": identifier, "split": split},
        "metrics": [{"type": key, "value": round(float(scores[key]), 4)} for key in metrics],
    }


def _facts(values: Mapping[str, Any]) -> dict[str, str]:
    """The entries that are single values, as text for a table."""
    return {
        name: f"{value:.4g}" if isinstance(value, float) else public_name(str(value))
        for name, value in values.items()
        if isinstance(value, str | int | float | Path)
    }


def _code(text: str) -> str:
    """A code span, in which Markdown finds no link, tag, emoji or formula."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", shown)), default=0))
    return f"{fence} {shown} {fence}" if "`" in shown else f"`{shown}`"


def _cell(text: str) -> str:
    return _code(text).replace("|", r"\|")
