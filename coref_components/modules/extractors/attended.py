"""The span vectors of coarse-to-fine."""

from typing import Optional

import torch
from torch import Tensor, nn

from coref_components.modules.extractors.base import SpanExtractor, band_of_products
from coref_components.nn.layers import (
    FeedForward,
    Projection,
    at_least_float32,
    embedding,
    linear,
)
from coref_components.nn.reductions import weighted_rows
from coref_components.structures import Tokens

_STARTS_PER_BLOCK = {"cpu": 256}


@SpanExtractor.register("attended")
class AttendedExtractor(SpanExtractor):
    """[start; end; width; attended head], scored by an FFNN. Registered as `attended`.

    The defaults are the paper's. For small corpora, `endpoint_size` adds a bilinear start-end term
    to the score, `output_size` projects the vector, and `score_bias` is where scores start.
    """

    def __init__(
        self,
        input_dim: int,
        max_span_width: int,
        *,
        hidden_size: int = 3000,
        depth: int = 1,
        feature_size: int = 20,
        width_prior: bool = True,
        endpoint_size: Optional[int] = None,
        output_size: Optional[int] = None,
        score_bias: float = 0.0,
        dropout: float = 0.3,
    ) -> None:
        super().__init__()
        self._blocks = [input_dim, input_dim, feature_size, input_dim]
        self._output_size = output_size
        size = sum(self._blocks)
        self.attention = linear(input_dim, 1)
        self.width = embedding(max_span_width, feature_size)
        self.dropout = nn.Dropout(dropout)
        self.mention = FeedForward(size, hidden_size, dropout, depth)
        nn.init.constant_(self.mention.output.bias, score_bias)
        self.width_prior = (
            nn.Sequential(
                embedding(max_span_width, feature_size),
                FeedForward(feature_size, hidden_size, dropout, depth),
            )
            if width_prior
            else None
        )
        self.endpoints = linear(input_dim, 2 * endpoint_size) if endpoint_size else None
        self.projection = Projection(size, output_size, dropout) if output_size else nn.Identity()

    def get_output_dim(self) -> int:
        """`output_size`, or the size of the four blocks."""
        return self._output_size or sum(self._blocks)

    def get_endpoint_slices(self) -> tuple[slice, slice]:
        """The first two blocks, unless a projection has mixed them."""
        if self._output_size:
            return super().get_endpoint_slices()
        size = self._blocks[0]
        return slice(0, size), slice(size, 2 * size)

    def forward(self, tokens: Tokens, spans: Tensor) -> tuple[Tensor, Tensor]:
        """Vectors [S, D] and scores [S]."""
        vectors = self._concatenate(tokens, spans)
        return self.projection(vectors), self._score(tokens, spans, vectors)

    def score(self, tokens: Tokens, spans: Tensor) -> Tensor:
        """[S], without the projection."""
        return self._score(tokens, spans, self._concatenate(tokens, spans))

    def _score(self, tokens: Tokens, spans: Tensor, vectors: Tensor) -> Tensor:
        scores = at_least_float32(self.mention(vectors))
        if self.width_prior is not None:
            scores = scores + self.width_prior(self._width_ids(spans))
        if self.endpoints is not None:
            starts, ends = self._endpoint_factors(self.endpoints, tokens)
            scores = scores + (starts[spans[:, 0]] * ends[spans[:, 1]]).sum(dim=1)
        return scores

    def embed(self, tokens: Tokens, spans: Tensor) -> Tensor:
        """[S, D], without the FFNN."""
        return self.projection(self._concatenate(tokens, spans))

    def score_band(self, tokens: Tokens) -> Tensor:
        """[N, W], without building any span's vector."""
        size, width = tokens.valid.shape
        step = _STARTS_PER_BLOCK.get(tokens.vectors.device.type, 4096)
        padded = nn.functional.pad(tokens.vectors, (0, 0, 0, width - 1))
        band = torch.cat(
            [self._score_block(padded[i : i + step + width - 1]) for i in range(0, size, step)]
        )
        if self.width_prior is not None:
            band += self.width_prior(torch.arange(width, device=band.device))
        if self.endpoints is not None:
            band += band_of_products(*self._endpoint_factors(self.endpoints, tokens), width)
        return band

    def _score_block(self, pieces: Tensor) -> Tensor:
        """[R, W] from R + W - 1 pieces. Each piece goes through the first layer only once."""
        width = self.width.num_embeddings
        rows = len(pieces) - width + 1
        first, deeper, output = self.mention.hidden, self.mention.deeper, self.mention.output
        inputs = (pieces[:rows], pieces, self.width.weight, pieces)
        start, end, by_width, value = (
            at_least_float32(nn.functional.linear(part, weight))
            for part, weight in zip(inputs, first.weight.split(self._blocks, 1), strict=True)
        )
        by_width = by_width + first.bias  # [W, H]
        logits = at_least_float32(self.attention(pieces)).squeeze(1).unfold(0, width, 1)  # [R, W]
        # The head is a running weighted mean; `share` is the weight of the newest piece in it.
        share = (logits - logits.logcumsumexp(dim=1)).exp()
        head, hidden = value[:rows].clone(), torch.empty_like(start)  # [R, H]
        scores = start.new_empty(width, rows)
        for w in range(width):
            head.lerp_(value[w : w + rows], share[:, w, None])
            torch.add(start, end[w : w + rows], out=hidden).add_(head)
            if deeper:
                scores[w] = output(deeper(hidden.add_(by_width[w]).relu_())).squeeze(1)
                continue
            # relu(h + b) = max(h, -b) + b, and the last b is added once, after the loop.
            torch.mv(hidden.clamp_(min=-by_width[w]), output.weight[0], out=scores[w])
        if deeper:
            return scores.T
        return scores.T + (by_width * output.weight).sum(dim=1) + output.bias

    def _concatenate(self, tokens: Tokens, spans: Tensor) -> Tensor:
        starts, ends = spans.unbind(1)
        inside = starts[:, None] + torch.arange(int((ends - starts).max()) + 1, device=spans.device)
        outside = inside > ends[:, None]  # [S, widest]
        inside = torch.minimum(inside, ends[:, None])
        logits = at_least_float32(self.attention(tokens.vectors)).squeeze(1)
        weights = logits[inside].masked_fill(outside, -torch.inf).softmax(dim=1)
        parts = (
            tokens.vectors.index_select(0, starts),
            tokens.vectors.index_select(0, ends),
            self.dropout(self.width(self._width_ids(spans))),
            weighted_rows(tokens.vectors, inside, weights),
        )
        return torch.cat(parts, dim=1)

    def _width_ids(self, spans: Tensor) -> Tensor:
        return (spans[:, 1] - spans[:, 0]).clamp(max=self.width.num_embeddings - 1)

    @staticmethod
    def _endpoint_factors(layer: nn.Linear, tokens: Tokens) -> tuple[Tensor, Tensor]:
        starts, ends = layer(tokens.vectors).chunk(2, dim=1)
        return starts / starts.shape[1] ** 0.5, ends
