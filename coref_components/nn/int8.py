"""Linear layers that multiply in 8 bits, for inference on a CPU."""

import copy
import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn


class Int8Linear(nn.Module):
    """Each input row gets its own scale, so a result does not depend on the batch.

    A few channels of a transformer are far larger than the rest, and would take up all the levels.
    Half of that imbalance is moved into the weights, from each channel's typical `magnitude`.
    """

    def __init__(self, layer: nn.Linear, magnitude: Tensor) -> None:
        super().__init__()
        weight = layer.weight.detach()
        balance = (magnitude.clamp(min=1e-6) / weight.norm(dim=0).clamp(min=1e-6)).sqrt()
        weight = weight * balance
        scales = weight.abs().amax(dim=1).clamp(min=1e-12) / 127
        zeros = torch.zeros(len(weight), dtype=torch.long)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # torch plans to move its quantized tensors elsewhere
            quantized = torch.quantize_per_channel(weight, scales, zeros, 0, torch.qint8)
        self._packed = torch.ops.quantized.linear_prepack(quantized, None)
        self._shrink = 1 / balance
        self._row_sums = quantized.dequantize().sum(dim=1)
        self._bias = weight.new_zeros(len(weight)) if layer.bias is None else layer.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs * self._shrink
        low, high = rows.amin(dim=-1, keepdim=True), rows.amax(dim=-1, keepdim=True)
        span = (high - low).clamp_(min=1e-12)
        # Every row then runs from 0 to 1, so the kernel's one scale suits them all.
        rows.sub_(low).div_(span)
        # 7 bits for the inputs: processors without VNNI would overflow on 8.
        products = torch.ops.quantized.linear_dynamic(rows, self._packed, True)
        return products.mul_(span).addcmul_(low, self._row_sums).add_(self._bias)


def int8_copy(module: nn.Module, calibrate: Callable[[], Any]) -> nn.Module:
    """A copy whose Linear layers are `Int8Linear`. `calibrate` runs `module` once."""
    magnitudes: dict[nn.Module, Tensor] = {}

    def observe(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        magnitudes[layer] = inputs[0].flatten(0, -2).square().mean(dim=0).sqrt()

    layers = [layer for layer in module.modules() if type(layer) is nn.Linear]
    hooks = [layer.register_forward_pre_hook(observe) for layer in layers]
    try:
        calibrate()
    finally:
        for hook in hooks:
            hook.remove()
    # deepcopy takes these as already copied: the layers are replaced, and other weights shared.
    copies: dict[int, Any] = {id(parameter): parameter for parameter in module.parameters()}
    for layer in layers:
        if layer in magnitudes:
            copies[id(layer)] = Int8Linear(layer, magnitudes[layer])
    return copy.deepcopy(module, copies)
