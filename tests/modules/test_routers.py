import pytest
import torch

from coref_components import Document
from coref_components.modules.antecedent_pruners.all_earlier import AllEarlier
from coref_components.modules.routers.lingmess import LingMessRouter
from coref_components.modules.routers.random import RandomRouter
from coref_components.nn.layers import bucket
from coref_components.testing.tiny import tiny_config
from tests.support import batch_of, build


@pytest.fixture(scope="module")
def route(encoder):
    predictor = build(tiny_config(encoder))

    def category(router, earlier, later):
        first, second = earlier.split(), later.split()
        spans = [(0, len(first) - 1), (len(first), len(first + second) - 1)]
        document = Document.from_sentences("d", [first, second], mentions=spans)
        mentions = predictor.model.score(batch_of(predictor, [document])).mentions
        return router.categories[router.label(mentions, AllEarlier()(mentions))[1, 0]]

    return category


@pytest.mark.parametrize(
    ("earlier", "later", "expected"),
    [
        ("She", "herself", "pron_pron_c"),
        ("it it", "its", "pron_pron_c"),
        ("this", "they", "pron_pron_nc"),
        ("theirs", "they", "ent_pron"),
        ("him", "the baker", "ent_pron"),
        ("the cook and Orla", "Orla and the cook", "match"),
        ("the", "those", "match"),
        ("This bag of flour", "the bag of flour", "contains"),
        ("these", "Orla", "contains"),
        ("Orla", "the baker", "other"),
    ],
)
def test_lingmess_rules(earlier, later, expected, route):
    assert route(LingMessRouter(), earlier, later) == expected


def test_another_language_needs_only_config(route):
    router = LingMessRouter(pronoun_groups=[["er", "Ihn"], ["sie"]], stop_words=["der", "den"])
    assert route(router, "Er", "ihn") == "pron_pron_c"
    assert route(router, "der Hund", "den Hund") == "match"
    assert route(router, "he", "him") == "other"


def test_random_router_adds_the_last_characters(route):
    assert route(RandomRouter(), "Orla", "the cook") == f"random_{(ord('a') + ord('k')) % 6}"


def test_buckets():
    values = torch.tensor([0, 1, 4, 5, 7, 8, 15, 16, 31, 32, 63, 64, 10**6])
    assert bucket(values).tolist() == [0, 1, 4, 5, 5, 6, 6, 7, 7, 8, 8, 9, 9]
