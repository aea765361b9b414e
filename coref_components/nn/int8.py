"""A linear map in 8 bits, whose result for a row does not depend on the other rows."""

from typing import Any

import torch
from torch import Tensor, nn

from coref_components.nn import int8_kernels
from coref_components.nn.int8_kernels import Kernel, weight_scales

BLOCK_ROWS = 256
_INPUT_STEPS = 254  # one less than a byte has, since the range is shifted to put 0 on a step
_LEAST_RANGE = 1e-30


class Int8Map:
    """`weight` [O, I] with a scale for each output, applied with a scale for each row of input.

    Transformers have a few input channels that are far larger than the rest, and would use up a
    row's range. Each channel is divided by its `smoothing` [I], and the weights are multiplied by
    it (Xiao et al. 2023, SmoothQuant).
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, smoothing: Tensor | None) -> None:
        weight = weight.detach().float()
        weight = weight.contiguous().clone() if smoothing is None else weight * smoothing
        scales = weight_scales(weight)  # [O]
        weight.div_(scales[:, None]).round_()
        self._row_sums = weight.sum(dim=1) * scales  # [O]
        self._bias = torch.zeros_like(scales) if bias is None else bias.detach().float().clone()
        self._shrinking = None if smoothing is None else 1 / smoothing
        self._kernel = _new_kernel(weight.to(torch.int8), scales)

    def __call__(self, inputs: Tensor) -> Tensor:
        """[R, O] in float32 from `inputs` [R, I]. No gradient passes."""
        blocks = [self._block(block) for block in inputs.float().split(BLOCK_ROWS)]
        return blocks[0] if len(blocks) == 1 else torch.cat(blocks)

    def _block(self, inputs: Tensor) -> Tensor:
        rows = len(inputs)
        if not rows:
            return inputs.new_zeros(0, len(self._bias))
        if rows != padded_rows(rows):
            inputs = nn.functional.pad(inputs, (0, 0, 0, padded_rows(rows) - rows))
        return self.on_block(inputs)[:rows]

    def on_block(self, inputs: Tensor) -> Tensor:
        """[R, O] from float32 `inputs` [R, I], with no cutting or padding."""
        if self._shrinking is not None:
            inputs = inputs * self._shrinking
        lowest = inputs.amin(dim=1, keepdim=True).clamp_(max=0)  # [R, 1]
        step = inputs.amax(dim=1, keepdim=True).clamp_(min=_LEAST_RANGE).sub_(lowest)
        per_step = _INPUT_STEPS / step
        zero = lowest.mul_(per_step).floor_()  # minus the level that stands for 0
        # Casting cuts off the fraction, so a half is added. It is quicker by way of int32.
        levels = (inputs * per_step).sub_(zero - 0.5).to(torch.int32).to(torch.uint8)
        products = self._kernel(levels)  # [R, O]
        products.addcmul_(zero.add_(self._kernel.input_offset), self._row_sums)
        return torch.addcdiv(self._bias, products, per_step, out=products)

    def __getstate__(self) -> dict[str, Any]:
        """A kernel's own layout cannot be pickled, and the next processor may want another."""
        return vars(self) | {"_kernel": (self._kernel.weights(), self._kernel.scales)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _kernel=_new_kernel(*state["_kernel"]))


def padded_rows(rows: int) -> int:
    """oneDNN compiles and keeps a kernel for each shape, so it gets few different ones."""
    return rows + -rows % (4 if rows <= 32 else 16)


def _new_kernel(weights: Tensor, scales: Tensor) -> Kernel:
    return (int8_kernels.fastest_kernel() or Kernel)(weights, scales)
