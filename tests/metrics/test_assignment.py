import tracemalloc

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from coref_components import InputError
from coref_components.metrics import assignment
from coref_components.metrics.corpus_scores import count_clusters


@pytest.mark.parametrize("density", [0.05, 0.1, 0.2, 0.6])
@pytest.mark.parametrize("levels", [2, 1000])
def test_the_way_for_large_components_finds_the_best_total(density, levels, monkeypatch):
    monkeypatch.setattr(assignment, "_DENSE_CELLS", 0)
    rng = np.random.default_rng(0)
    for _ in range(25):
        matrix = rng.integers(1, levels + 1, (18, 15)) / levels * (rng.random((18, 15)) < density)
        rows, columns = matrix.nonzero()
        chosen = assignment.best_cells(rows, columns, matrix[rows, columns])
        assert len(set(rows[chosen])) == len(set(columns[chosen])) == chosen.sum()
        best = matrix[linear_sum_assignment(matrix, maximize=True)].sum()
        assert matrix[rows, columns][chosen].sum() == pytest.approx(best)


def pairs(count, first, words):
    """`count` clusters of two neighbouring words, in a text whose end joins its start."""
    starts = range(first, first + 2 * count, 2)
    return [((start, start), ((start + 1) % words,) * 2) for start in starts]


def test_a_chain_of_overlaps_needs_no_matrix():
    size = assignment.MAX_ENTANGLED + 1
    key, response = pairs(size, 0, 3 * size), pairs(size, 1, 3 * size)
    tracemalloc.start()
    counts = count_clusters([key], [response], metrics=["ceaf_e"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert counts.tolist() == [[[size / 2, size, size / 2, size]]]  # each pair shares one of two
    assert peak < 3000 * size


def test_a_ring_of_overlaps_is_scored_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(assignment, "MAX_ENTANGLED", 2000)

    def ring(size):
        return count_clusters(
            [pairs(size, 0, 2 * size)], [pairs(size, 1, 2 * size)], False, ["ceaf_m"]
        )

    assert ring(2000).tolist() == [[[2000, 4000, 2000, 4000]]]
    with pytest.raises(InputError, match="2,001 clusters .* the limit is 2,000"):
        ring(2001)
