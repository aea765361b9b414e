"""The layers of BERT and its kin, frozen or with adapters, compiled for training on a CPU.

With the frozen products in 8 bits, most of a step goes to the passes over memory between them.
`torch.compile` fuses those. Segments are laid end to end, so one graph serves every batch.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from coref_components.common import processor
from coref_components.modules.encoders.packed_bert import has_bert_layers, linear_parts
from coref_components.nn.int8 import Int8Map
from coref_components.nn.rounded_linear import RoundedLinear, can_round

_ROW_STEP = 32  # oneDNN builds a kernel for each new shape
_BYTE_VALUES = 256
_ADAPTER = "default"  # peft's name for the only one


def obstacle(transformer: Any) -> str | None:
    """Why `CompiledLayer` cannot stand in for the transformer's layers, if it cannot."""
    if not has_bert_layers(transformer):
        return "the encoder is not BERT, RoBERTa or XLM-RoBERTa"
    if any(getattr(layer, "gradient_checkpointing", False) for layer in transformer.encoder.layer):
        return "it does not go with gradient_checkpointing"
    bases = [_base(part) for layer in transformer.encoder.layer for part in linear_parts(layer)]
    if any(base.weight.requires_grad for base in bases):
        return "the encoder has no adapters"
    if not all(isinstance(base, RoundedLinear) and base.while_frozen for base in bases):
        return 'it needs the precision "auto", and an encoder that is at least 256 wide'
    if not can_round(bases[0].weight):
        return "training is not on a CPU with AVX2"
    return None


class _Projection(NamedTuple):
    """One or more linear layers on the same input, with their adapters if they have any."""

    forward: Int8Map
    backward: Int8Map | None = None
    down: Tensor | None = None  # [rank, I]
    up: Tensor | None = None  # [O, rank], scaled

    def apply(self, inputs: Tensor) -> Tensor:
        """[R, O] in float32 from `inputs` [R, I]."""
        if self.down is None or self.up is None:
            return self.forward.on_block(inputs.float())
        frozen = _FrozenProduct.apply(inputs, self.forward, self.backward)
        return frozen + inputs.to(self.down.dtype) @ self.down.T @ self.up.T


class _FrozenProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, forward: Int8Map, backward: Int8Map) -> Tensor:
        context.backward_map, context.dtype = backward, inputs.dtype
        return forward.on_block(inputs.float())

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.backward_map.on_block(gradient).to(context.dtype), None, None


class CompiledLayer:
    """Stands in for `layer` in training, and shares its adapters."""

    def __init__(self, layer: Any) -> None:
        self._layer = layer
        *inputs, mix, widen, narrow = linear_parts(layer)
        self._groups: list[list[Any]] = [inputs, [mix], [widen], [narrow]]
        self._learns = _base(mix) is not mix
        self._maps = list(map(self._rounded, self._groups))
        self._dtype = torch.bfloat16 if processor.has_bfloat16() else torch.float32

    def _rounded(self, parts: list[Any]) -> _Projection:
        bases = list(map(_base, parts))
        weight, bias = torch.cat([own.weight for own in bases]), torch.cat([o.bias for o in bases])
        forward = Int8Map(weight, bias, bases[0].smoothing)
        return _Projection(forward, Int8Map(weight.T, None, None) if self._learns else None)

    def _adapted(self, maps: _Projection, parts: list[Any]) -> _Projection:
        if not self._learns:
            return maps
        down = torch.cat([own.lora_A[_ADAPTER].weight for own in parts])
        up = torch.block_diag(
            *(own.lora_B[_ADAPTER].weight * own.scaling[_ADAPTER] for own in parts)
        )
        return maps._replace(down=down.to(self._dtype), up=up.to(self._dtype))

    def __call__(self, vectors: Tensor, lengths: list[int]) -> Tensor:
        """[R, d] from `vectors` [R, d]: segments of those `lengths`, and then any padding."""
        if self._learns and not vectors.requires_grad:  # or the first would need its own graph
            vectors = vectors.detach().requires_grad_()
        project, *others = map(self._adapted, self._maps, self._groups)
        heads, outputs = (
            self._layer.attention.self,
            (self._layer.attention.output, self._layer.output),
        )
        projected = _compiled(_project)(_of_any_length(vectors), project, self._dtype)
        *segments, padding = projected.split([*lengths, len(vectors) - sum(lengths)])
        options = heads.num_attention_heads, float(heads.dropout.p)
        attended = [_compiled(_attend)(_of_any_length(own.clone()), *options) for own in segments]
        return _compiled(_feed_forward)(
            vectors,
            _of_any_length(torch.cat([*attended, padding[:, : vectors.shape[1]]])),
            others,
            [_Residual.after(output, vectors) for output in outputs],
        )


