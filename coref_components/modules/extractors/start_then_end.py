"""The mention scorer of Maverick."""

from dataclasses import replace
from typing import Optional

import torch
from torch import Tensor, nn

from coref_components.common.options import positive
from coref_components.data.corpora import MENTIONS
from coref_components.modules.extractors.base import SpanExtractor
from coref_components.modules.extractors.endpoints import EndpointExtractor
from coref_components.modules.forward_pass import Scores
from coref_components.nn.layers import (
    BUCKETS,
    FeedForward,
    Projection,
    at_least_float32,
    bucket,
    embedding,
)
from coref_components.nn.losses import binary_losses
from coref_components.structures import Tokens


@SpanExtractor.register("start_then_end")
class StartThenEndExtractor(EndpointExtractor):
    """[start; end]. One MLP finds starts, and another their ends. Registered as `start_then_end`.

    A span has its end's score if its start scores above 0, and otherwise its start's. So it is
    above 0 only if both are. The extractor brings its own losses, `start` and `end`.

    For small corpora, the end's MLP also reads the `product` of the two projected vectors, and an
    embedding of the span's width, of `feature_size`. `score_bias` is where both scores start.
    """

    def __init__(
        self,
        input_dim: int,
        *,
        hidden_size: int = 1024,
        product: bool = False,
        feature_size: Optional[int] = None,
        score_bias: float = 0.0,
        dropout: float = 0.3,
    ) -> None:
        super().__init__(input_dim)
        positive(hidden_size=hidden_size, feature_size=feature_size)
        self._product = product
        self.start_score = FeedForward(input_dim, hidden_size, dropout)
        self.start = Projection(input_dim, hidden_size, dropout)
        self.end = Projection(input_dim, hidden_size, dropout)
        self.width = embedding(BUCKETS, feature_size, std=1) if feature_size else None
        size = (3 if product else 2) * hidden_size + (feature_size or 0)
        self.end_score = FeedForward(size, hidden_size, dropout)
        for scorer in (self.start_score, self.end_score):
            nn.init.constant_(scorer.output.bias, score_bias)

    def forward(self, tokens: Tokens, spans: Tensor) -> tuple[Tensor, Tensor]:
        """Vectors [S, D] and scores [S]."""
        starts, start_of = spans[:, 0].unique(return_inverse=True)
        as_start = self._start_scores(tokens.vectors.index_select(0, starts))[start_of]
        scores = torch.where(as_start > 0, self._end_scores(tokens, spans), as_start)
        return self.embed(tokens, spans), scores

    def score_band(self, tokens: Tokens) -> Tensor:
        """[N, W]. Ends are scored only for the starts that were found."""
        as_start = self._start_scores(tokens.vectors)[:, None]  # [N, 1]
        found = as_start > 0
        ends = super().score_band(replace(tokens, valid=tokens.valid & found))
        return torch.where(found, ends, as_start)

    def own_losses(self, scores: Scores) -> dict[str, Tensor]:
        """Mean binary cross-entropies: of all legal starts, and of the gold starts' legal ends."""
        tokens, gold = scores.tokens, scores.gold
        legal = tokens.valid & gold.teaches(MENTIONS)[tokens.document, None]  # [N, W]
        is_start = legal.new_zeros(len(legal)).index_fill(0, gold.anchors[:, 0], True)  # [N]
        can_start = legal.any(dim=1)
        starts, widths = (legal & is_start[:, None]).nonzero().unbind(1)
        spans = torch.stack([starts, starts + widths], dim=1)
        by_start = binary_losses(self._start_scores(tokens.vectors[can_start]), is_start[can_start])
        by_end = binary_losses(self._end_scores(tokens, spans), gold.clusters(spans) >= 0)
        return {
            "start": scores.mean(by_start, tokens.document[can_start]),
            "end": scores.mean(by_end, tokens.document[starts]),
        }

    def _start_scores(self, pieces: Tensor) -> Tensor:
        return at_least_float32(self.start_score(pieces))

    def _end_scores(self, tokens: Tokens, spans: Tensor) -> Tensor:
        start = _project(self.start, tokens, spans[:, 0])  # [S, H]
        end = _project(self.end, tokens, spans[:, 1])
        inputs = [start, end]
        if self._product:
            inputs.append(start * end)
        if self.width is not None:
            inputs.append(self.width(bucket(spans[:, 1] - spans[:, 0])))
        return at_least_float32(self.end_score(torch.cat(inputs, dim=1)))


def _project(projection: Projection, tokens: Tokens, pieces: Tensor) -> Tensor:
    """[S, H] for `pieces` [S]. Many spans share a piece, which is projected only once."""
    distinct, place = pieces.unique(return_inverse=True)
    return projection(tokens.vectors.index_select(0, distinct)).index_select(0, place)
