import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref_components import Document
from coref_components.text.detokenize import with_text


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
