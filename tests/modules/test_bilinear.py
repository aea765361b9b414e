import pytest
import torch

from coref_components.modules.scorers.bilinear import BilinearScorer, TiedExperts
from coref_components.structures import Pairs

SIZE, WIDTH = 64, 32


def scorer(experts=False, **options):
    torch.manual_seed(0)
    slices = (slice(0, WIDTH), slice(WIDTH, 2 * WIDTH))
    plain = BilinearScorer(slices, hidden_size=SIZE, scaled=True, **options)
    return (TiedExperts(plain, 2) if experts else plain).eval()


def last_against_the_rest(model, vectors):
    """[scorers, K - 1]"""
    earlier = torch.arange(len(vectors) - 1)[None]
    zeros = torch.zeros_like(earlier)
    pairs = Pairs(torch.tensor([len(vectors) - 1]), earlier, zeros == 0, zeros.float(), zeros)
    z = model.endpoints(vectors)
    return torch.cat(model(z, pairs)) if isinstance(model, TiedExperts) else model(z[0], pairs)


@pytest.mark.parametrize("experts", [False, True])
def test_identity_init_prefers_the_same_span_before_any_training(experts):
    model = scorer(experts, identity_init=0.5)
    others = torch.randn(40, 2 * WIDTH)
    for twin in (0, 17, 39):
        scores = last_against_the_rest(model, torch.cat([others, others[twin, None]]))
        assert (scores.argmax(dim=1) == twin).all()


@pytest.mark.parametrize("experts", [False, True])
@pytest.mark.parametrize(("distance", "levels"), [(False, 1), (True, 9)])
def test_only_distance_tells_equal_antecedents_apart(experts, distance, levels):
    model = scorer(experts, distance=distance).double()
    scores = last_against_the_rest(model, torch.randn(1, 2 * WIDTH).double().expand(80, -1))
    assert {len(row.round(decimals=9).unique()) for row in scores} == {levels}
