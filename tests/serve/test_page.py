import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import neuraltag
from neuraltag import Sentence
from neuraltag.serve import schema
from tests.examples import config_for

MARKUP = "<img src=x onerror=alert(1)>"
OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def browser(request):
    if not (path := shutil.which("chromium")):
        stop = pytest.fail if request.config.getoption("--require-corpora") else pytest.skip
        stop("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def tag(browser, serve):
    """Types a text into the page of a tagger's server, and gives the page."""
    page, requests, errors = browser.new_page(), [], []
    page.set_default_timeout(120_000)
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda line: "Content Security" in line.text and errors.append(line.text))

    def tag(tagger, text):
        page.goto(str(serve(tagger).base_url))
        page.get_by_label("Text").fill(text)
        page.get_by_role("button").click()
        return page

    yield tag
    assert not errors
    assert all(url.startswith(page.url) for url in requests)
    page.close()


def shown_text(page):
    page.eval_on_selector_all("#tagged small", "notes => notes.forEach(note => note.remove())")
    return page.locator("#tagged").text_content()


def test_entities_are_marked_in_the_right_places_and_text_stays_text(tag, tagger):
    text = f"😀👩‍👩‍👧  we met Bob Lee in New York\n{MARKUP} &amp; Ann left Oslo ."
    page, entities = tag(tagger, text), tagger(text).entities
    assert "New York" in [entity.text for entity in entities]
    expect(page.locator("#tagged bdi")).to_have_text([entity.text for entity in entities])
    notes = [f"{entity.label} {entity.probability:.2f}" for entity in entities]
    expect(page.locator("#tagged small")).to_have_text(notes)
    assert not page.locator("img").count()
    assert shown_text(page) == text


def test_plain_labels_are_shown_for_every_word_and_stay_text(tag):
    sentences = [Sentence(["😀", "dogs", "run"], ["O", MARKUP, "VERB"])] * 9
    tagger = neuraltag.train(config_for({"type": "hmm"}, sentences))
    page = tag(tagger, "😀 dogs  run")
    expect(page.locator("#tagged b")).to_have_text(["O", MARKUP, "VERB"])
    probability = tagger("😀 dogs run", probabilities=True).probabilities[-1]
    expect(page.locator("#tagged small").last).to_have_text(f"VERB {probability:.2f}")
    assert not page.locator("img").count()
    assert shown_text(page) == "😀 dogs  run"


def test_a_refusal_is_shown(tag, tagger, monkeypatch):
    monkeypatch.setattr(schema, "MAX_BYTES", 10)
    expect(tag(tagger, "Ann left Oslo.").get_by_role("status")).to_have_text(schema.REFUSALS[413])
