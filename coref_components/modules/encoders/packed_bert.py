"""The layers of BERT and its kin in 8 bits, for inference over segments with no padding."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from coref_components.nn.int8 import BLOCK_ROWS, Int8Map
from coref_components.nn.rounded_linear import RoundedLinear

_FAMILY = ("bert", "roberta", "xlm-roberta")
_LINEAR_KEYS = ("weight", "bias")


def has_bert_layers(transformer: Any) -> bool:
    """Whether the transformer's layers are laid out as BERT's, and compute the same."""
    config = transformer.config
    return config.model_type in _FAMILY and config.hidden_act == "gelu" and not config.is_decoder


def is_plain_bert(transformer: Any) -> bool:
    """Whether `PackedLayer` computes what the transformer's layers do, which adapters change."""
    if not has_bert_layers(transformer):
        return False
    layers = transformer.encoder.layer
    return all(isinstance(own, RoundedLinear) for layer in layers for own in linear_parts(layer))


def linear_parts(layer: Any) -> list[RoundedLinear]:
    """Query, key, value, the attention's output, and the two of the feed-forward network."""
    heads = layer.attention.self
    others = (layer.attention.output, layer.intermediate, layer.output)
    return [heads.query, heads.key, heads.value, *(own.dense for own in others)]


class PackedLayer:
    """One layer, with one product for query, key and value.

    Rounding magnifies the smallest difference, so no step here may depend on the other segments,
    not even in its last bit. Padding would.
    """

    def __init__(self, layer: Any) -> None:
        *inputs, mix, widen, narrow = linear_parts(layer)
        weight, bias = (torch.cat([getattr(own, key) for own in inputs]) for key in _LINEAR_KEYS)
        self._project = Int8Map(weight, bias, inputs[0].smoothing)
        self._mix, self._widen, self._narrow = (own.forward_map() for own in (mix, widen, narrow))
        self._norms: Sequence[nn.Module] = layer.attention.output.LayerNorm, layer.output.LayerNorm
        self._heads: int = layer.attention.self.num_attention_heads

    def __call__(self, vectors: Tensor, lengths: list[int]) -> Tensor:
        """[N, d] from the `vectors` [N, d] of segments of those `lengths`."""
        attended = torch.cat([self._attend(own) for own in self._project(vectors).split(lengths)])
        blocks = zip(vectors.split(BLOCK_ROWS), attended.split(BLOCK_ROWS), strict=True)
        return torch.cat([self._feed_forward(*block) for block in blocks])

    def _attend(self, projected: Tensor) -> Tensor:
        """[n, d] from one segment's [n, 3d]."""
        by_head = projected.unflatten(1, (3, 1, self._heads, -1))  # [n, 3, 1, heads, e]
        attended = nn.functional.scaled_dot_product_attention(*by_head.permute(1, 2, 3, 0, 4))
        return attended[0].transpose(0, 1).flatten(1)

    def _feed_forward(self, vectors: Tensor, attended: Tensor) -> Tensor:
        """[R, d]. A block of rows at a time keeps the wide values in the cache."""
        vectors = self._norms[0](self._mix(attended).add_(vectors))
        wide = torch.ops.aten.gelu_(self._widen(vectors))
        return self._norms[1](self._narrow(wide).add_(vectors))
