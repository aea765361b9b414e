import pytest

from coref_components import InputError
from coref_components.common import limits
from coref_components.text import tokenize as module
from coref_components.text.tokenize import sentence_starts, tokenize


@pytest.mark.parametrize(
    ("run", "words"),
    [
        ("=" * 100_000, ["=" * 100_000]),
        ("Stop" + "!" * 100_000, ["Stop", "!" * 100_000]),
        ('{"a":1}' * 20_000, ["{", '"', "a", '"', ":", "1", "}"] * 20_000),
        (f"(https://example.org/{'a' * 300})", ["(", f"https://example.org/{'a' * 300}", ")"]),
    ],
    ids=["rule", "marks", "json", "address"],
)
def test_a_long_run_with_no_space_is_split_by_a_simple_rule(run, words):
    assert list(tokenize("d", f"See {run} now").words) == ["See", *words, "now"]


def test_text_over_the_word_limit_is_refused_before_it_is_tokenized(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_WORDS", 3)
    assert len(tokenize("d", "Orla ran far").words) == 3
    with pytest.raises(InputError, match="more than 3 words"):
        tokenize("d", "Orla ran far.")
    monkeypatch.delattr(module, "_pipeline")
    with pytest.raises(InputError, match="document d: it has more than 3 words"):
        tokenize("d", "Orla ran very far")


@pytest.mark.parametrize("language", ["english", "", "zz_ZZ", "../en", "lex_attrs"])
def test_an_unknown_language_is_named(language):
    with pytest.raises(InputError, match="spaCy has no language .*such as 'en'"):
        tokenize("d", "Orla ran.", language)


def test_words_get_the_same_sentences_as_their_text():
    document = tokenize("d", 'She said, "Go!" He went... far. Did he?! Yes')
    assert tuple(sentence_starts(document.words)) == document.sentence_starts
    assert len(document.sentence_starts) == 4
