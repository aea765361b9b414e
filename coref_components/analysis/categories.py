"""LingMess's pairwise scores by category."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from coref_components.analysis.findings import Findings
from coref_components.document import Document, Span
from coref_components.metrics.counts import named_ratios, ratios
from coref_components.modules.antecedent_pruners.all_earlier import AllEarlier
from coref_components.modules.gold import gold_pairs
from coref_components.modules.routers import ExpertRouter
from coref_components.structures import Mentions, Ranking

_OUTCOMES = ("true_positives", "false_positives", "false_negatives")


def count_pairs(
    document: Document,
    spans: Sequence[Span],
    cluster: Tensor,
    mentions: Mentions,
    ranking: Ranking,
    router: ExpertRouter,
    findings: Findings,
) -> None:
    """Counts all pairs of one document's kept `spans`, whose gold `cluster` [K] is -1 for none.

    A pair that the antecedent pruner dropped is predicted negative.
    """
    if len(mentions) < 2:
        return
    pairs = AllEarlier()(mentions)  # slot j holds mention j
    category = router.label(mentions, pairs)
    gold = gold_pairs(cluster, pairs)
    predicted = torch.zeros_like(gold)
    row, slot = (ranking.scores > 0).nonzero().unbind(1)
    predicted[row, ranking.pairs.antecedents[row, slot]] = True

    for index in category[gold & predicted].tolist():
        findings.counts[f"{router.categories[index]} true_positives"] += 1
    for outcome, wrong in zip(_OUTCOMES[1:], (predicted & ~gold, gold & ~predicted), strict=True):
        for (x, y), index in zip(wrong.nonzero().tolist(), category[wrong].tolist(), strict=True):
            roles = [("mention", spans[x]), ("antecedent", spans[y])]
            findings.add(f"{router.categories[index]} {outcome}", document, roles)


def category_scores(categories: Sequence[str], findings: Findings) -> dict[str, dict[str, Any]]:
    """Each category's precision, recall and F1, with the counts from `count_pairs`."""
    scores = {}
    for name in categories:
        counts = {outcome: findings.counts[f"{name} {outcome}"] for outcome in _OUTCOMES}
        found, false, missed = counts.values()
        fractions = torch.tensor([found, found + missed, found, found + false], dtype=torch.float64)
        scores[name] = named_ratios(ratios(fractions)) | counts
    return scores