def run_layers(layers: list[CompiledLayer], segments: list[Tensor]) -> list[Tensor]:
    """[n, d] for each of the embedded `segments` [n, d]."""
    lengths = list(map(len, segments))
    vectors = nn.functional.pad(torch.cat(segments), (0, 0, 0, -sum(lengths) % _ROW_STEP))
    for layer in layers:
        vectors = layer(vectors, lengths)
    return list(vectors[: sum(lengths)].split(lengths))


class _Residual(NamedTuple):
    """Dropout, the sum with a sublayer's input, and LayerNorm."""

    norm: nn.LayerNorm
    draws: Tensor | None  # [R, d], random bytes
    dropped_values: int

    @classmethod
    def after(cls, output: Any, vectors: Tensor) -> "_Residual":
        """Eight draws come from one random number, so the rate is rounded to a 256th."""
        if not (dropped := round(output.dropout.p * _BYTE_VALUES)):
            return cls(output.LayerNorm, None, 0)
        words = torch.empty(vectors.numel() // 8, dtype=torch.int64).random_(-(2**63), None)
        draws = words.view(torch.uint8).view(vectors.shape).clone()
        return cls(output.LayerNorm, _of_any_length(draws), dropped)

    def apply(self, update: Tensor, vectors: Tensor) -> Tensor:
        """[R, d] from two of that shape."""
        if self.draws is not None:
            scale = _BYTE_VALUES / (_BYTE_VALUES - self.dropped_values)
            update = update * (self.draws >= self.dropped_values) * scale
        return self.norm(update + vectors)


def _project(vectors: Tensor, projection: _Projection, dtype: torch.dtype) -> Tensor:
    """Queries, keys and values [R, 3d]."""
    return projection.apply(vectors).to(dtype)


def _attend(projected: Tensor, heads: int, dropout: float) -> Tensor:
    """[n, d] from one segment's [n, 3d]. Fused attention is slower in bfloat16."""
    query, key, value = projected.unflatten(1, (3, heads, -1)).permute(1, 2, 0, 3)  # [heads, n, e]
    weights = torch.softmax(query * query.shape[-1] ** -0.5 @ key.mT, dim=-1)  # [heads, n, n]
    return (nn.functional.dropout(weights, dropout) @ value).transpose(0, 1).flatten(1)


def _feed_forward(
    vectors: Tensor, attended: Tensor, projections: list[_Projection], residuals: list[_Residual]
) -> Tensor:
    """The layer's output [R, d]."""
    mix, widen, narrow = projections
    vectors = residuals[0].apply(mix.apply(attended), vectors)
    wide = nn.functional.gelu(widen.apply(vectors)).to(attended.dtype)  # [R, 4d]
    return residuals[1].apply(narrow.apply(wide), vectors)


@cache
def _compiled(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """Made at first use, since that imports the compiler."""
    return torch.compile(function, fullgraph=True)


def _of_any_length(rows: Tensor) -> Tensor:
    torch._dynamo.maybe_mark_dynamic(rows, 0)
    return rows


def _base(part: Any) -> Any:
    """The linear layer itself, under its adapter if it has one."""
    return getattr(part, "base_layer", part)
