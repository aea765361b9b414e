"""A feed-forward network over [x; y; x * y; features] that never builds that input."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from coref_components.nn.layers import deeper_layers, linear


class Side(NamedTuple):
    """What a vector brings to every pair that it is in."""

    hidden: Tensor  # [n, H], its share of the first layer
    factor: Tensor  # [n, D or product_size], its side of the product


class PairFeedForward(nn.Module):
    """The first layer is split in blocks, so only the product is multiplied for each pair.

    With `product_size`, both sides are projected to that size before the product.
    """

    def __init__(
        self,
        input_dim: int,
        feature_dim: int,
        hidden_size: int,
        product_size: int | None,
        dropout: float,
        depth: int = 1,
    ) -> None:
        super().__init__()

        def _factor() -> nn.Module:
            return linear(input_dim, product_size) if product_size else nn.Identity()

        self.left, self.left_factor = linear(input_dim, hidden_size), _factor()
        self.right, self.right_factor = linear(input_dim, hidden_size, bias=False), _factor()
        self.product = linear(product_size or input_dim, hidden_size, bias=False)
        self.features = linear(feature_dim, hidden_size, bias=False) if feature_dim else None
        self.dropout = nn.Dropout(dropout)
        self.deeper = deeper_layers(hidden_size, depth, dropout)
        self.output = linear(hidden_size, 1)

    def chunk_size(self, device: torch.device) -> int:
        """How many pairs to score at a time: few for a CPU's cache, many to fill a GPU."""
        values = 2**22 if device.type == "cpu" else 2**27
        if torch.is_grad_enabled():  # each chunk costs a full-size gradient of both sides
            values *= 3
        return max(1, values // (self.product.in_features + self.product.out_features))

    def left_side(self, vectors: Tensor) -> Side:
        """What `vectors` [n, D] bring to a pair as its x."""
        return Side(self.left(vectors), self.left_factor(vectors))

    def right_side(self, vectors: Tensor) -> Side:
        """What `vectors` [n, D] bring to a pair as its y."""
        return Side(self.right(vectors), self.right_factor(vectors))

    def forward(
        self, left: Side, right: Side, x: Tensor, y: Tensor, features: Tensor | None
    ) -> Tensor:
        """Scores the P pairs (left[x], right[y]), whose `features` are [P, feature_dim]."""
        factors = (left.factor, right.factor, x, y)
        if torch.is_grad_enabled():
            # The backward pass gathers the factors again, which saves three [P, D] tensors.
            hidden = checkpoint(
                self._product, *factors, use_reentrant=False, preserve_rng_state=False
            )
        else:
            hidden = self._product(*factors)  # [P, H]
        hidden += left.hidden.index_select(0, x)
        hidden += right.hidden.index_select(0, y)
        if self.features is not None:
            hidden += self.features(features)
        keep = 1 - self.dropout.p if self.training else 1
        if keep < 1:
            # ReLU passes no gradient through a zero, so dropping before it needs no stored mask.
            hidden.detach().mul_(torch.empty_like(hidden).bernoulli_(keep))
        if self.deeper:
            return self.output(self.deeper(hidden.relu_() / keep)).squeeze(1)
        scores = nn.functional.linear(hidden.relu_(), self.output.weight / keep, self.output.bias)
        return scores.squeeze(1)  # [P]

    def _product(self, left: Tensor, right: Tensor, x: Tensor, y: Tensor) -> Tensor:
        return self.product(left.index_select(0, x) * right.index_select(0, y))
