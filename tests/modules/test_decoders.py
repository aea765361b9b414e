from dataclasses import replace
from itertools import combinations

import pytest
import torch

from coref_components import Decoder, Document, Ranking
from coref_components.modules.antecedent_pruners.all_earlier import AllEarlier
from coref_components.structures import follow_links
from coref_components.testing.tiny import tiny_config
from coref_components.text.mention_forms import is_owner
from tests.support import batch_of, build, random_document


@pytest.mark.parametrize(
    ("phrase", "owns"),
    [
        ("[his] plodding mule", True),
        ("[Orla 's] goat", True),
        ("[the old man] 's hat", True),
        ("the Constitution of [the United States]", True),
        ("a friend of [hers]", True),
        ("the man who lost [his] hat", False),
        ("a woman who is proud of [herself]", False),
        ("[Orla] 's", False),
        ("[Orla] , the vet", False),
        ("all of [them]", False),
        ("the city of [Oslo]", False),
    ],
)
def test_what_counts_as_an_owner(phrase, owns):
    words = phrase.split()
    first, last = (next(i for i, word in enumerate(words) if mark in word) for mark in "[]")
    assert is_owner([word.strip("[]") for word in words], first, last) == owns


def mentions_of(encoder, document):
    predictor = build(tiny_config(encoder))
    return predictor.model.score(batch_of(predictor, [document])).mentions


def decode(name, mentions, scores):
    pairs = AllEarlier()(mentions)
    return Decoder.by_name(name)()(mentions, Ranking.masked(pairs, scores[:, :-1]))


def test_the_thing_owned_takes_its_next_best_link(encoder):
    words = ["a", "mule", "met", "Ben", "and", "his", "mule", "he", "said"]
    document = Document.from_sentences("d", [words], mentions=[(0, 1), (3, 3), (5, 5), (5, 6)])
    scores = torch.full((4, 4), -1.0)
    scores[2, 1], scores[3, 1], scores[3, 2], scores[3, 0] = 1, 5, 4, 2
    mentions = mentions_of(encoder, document)
    assert decode("greedy", mentions, scores).tolist() == [0, 1, 1, 1]
    assert decode("constrained", mentions, scores).tolist() == [0, 1, 1, 0]


def test_two_speakers_i_stay_apart(encoder):
    words, spans = [["I", "left"], ["you", "saw", "me"]], [(0, 0), (2, 2), (4, 4)]
    document = Document.from_sentences("d", words, mentions=spans, speakers=list("AABBB"))
    scores = torch.ones(3, 3).tril(-1) * torch.tensor([1, 2, 0])
    assert decode("constrained", mentions_of(encoder, document), scores).tolist() == [0, 0, 2]
    alone = mentions_of(encoder, replace(document, speakers=None))
    assert decode("constrained", alone, scores).tolist() == [0, 0, 1]


@pytest.mark.parametrize("seed", range(8))
def test_no_chain_of_links_joins_an_owner_and_all_else_is_greedy(encoder, seed):
    document = random_document(seed, 60)
    spans = [(start, start + width) for start in range(57) for width in (0, 2)]
    mentions = mentions_of(encoder, replace(document, mentions=spans))
    scores = torch.randn(len(spans), len(spans), generator=torch.manual_seed(seed)) - 1
    links = decode("constrained", mentions, scores)
    roots = follow_links(links).tolist()
    ownerships = [
        (x, y)
        for pair in combinations(range(len(spans)), 2)
        for x, y in (pair, pair[::-1])
        if spans[y][0] <= spans[x][0] <= spans[x][1] <= spans[y][1]
        and is_owner(mentions.words[y], spans[x][0] - spans[y][0], spans[x][1] - spans[y][0])
    ]
    assert ownerships and all(roots[x] != roots[y] for x, y in ownerships)

    unnested = mentions_of(encoder, replace(document, mentions=spans[::2], speakers=None))
    scores = scores[: len(unnested), : len(unnested)]
    assert torch.equal(decode("constrained", unnested, scores), decode("greedy", unnested, scores))
