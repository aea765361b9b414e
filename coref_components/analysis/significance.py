"""Is one system's CoNLL F1 above another's? Documents are the unit."""

import math
import statistics
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from coref_components.metrics.counts import CONLL_METRICS, conll_f1

DRAWS = 10_000
_CELLS_PER_BLOCK = 2**22


def mean_and_deviation(values: Sequence[float]) -> dict[str, Any]:
    """The sample deviation is None for a single run."""
    deviation = statistics.stdev(values) if len(values) > 1 else None
    return {"mean": statistics.fmean(values), "deviation": deviation, "runs": list(values)}


def compare_counts(a: Tensor, b: Tensor, draws: int = DRAWS, seed: int = 0) -> dict[str, Any]:
    """A minus B in mean CoNLL F1, from counts [runs, documents, metrics, 4] of each.

    The 95% interval is a percentile bootstrap over documents and runs. The p-value is from the
    paired permutation test, which swaps each document's counts with probability 1/2.
    """
    a, b = a[:, :, : len(CONLL_METRICS)], b[:, :, : len(CONLL_METRICS)]
    documents = a.shape[1]
    observed = (conll_f1(a.sum(dim=1)).mean() - conll_f1(b.sum(dim=1)).mean()).item()
    # Swapping needs pairs of runs. Repeating both lists to one length keeps their means.
    length = math.lcm(len(a), len(b))
    paired_a, paired_b = (side.repeat(length // len(side), 1, 1, 1) for side in (a, b))

    rng = np.random.default_rng(seed)
    as_extreme, resampled = 0, []
    block = max(1, _CELLS_PER_BLOCK // max(documents, 12 * length))
    for size in np.diff([*range(0, draws, block), draws]).tolist():
        swapped = torch.from_numpy(rng.integers(2, size=(size, documents))).double()
        moved = _weighted(swapped, paired_b - paired_a)
        difference = conll_f1(paired_a.sum(dim=1) + moved) - conll_f1(paired_b.sum(dim=1) - moved)
        as_extreme += int((difference.mean(dim=1).abs() >= abs(observed) - 1e-12).sum())

        weights = _resample(rng, size, documents)
        means = [
            (conll_f1(_weighted(weights, side)) * _resample(rng, size, len(side))).mean(dim=1)
            for side in (a, b)
        ]
        resampled.append(means[0] - means[1])
    return {
        "difference": observed,
        "interval": np.quantile(torch.cat(resampled).numpy(), [0.025, 0.975]).tolist(),
        "p_value": (1 + as_extreme) / (1 + draws),
        "documents": documents,
        "draws": draws,
    }


def _weighted(weights: Tensor, counts: Tensor) -> Tensor:
    """[draws, runs, metrics, 4], from `weights` [draws, documents]."""
    return torch.einsum("wd,rdmc->wrmc", weights, counts)


def _resample(rng: np.random.Generator, draws: int, items: int) -> Tensor:
    """[draws, items], how often each item is drawn with replacement."""
    return torch.from_numpy(rng.multinomial(items, np.full(items, 1 / items), draws)).double()
