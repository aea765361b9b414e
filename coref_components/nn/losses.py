"""The marginal log-likelihood of the gold antecedents, and binary cross-entropy."""

import torch
from torch import Tensor

from coref_components.nn.reductions import group_logsumexp


def marginal_loss(scores: Tensor, gold: Tensor) -> Tensor:
    """[K] from `scores` [K, c], -inf where masked. A row with no `gold` slot has the target ε."""
    with_epsilon = torch.nn.functional.pad(scores, (1, 0))
    targets = torch.cat([~gold.any(dim=1, keepdim=True), gold], dim=1)
    return with_epsilon.logsumexp(1) - with_epsilon.masked_fill(~targets, -torch.inf).logsumexp(1)


def category_losses(scores: Tensor, gold: Tensor, category: Tensor, count: int) -> Tensor:
    """[K, count], the marginal loss over ε and the candidates of each category alone."""
    everything = group_logsumexp(scores, category, count)
    correct = group_logsumexp(scores.masked_fill(~gold, -torch.inf), category, count)
    with_epsilon = torch.logaddexp(everything, torch.zeros_like(everything))
    return with_epsilon - correct.masked_fill(correct.isneginf(), 0)


def binary_losses(logits: Tensor, is_true: Tensor) -> Tensor:
    """[n], the binary cross-entropy of each of `logits` [n] against `is_true` [n]."""
    return torch.nn.functional.binary_cross_entropy_with_logits(
        logits, is_true.to(logits.dtype), reduction="none"
    )
