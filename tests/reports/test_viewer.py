import shutil
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref_components.reports import viewer
from coref_components.text.tokenize import tokenize

TEXT = "Orla fed her goat <b>&amp;</b>.\r\n\r\nIt bit her. </script><img src=x> Bram ran."
DOCUMENT = tokenize("<i>", TEXT)


def span(part, nth=0):
    start = [i for i in range(len(TEXT)) if TEXT.startswith(part, i)][nth]
    return start, start + len(part)


def predicted(*clusters):
    starts, ends = ([offset[side] for offset in DOCUMENT.offsets] for side in (0, 1))
    words = [[(starts.index(a), ends.index(b)) for a, b in cluster] for cluster in clusters]
    return replace(DOCUMENT, clusters=words)


ORLA, GOAT = [span("Orla"), span("her"), span("her", 1)], [span("her goat"), span("It")]


@pytest.fixture(scope="module")
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    api = pytest.importorskip("playwright.sync_api")
    if chromium is None:
        pytest.skip("needs Chromium")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(offline=True)
        browser.close()


def show(page, html, tmp_path):
    (tmp_path / "page.html").write_text(html, encoding="utf-8")
    page.goto((tmp_path / "page.html").as_uri())


def test_text_stays_text_and_mentions_light_up(page, tmp_path):
    show(page, viewer.page([viewer.view(predicted(ORLA, GOAT))], DOCUMENT.id), tmp_path)
    assert page.text_content(".text") == TEXT and page.title() == "<i>"
    assert page.locator("img, .text b").count() == 0
    assert page.locator(".mention .mention").all_text_contents() == ["her"]
    assert page.locator("nav .name").all_text_contents() == ["Orla", "Orla's goat"]

    lit = page.locator(".mention.lit")
    page.hover(".mention .mention")
    assert lit.all_text_contents() == ["Orla", "her", "her"]
    page.mouse.move(0, 0)
    assert lit.count() == 0
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    assert lit.all_text_contents() == ["her goat", "It"]
    page.hover("nav button")
    assert lit.count() == 3


def test_gold_stands_beside_the_prediction(page, tmp_path):
    document = predicted([span("It"), span("her", 1), span("her goat")], [*ORLA[:2], span("Bram")])
    gold = [ORLA, GOAT, [span("fed"), span("ran")]]
    show(page, viewer.page([viewer.view(document, gold)], "d"), tmp_path)
    for side in (".gold", ".predicted"):
        assert "".join(page.locator(side).all_text_contents()) == TEXT
    found = {k: page.locator(f".mention.{k}").all_text_contents() for k in ("missed", "spurious")}
    assert found == {"missed": ["fed", "ran"], "spurious": ["Bram"]}
    assert page.locator(".predicted .other").all_text_contents() == ["her"]
    assert page.locator(".sample").all_text_contents()[2] == "1 in another entity"


def test_thousands_of_entities_keep_their_names_and_counts():
    size = 3000
    document = tokenize("d", " ".join(f"Orla{n} left." for n in range(size)))
    document = replace(document, clusters=[[(3 * n, 3 * n)] for n in range(size)])
    gold = [[document.char_span(own[0])] for own in document.clusters[: size // 2]]
    entities = viewer.view(document, gold).entities
    assert [entity.name for entity in entities] == [f"Orla{n}" for n in range(size)]
    assert [entity.counts for entity in entities] == [[1, 1]] * 1500 + [[0, 1]] * 1500


class Covered(HTMLParser):
    """The entities over each character."""

    def __init__(self):
        super().__init__()
        self.open, self.characters = [], []

    def handle_starttag(self, tag, attributes):
        self.open.append(int(dict(attributes)["data-entity"]))

    def handle_endtag(self, tag):
        self.open.pop()

    def handle_data(self, data):
        self.characters += [(character, sorted(self.open)) for character in data]


WORD = st.integers(0, len(DOCUMENT.words) - 1)


@given(st.lists(st.lists(st.tuples(WORD, WORD).map(sorted), min_size=1, max_size=3), max_size=4))
def test_nested_and_crossing_mentions_cover_exactly_their_text(clusters):
    document = replace(DOCUMENT, clusters=clusters)
    marks = [(n, *document.char_span(s)) for n, own in enumerate(document.clusters, 1) for s in own]
    parser = Covered()
    parser.feed(viewer.view(document).rows[0][0])
    parser.close()
    assert not parser.open and parser.characters == [
        (character, [n for n, start, end in marks if start <= place < end])
        for place, character in enumerate(TEXT)
    ]
