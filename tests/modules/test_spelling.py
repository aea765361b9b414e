import math
from collections import Counter

import torch

from coref_components import Document, PairFeature
from coref_components.modules.pair_features.spelling import LIKENESSES, Spelling
from coref_components.structures import Pairs
from coref_components.testing import check_component
from coref_components.testing.tiny import tiny_config
from tests.support import batch_of, build

# Each phrase, and the words of it that count.
PHRASES = {
    "bilen": "bilen",
    "en bil": "en bil",
    "den gamle lastebilen": "gamle lastebilen",
    "Der Kapitän der EU": "Kapitän EU",
    "el presidente de la república vecina": "presidente",
    "al Presidente": "Presidente",
    "los 12": "12",
    "il": "il",
}


def plain_cosine(first, second):
    a, b = (
        Counter(f" {w} "[i : i + 3] for w in PHRASES[own].lower().split() for i in range(len(w)))
        for own in (first, second)
    )
    return sum(a[key] * b[key] for key in a) / math.hypot(*a.values()) / math.hypot(*b.values())


def test_it_is_the_cosine_of_the_telling_words_letter_triples(encoder):
    document = Document.from_sentences("d", [phrase.split() for phrase in PHRASES])
    spans = [(start, stop - 1) for start, stop in document.sentence_bounds]
    predictor = build(tiny_config(encoder))
    given = Document("d", document.words, document.sentence_starts, mentions=spans)
    mentions = predictor.model.find(batch_of(predictor, [given])).mentions
    vectors = Spelling().prepare(mentions)
    expected = torch.tensor([[plain_cosine(a, b) for b in PHRASES] for a in PHRASES])
    assert (vectors @ vectors.T - expected).abs().max() < 0.2  # triples may share a slot

    rows, mask = torch.arange(len(spans)), torch.ones(len(spans), 1, dtype=torch.bool)
    antecedents = torch.tensor([0, 0, 0, 0, 0, 4, 0, 0])[:, None]
    buckets = Spelling()(vectors, Pairs(rows, antecedents, mask, mask.float()))[:, 0].tolist()
    assert buckets[5] == len(LIKENESSES) > buckets[2] > buckets[3] == 0


def test_it_keeps_the_contract():
    check_component(PairFeature, "spelling")
