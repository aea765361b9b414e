"""Span clustering (SC)."""

import torch
from torch import Tensor

from coref_components.modules.refiners.base import HOIRefiner
from coref_components.nn.layers import at_least_float32, linear
from coref_components.nn.reductions import group_softmax
from coref_components.structures import Mentions, Ranking


@HOIRefiner.register("span_clustering")
class SpanClustering(HOIRefiner):
    """Attention over the mention's decoded cluster. Registered as `span_clustering`."""

    def __init__(self, input_dim: int, *, rounds: int = 1) -> None:
        super().__init__(input_dim, rounds=rounds)
        self.attention = linear(input_dim, 1)

    def summarize(self, mentions: Mentions, ranking: Ranking) -> Tensor:
        """[K, D], the same vector for all mentions of a cluster."""
        roots = ranking.roots()
        logits = at_least_float32(self.attention(mentions.vectors)).squeeze(1)
        weighted = group_softmax(logits, roots)[:, None] * mentions.vectors
        return torch.zeros_like(weighted).index_add(0, roots, weighted).index_select(0, roots)
