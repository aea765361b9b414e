"""The ways to multiply 8-bit matrices on a CPU, and the choice among them."""

from functools import cache
from weakref import WeakValueDictionary

import torch
from torch import Tensor

from coref_components.common import processor

# AVX2 adds the products of two neighbouring weights in 16 bits, where 255 * 128 just fits. So this
# bounds each weight, and each pair's sum but for rounding. All kernels get the same weights.
WEIGHT_LIMIT = 127


def weight_scales(weight: Tensor) -> Tensor:
    """[O], the least by which each row of `weight` [O, I] is divided to keep to the limit."""
    pairs = weight[:, :-1:2] + weight[:, 1::2]
    extremes = [own for values in (weight, pairs) for own in (values.amax(1), -values.amin(1))]
    return torch.stack(extremes).amax(dim=0).clamp_(min=1e-30) / WEIGHT_LIMIT


class Kernel:
    """Holds integer weights [O, I], with a scale [O] for each output, in its own layout."""

    input_offset = 0  # what it takes off every input

    def __init__(self, weights: Tensor, scales: Tensor) -> None:
        self._weights, self.scales = weights, scales

    def weights(self) -> Tensor:
        """[O, I] in int8, as they were given."""
        return self._weights

    def __call__(self, inputs: Tensor) -> Tensor:
        """The scaled products [R, O] in float32, for `inputs` [R, I] in uint8, which it may change.

        This base class multiplies in floating point, which works anywhere and gains nothing.
        """
        return (inputs.double() @ self._weights.double().T).float().mul_(self.scales)


class VnniKernel(Kernel):
    """torch's own product. Without AVX-512 VNNI it is a plain loop, far slower than float32."""

    input_offset = 128

    def __call__(self, inputs: Tensor) -> Tensor:
        """[R, O] from `inputs` [R, I]."""
        signed = inputs.bitwise_xor_(self.input_offset).view(torch.int8)
        return torch._int_mm(signed, self._weights.T).float().mul_(self.scales)


class OneDnnKernel(Kernel):
    """oneDNN's product, which also has code for AVX2."""

    def __init__(self, weights: Tensor, scales: Tensor) -> None:
        super().__init__(torch.ops.onednn.qlinear_prepack(weights, None), scales)
        self._zero_points = torch.zeros(len(scales), dtype=torch.long)
        _BY_SCALES[scales.data_ptr()] = self

    def weights(self) -> Tensor:
        """[O, I], unpacked again."""
        return self._weights.to_dense().T.contiguous()

    def __call__(self, inputs: Tensor) -> Tensor:
        """[R, O] from `inputs` [R, I]."""
        if torch.compiler.is_compiling():
            return _opaque_product(inputs, self.scales)
        operands = (inputs, 1.0, 0, self._weights, self.scales, self._zero_points, None)
        unscaled_float_output = (1.0, 0, torch.float32)
        return torch.ops.onednn.qlinear_pointwise(*operands, *unscaled_float_output, "none", [], "")


_BY_SCALES: WeakValueDictionary[int, OneDnnKernel] = WeakValueDictionary()


@torch.library.custom_op("coref_components::opaque_product", mutates_args=())
def _opaque_product(inputs: Tensor, scales: Tensor) -> Tensor:
    """A compiled graph cannot take oneDNN's packed weights, so their `scales` stand for them."""
    return _BY_SCALES[scales.data_ptr()](inputs)


@_opaque_product.register_fake
def _shape_of_product(inputs: Tensor, scales: Tensor) -> Tensor:
    return scales.new_empty(inputs.shape[0], scales.shape[0])


@cache
def fastest_kernel() -> type[Kernel] | None:
    """The kernel for this processor, or None where float32 is the fastest that is known."""
    candidates: list[type[Kernel]] = []
    if torch.backends.mkldnn.is_available():
        candidates += [VnniKernel] if processor.has_avx512_vnni() else []
        candidates += [OneDnnKernel] if processor.has_avx2() else []
    return next(filter(is_exact, candidates), None)


def is_exact(kernel: type[Kernel]) -> bool:
    """torch keeps these functions private, so each must first show that it is there and right."""
    # These overflow if anything but two neighbours from an even place on is added in 16 bits.
    patterns = [[127, 1, 127, 1], [1, 127, 127, 1], [-127, -1, -1, -127], [64, 64, 127, -127]]
    weights = torch.tensor(patterns, dtype=torch.int8).repeat(8, 16)  # [32, 64]
    inputs = torch.tensor([255, 0, 128, 7] * 8, dtype=torch.uint8)[:, None].repeat(1, 64)
    expected = (inputs.long() - kernel.input_offset) @ weights.long().T
    try:
        return torch.equal(kernel(weights, torch.ones(32))(inputs), expected.float())
    except (AttributeError, RuntimeError, TypeError):
        return False
