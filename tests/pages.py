"""The README and the docs: their code blocks, the commands in those, their links and anchors."""

import functools
import re
import shlex
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
NEW_ENCODER = ROOT / "docs" / "new-encoder.md"  # whose examples change the package itself


class Example(NamedTuple):
    place: str
    text: str


@functools.cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def blocks(language, pages):
    return [
        Example(f"{page.name}:{token.map[0] + 1}", token.content)
        for page in pages
        for token in tokens(page)
        if token.type == "fence" and token.info == language
    ]


def commands(pages):
    """Each `neuraltag ...` of the sh blocks, also behind a pipe or a launcher, as its arguments."""
    for place, text in blocks("sh", pages):
        for line in text.replace("\\\n", " ").splitlines():
            lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
            lexer.whitespace_split = True
            words = ["&&", *lexer]
            for n, word in enumerate(words):
                if Path(word).name == "neuraltag" and words[n - 1] in ("&&", "|", "-m"):
                    arguments = takewhile(lambda word: word.strip("&|<>;"), words[n + 1 :])
                    yield Example(place, shlex.join(arguments))


def links(page):
    inside = (child for token in tokens(page) for child in token.children or [])
    return [target for token in inside if (target := token.attrGet("href") or token.attrGet("src"))]


def anchors(page):
    """As GitHub makes them of the headings."""
    found = tokens(page)
    headings = (found[n + 1].content for n, t in enumerate(found) if t.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
