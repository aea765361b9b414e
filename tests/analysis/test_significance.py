import random
from itertools import product

import pytest
import torch

from coref_components.analysis.significance import compare_counts
from coref_components.metrics.corpus_scores import count_clusters
from coref_components.metrics.counts import CONLL_METRICS, conll_f1


def system(seed, documents, error_rate=0.3):
    """Counts [1, documents, 3, 4] of a system that puts some mentions in a random cluster."""
    rng = random.Random(seed)
    key = [[(index, index) for index in range(first, 12, 3)] for first in range(3)]
    responses = []
    for _ in range(documents):
        clusters = [[] for _ in range(4)]
        for index in range(12):
            clusters[rng.randrange(4) if rng.random() < error_rate else index % 3].append(
                (index, index)
            )
        responses.append(clusters)
    return count_clusters([key] * documents, responses, metrics=CONLL_METRICS)[None]


@pytest.mark.parametrize("seed", range(3))
def test_p_value_equals_exact_enumeration(seed):
    a, b = system(seed, 8)[0], system(seed + 10, 8, 0.4)[0]

    def difference(swaps):
        swapped = torch.tensor(swaps)[:, None, None]
        return abs(
            conll_f1(torch.where(swapped, b, a).sum(0))
            - conll_f1(torch.where(swapped, a, b).sum(0))
        )

    differences = [difference(swaps) for swaps in product([False, True], repeat=8)]
    exact = sum(bool(value >= differences[0] - 1e-12) for value in differences) / 256
    assert compare_counts(a[None], b[None], 40_000)["p_value"] == pytest.approx(exact, abs=0.01)


def test_false_positives_and_coverage_when_the_systems_are_equal():
    a, b = (system(seed, 400 * 20).view(400, 1, 20, 3, 4) for seed in (0, 1))
    results = [compare_counts(a[trial], b[trial], 199, seed=trial) for trial in range(400)]
    assert 0.025 < sum(result["p_value"] <= 0.05 for result in results) / 400 < 0.08
    assert (
        0.88 < sum(low <= 0 <= high for low, high in (r["interval"] for r in results)) / 400 < 0.98
    )


def test_identical_and_clearly_different_systems():
    good, poor = system(0, 30, 0.05), system(1, 30, 0.7)
    same = compare_counts(good, good)
    assert (same["difference"], same["p_value"], same["interval"]) == (0, 1, [0, 0])
    result = compare_counts(good, poor)
    assert result["p_value"] == 1 / 10_001
    assert 0 < result["interval"][0] < result["difference"] < result["interval"][1]


def test_unequal_numbers_of_runs_and_the_seed():
    a, b = (torch.cat([system(seed, 10) for seed in seeds]) for seeds in (range(3), range(3, 5)))
    result = compare_counts(a, b, 500)
    assert result["difference"] == pytest.approx(
        float(conll_f1(a.sum(1)).mean() - conll_f1(b.sum(1)).mean())
    )
    assert result == compare_counts(a, b, 500) != compare_counts(a, b, 500, seed=1)
