import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref_components import Document, InputError, find_replacements, resolve_text
from coref_components.text.detokenize import with_text
from coref_components.text.grammar import her_is_possessive
from tests.support import DATA, cases, marked, needs_shared


@pytest.mark.parametrize("case", cases("resolve"))
def test_shared_cases(case):
    assert resolve_text(case["text"], case["clusters"]) == case["resolved"]


@pytest.mark.parametrize(
    ("text", "resolved"),
    [
        ("[Bram]1 called. [He]1's late.", "Bram called. Bram is late."),
        ("[Bram]1 called. [He's]1 just been there.", "Bram called. Bram has just been there."),
        ("[Bram]1 called. [He]1’s finished.", "Bram called. Bram’s finished."),
        ("[Bram]1 said [he]1'd go.", "Bram said Bram would go."),
        ("[Bram]1 said [he]1'd gone.", "Bram said Bram had gone."),
        ("[The goats]1 ran. [They]1're free.", "The goats ran. The goats are free."),
        ("[The firm]1 said [they]1've paid.", "The firm said the firm has paid."),
        ("[Orla and Bram]1 say [they]1'll pay.", "Orla and Bram say Orla and Bram will pay."),
        ("[The children]1 lost [their]1 kite.", "The children lost the children's kite."),
        ("[James]1 lost [his]1 kite.", "James lost James's kite."),
        ("[Orla]1 said it was [hers]1.", "Orla said it was Orla's."),
        ("[Orla]1 came. I gave [her]1 flowers.", "Orla came. I gave Orla flowers."),
        ("[Orla]1 came. I gave [her]1 dog a bone.", "Orla came. I gave Orla's dog a bone."),
        ("[Orla]1 fed [[her]1 dog]2. [It]2 ate.", "Orla fed Orla's dog. Orla's dog ate."),
        ("[[His]1 dog]2 bit [a man]1. [It]2 ran.", "A man's dog bit a man. A man's dog ran."),
        ("[[His]1 dog]2 bit [a man]1, so [it]2 ran.", "A man's dog bit a man, so a man's dog ran."),
        ("[A man who lost [his]1 hat]1 wept.", "A man who lost his hat wept."),
        ("[Orla, a baker,]1 said [she]1 won.", "Orla, a baker, said Orla won."),
        ("[Goats]1 climb, so we pen [them]1.", "Goats climb, so we pen goats."),
        ("[Lisbon]1 is hot, yet I love [it]1.", "Lisbon is hot, yet I love Lisbon."),
        ("[eBay]1 grew. [It]1 hired.", "eBay grew. eBay hired."),
        ("We [sailed]1, and [it]1 was fun.", "We sailed, and it was fun."),
        ("[The old\nferry]1 sank. We miss [it]1.", "The old\nferry sank. We miss the old ferry."),
        ('I saw [a goat]1. Bram said, "[It]1 bit."', 'I saw a goat. Bram said, "A goat bit."'),
        ("[The help desk]1, or [IT]1, rang.", "The help desk, or IT, rang."),
    ],
)
def test_the_result_is_grammatical(text, resolved):
    assert resolve_text(*marked(text)) == resolved


def test_noun_phrases_are_replaced_on_request_and_verbs_never():
    text = "[Orla]1 [waved]2. [The baker's]1 [greeting]2 pleased [the baker]1."
    found = resolve_text(*marked(text), pronouns_only=False)
    assert found == "Orla waved. Orla's greeting pleased Orla."


def test_tags_overrule_the_guess():
    text, clusters = marked("[Orla]1 ducked. I saw [her]1 duck.")
    assert resolve_text(text, clusters).endswith("Orla's duck.")
    assert resolve_text(text, clusters, tags={text.index("her"): "PRP"}).endswith("Orla duck.")


@pytest.mark.parametrize("span", [(3, 3), (-1, 2), (0, 99), (0.5, 2), (1,)])
def test_a_bad_span_is_named(span):
    with pytest.raises(InputError, match="span"):
        resolve_text("Orla left.", [[span]])


@given(st.data())
def test_replacements_are_ordered_and_account_for_the_whole_change(data):
    words = st.sampled_from(["he", "Her", "it", "'s", "’", "Orla", "the", ".", " ", "\n", "é", "("])
    text = " ".join(data.draw(st.lists(words, min_size=1, max_size=14)))
    places = st.integers(0, len(text))
    spans = st.tuples(places, places).map(sorted).filter(lambda span: span[0] < span[1])
    pronouns = [(i, i + 2) for i in range(len(text)) if text[i : i + 2] in ("he", "it")]
    spans |= st.sampled_from(pronouns or [(0, 1)])
    clusters = data.draw(st.lists(st.lists(spans, max_size=4), max_size=4))
    only = data.draw(st.booleans())
    rebuilt, end = text, len(text)
    for change in reversed(find_replacements(text, clusters, pronouns_only=only)):
        assert change.end <= end and text[change.start : change.end] == change.old
        rebuilt, end = rebuilt[: change.start] + change.new + rebuilt[change.end :], change.start
    assert rebuilt == resolve_text(text, clusters, pronouns_only=only)


def her_accuracy(splits):
    right = []
    for path in (path for split in splits for path in (DATA / "ontogum" / split).glob("*.conllu")):
        rows = [line.split("\t") for line in path.read_text().splitlines()]
        rows = [row for row in rows if row[0].isdecimal()]
        if any(row[1].lower() == "her" for row in rows):
            starts = [index for index, row in enumerate(rows) if row[0] == "1"]
            document = with_text(Document("d", [row[1] for row in rows], starts))
            right += [
                her_is_possessive(document.text, *span) == (row[4] == "PRP$")
                for row, span in zip(rows, document.offsets, strict=True)
                if row[1].lower() == "her"
            ]
    return sum(right), len(right)


@needs_shared
def test_her_is_told_apart_in_ontogum():
    right, total = her_accuracy(["train", "dev"])
    assert total > 300 and right / total >= 0.95


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("Orla 's goat did n't bite , ( luckily ) .", "Orla's goat didn't bite, (luckily)."),
        ('She said , " go " .', 'She said, "go".'),
        ("“ It ’s $ 5 ! ”", "“It’s $5!”"),
    ],
)
def test_words_become_ordinary_text(words, text):
    assert with_text(Document.from_sentences("d", [words.split()])).text == text


@given(st.lists(st.lists(st.text(max_size=3) | st.sampled_from(["``", "''", '"', "n't", "..."]))))
def test_any_words_get_exact_offsets(sentences):
    document = with_text(Document.from_sentences("d", sentences))
    assert tuple(document.text[a:b] for a, b in document.offsets) == document.words
