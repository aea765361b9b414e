"""Reductions over groups and over bags of rows."""

import torch
from torch import Tensor


def group_softmax(logits: Tensor, groups: Tensor) -> Tensor:
    """[n], a softmax within each group. Group numbers are below n."""
    top = torch.zeros_like(logits).scatter_reduce(
        0, groups, logits.detach(), "amax", include_self=False
    )
    weights = (logits - top[groups]).exp()
    return weights / torch.zeros_like(weights).index_add(0, groups, weights)[groups]


def group_logsumexp(scores: Tensor, groups: Tensor, count: int) -> Tensor:
    """[K, count], the logsumexp of each row's `scores` [K, c] by group; -inf for an empty one."""
    empty = scores.new_full((len(scores), count), -torch.inf)
    top = empty.scatter_reduce(1, groups, scores.detach(), "amax")
    present = top > -torch.inf
    top = top.masked_fill(~present, 0)
    sums = torch.zeros_like(empty).scatter_add(1, groups, (scores - top.gather(1, groups)).exp())
    return torch.where(present, sums.masked_fill(~present, 1).log() + top, empty)


def weighted_rows(table: Tensor, indices: Tensor, weights: Tensor) -> Tensor:
    """[n, D], the sums of `weights` [n, m] times `table[indices]`, with no [n, m, D] tensor."""
    if indices.shape[1] * 4 > len(table):  # dense enough for a matrix product to win
        dense = weights.new_zeros(len(indices), len(table)).scatter_add(1, indices, weights)
        return (dense.to(table.dtype) @ table).to(table.dtype)
    return torch.nn.functional.embedding_bag(
        indices, table, mode="sum", per_sample_weights=weights.to(table.dtype)
    )
