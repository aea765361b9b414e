"""Linear layers that multiply in 8 bits at inference on a CPU."""

import warnings
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

_MIN_WIDTH = 256  # below it, quantising the input costs more than the product saves
_EXACT_CHANNELS = 16


class _Packed(NamedTuple):
    version: tuple[int, int]
    weight: Any
    row_sums: Tensor  # [out, 1], of the rounded weights


class Int8Linear(nn.Linear):
    """Keeps its float weights, and uses them wherever 8 bits do not apply.

    A few channels of a transformer are far larger than the rest, and would take up all the levels.
    They are multiplied in float32. Each row of the rest gets its own range.
    """

    _packed: _Packed | None = None

    def forward(self, input: Tensor) -> Tensor:
        """The layer's output for `input` [..., in_features]."""
        plain = input.device.type == "cpu" and input.dtype == torch.float32 and input.numel()
        if (
            not plain
            or self.training
            or torch.is_grad_enabled()
            or torch.is_autocast_enabled("cpu")
        ):
            return super().forward(input)
        packed, rows = self._pack(), input.reshape(-1, self.in_features)
        sample = rows[:: max(1, len(rows) // 128)]
        large = sample.abs().amax(dim=0).topk(_EXACT_CHANNELS).indices
        rest = rows.index_fill(1, large, 0)
        low = rest.amin(dim=1, keepdim=True)
        span = (rest.amax(dim=1, keepdim=True) - low).clamp_(min=1e-12)
        # Every row then runs from 0 to 1, so the kernel's one scale suits them all. It takes
        # 7 bits for them, because processors without VNNI would overflow on 8.
        output = torch.ops.quantized.linear_dynamic(rest.sub_(low).div_(span), packed.weight, True)
        bias = self.weight.new_zeros(self.out_features) if self.bias is None else self.bias
        exact = torch.cat([rows[:, large], low, torch.ones_like(low)], dim=1)
        weights = torch.cat([self.weight[:, large], packed.row_sums, bias[:, None]], dim=1)
        return output.mul_(span).addmm_(exact, weights.T).view(*input.shape[:-1], -1)

    def _pack(self) -> _Packed:
        version = (self.weight.data_ptr(), self.weight._version)
        if self._packed is None or self._packed.version != version:
            scales = self.weight.abs().amax(dim=1).clamp(min=1e-12) / 127
            zeros = torch.zeros(len(scales), dtype=torch.long)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # torch plans to move its quantized tensors
                rounded = torch.quantize_per_channel(self.weight, scales, zeros, 0, torch.qint8)
            weight = torch.ops.quantized.linear_prepack(rounded, None)
            self._packed = _Packed(version, weight, rounded.dequantize().sum(dim=1, keepdim=True))
        return self._packed

    def train(self, mode: bool = True) -> "Int8Linear":
        """Switches the mode, and forgets the 8-bit weights before any training."""
        if mode:  # a fused optimizer changes the weights without counting a version
            self._packed = None
        return super().train(mode)


def use_int8(module: nn.Module) -> None:
    """Changes the wide Linear layers in place. Their names and weights stay as they are."""
    for layer in module.modules():
        if type(layer) is nn.Linear and min(layer.weight.shape) >= _MIN_WIDTH:
            layer.__class__ = Int8Linear
