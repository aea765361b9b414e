import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref_components import Document, InputError
from coref_components.document import merge_overlapping
from coref_components.text.tokenize import tokenize


def test_spans_are_sorted_and_counted_once():
    document = Document.from_sentences("d", [list("abc")], clusters=[[[2, 2], [0, 0], [2, 2]]])
    assert document.clusters == (((0, 0), (2, 2)),)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"sentence_starts": [1]}, "begin at 0"),
        ({"speakers": ["A"]}, "2 words but 1 speakers"),
        ({"clusters": [[]]}, "no mentions"),
        ({"mentions": [[-1, 0]]}, "outside"),
        ({"clusters": [[[True, True]]]}, "whole numbers"),
        ({"text": "a b"}, "go together"),
        ({"text": "a b", "offsets": [(2, 3), (0, 1)]}, "in order"),
        ({"genre": 3}, "must be a string"),
    ],
)
def test_validation(fields, message):
    with pytest.raises(InputError, match=f"document d: .*{message}"):
        Document(**{"id": "d", "words": ["a", "b"], "sentence_starts": [0]} | fields)


def test_an_excerpt_keeps_what_lies_inside():
    clusters = [[(0, 0), (2, 3), (4, 4)], [(1, 2)]]
    document = Document.from_sentences(
        "d", ["ab", "cd", "ef"], speakers=list("AABBCC"), clusters=clusters
    )
    assert document.excerpt(2, 5) == Document.from_sentences(
        "d", ["cd", "e"], speakers=list("BBC"), clusters=[[(0, 1), (2, 2)]]
    )


def test_clusters_that_share_a_mention_merge():
    a, b, c, d, e = ((n, n) for n in range(5))
    assert merge_overlapping([(a, b), (c, d), (e,), (b, d)]) == [(a, b, c, d), (e,)]


@given(st.text(st.characters() | st.sampled_from(" \n\r\t.'\ud800")))
def test_any_text_gives_exact_offsets(text):
    document = tokenize("d", text)
    assert tuple(text[start:end] for start, end in document.offsets) == document.words
    assert "".join(document.words) == "".join(text.split())


def test_a_blank_line_ends_a_sentence_and_a_line_break_does_not():
    sentences = tokenize("d", "Chapter 1\r\n\r\nIt was\nlate. We left").sentences
    assert sentences == [["Chapter", "1"], ["It", "was", "late", "."], ["We", "left"]]
