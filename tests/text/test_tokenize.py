import random

import pytest
import spacy

from coref_components import InputError
from coref_components.common import limits
from coref_components.text import tokenize as module
from coref_components.text.code_names import words_as_read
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
    monkeypatch.delattr(module, "tokenizer_of")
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


@pytest.mark.parametrize("language", ["en", "es", "xx", "zh"])
def test_words_and_sentences_are_spacy_s(language):
    nlp = spacy.blank(language)
    nlp.add_pipe("sentencizer")
    parts = [*".!?,\"'():-8$。     ", "km", "US", "a", "Orla", "dont", "won't", "EE. UU.", "a.org"]
    chance = random.Random(0)
    for _ in range(300):
        text = " ".join("".join(chance.choices(parts, k=20)).split())
        document, doc = tokenize("d", text, language, whole_names=False), nlp(text)
        assert document.offsets == tuple((token.idx, token.idx + len(token)) for token in doc)
        assert document.sentence_starts == tuple(sentence.start for sentence in doc.sents)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_blank_line_ends_a_sentence(end):
    document = tokenize("d", f"Notes{end}{end}Orla{end}ran{end}{end}")
    assert document.sentences == [["Notes"], ["Orla", "ran"]]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Orla[1][12] ran.[a] She won", ["Orla|[|1|]|[|12|]|ran|.|[|a|]", "She|won"]),
        ("Orla[2, 5-7] ran", ["Orla|[|2|,|5-7|]|ran"]),
        ("Orla[^note] ran. [3] She won", ["Orla|[|^note|]|ran|.|[|3|]", "She|won"]),
        ("Orla[note 2]'s goat¹ ran 5 km².", ["Orla|[|note|2|]|'s|goat|¹|ran|5|km²|."]),
        (" [1] Orla† ran.\n\n[2] Bram", ["[|1|]|Orla|†|ran|.", "[|2|]|Bram"]),
        ("Call os.walk(), or (`git log -p`).", ["Call|os.walk()|,|or|(|`git log -p`|)|."]),
        ("`a.b`'s ``c`` ran", ["`a.b`|'s|``c``|ran"]),
        ("He said `go' and `stay'", ["He|said|`|go|'|and|`|stay|'"]),
        ("ssh-add runs. Use ssh-add or e-mail", ["ssh-add|runs|.", "Use|ssh-add|or|e|-|mail"]),
        ("well-known people ran", ["well|-|known|people|ran"]),
    ],
)
def test_footnote_marks_stand_apart_and_code_names_stay_whole(text, sentences):
    assert list(map("|".join, tokenize("d", text).sentences)) == sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Orla Finn", "Orla Finn is a baker ."],
        ["Captain Finn", "Orla M. Finn 's boat sank ."],
        ["It rained .", "Émile Roux", "Jean - Émile Roux ( 1901 ) ran"],
        ["Bora Bora is an island ."],
        ["In Bora Bora it rains ."],
        ["Ford Madox Ford wrote ."],
        ["Orla Finn met Bram Finn ."],
        ["THE CAT SAW THE CAT"],
        ["Finn - Holt Varn Roux - a firm - grew"],
    ],
    ids=" | ".join,
)
def test_a_heading_is_parted_from_a_first_sentence_that_repeats_its_name(sentences):
    document = tokenize("d", " ".join(sentences))
    assert list(map(" ".join, document.sentences)) == sentences
    assert tuple(sentence_starts(document.words)) == document.sentence_starts


def test_every_character_but_whitespace_is_in_one_word():
    parts = [*"`` \n\n.[]()-_¹†", "[1]", "[a b]", "()", "ab", "ab-cd ef", "Orla", "=" * 300]
    chance = random.Random(0)
    for _ in range(500):
        text = "".join(chance.choices(parts, k=15))
        document = tokenize("d", text)
        assert document.words == tuple(text[start:end] for start, end in document.offsets)
        assert "".join("".join(document.words).split()) == "".join(text.split())
        assert all(word == word.strip() != "" for word in document.words)


def test_a_model_reads_a_code_name_as_a_proper_name():
    text = "ssh-add calls `os.walk()`, lru_cache and `+` by e-mail. Speaker_A ran"
    assert " ".join(words_as_read(tokenize("d", text))) == (
        "SshAdd calls OsWalk , LruCache and `+` by e - mail . Speaker_A ran"
    )
