"""What the server takes and gives, as its OpenAPI description shows it."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from neuraltag.tagged import Entity

MAX_BYTES = 4 * 2**20
MAX_TEXTS = 100_000
UPLOAD_SECONDS = 30

REFUSALS = {
    408: f"The body took over {UPLOAD_SECONDS} seconds to arrive.",
    413: f"A request may have {MAX_BYTES // 2**20} MiB and {MAX_TEXTS:,} texts. Split it up.",
    422: "The body is malformed, or the model cannot tag one of its texts.",
    500: "Tagging failed. The server's log has the cause.",
    503: "Too much is waiting to be tagged. Try again shortly.",
}


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class Question(Message):
    texts: Annotated[list[str], Field(max_length=MAX_TEXTS, fail_fast=True)]
    probabilities: bool = False
    """Add the probability of each word's tag."""


class Result(Message):
    text: str
    words: list[str]
    tags: list[str]
    """One for each word. Span tags are IOB2."""
    entities: list[Entity]
    """Their `start` and `end` count Unicode code points."""
    probabilities: list[float] = Field(default_factory=list)
    """Of each word's tag. Left out unless they were asked for."""


class Answer(Message):
    results: list[Result]
    """One for each text, in order."""


class Health(Message):
    status: Literal["ok"]
    model: str
    """The model's type."""
    has_spans: bool
    """Whether it finds entities, or gives each word a plain label."""
    labels: list[str]
    waiting: int
    """Requests that were accepted and have no answer yet."""


class Problem(Message):
    detail: str
