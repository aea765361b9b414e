"""Linear layers that multiply in bfloat16 at inference, on a processor that has it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

_MIN_WIDTH = 256  # a narrower product is too short to repay converting its input


class _Rounded(NamedTuple):
    version: tuple[int, int]
    weight: Tensor  # [out, in], in bfloat16


class BFloat16Linear(nn.Linear):
    """Keeps its float32 weights, and a rounded copy that it makes once.

    Autocast would round every weight again in each call, which costs more than a short text gains.
    """

    _rounded: _Rounded | None = None

    def forward(self, input: Tensor) -> Tensor:
        """The layer's output for `input` [..., in_features], in the input's type."""
        plain = input.device.type == "cpu" and input.dtype == torch.float32
        learning = self.training or torch.is_grad_enabled()
        if not plain or learning or torch.is_autocast_enabled("cpu"):
            return super().forward(input)
        output = nn.functional.linear(input.bfloat16(), self._rounded_weight()).float()
        return output if self.bias is None else output.add_(self.bias)

    def _rounded_weight(self) -> Tensor:
        version = (self.weight.data_ptr(), self.weight._version)
        if self._rounded is None or self._rounded.version != version:
            self._rounded = _Rounded(version, self.weight.bfloat16())
        return self._rounded.weight

    def train(self, mode: bool = True) -> "BFloat16Linear":
        """Switches the mode, and forgets the rounded weights before any training."""
        if mode:  # a fused optimizer changes the weights without counting a version
            self._rounded = None
        return super().train(mode)


def processor_has_bfloat16() -> bool:
    """Whether the CPU has AVX-512 BF16. Without it, bfloat16 is slower than float32."""
    if hasattr(torch.cpu, "get_capabilities"):
        return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.cpu._is_avx512_bf16_supported()  # its name in older releases of torch


def use_bfloat16(module: nn.Module) -> None:
    """Changes the wide Linear layers in place, if the processor gains by that.

    Their names and weights stay as they are.
    """
    if not processor_has_bfloat16():
        return
    for layer in module.modules():
        if type(layer) is nn.Linear and min(layer.weight.shape) >= _MIN_WIDTH:
            layer.__class__ = BFloat16Linear
