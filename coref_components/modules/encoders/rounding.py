"""Where a Hugging Face encoder leaves float32 on a CPU."""

import ctypes
import logging
import mmap
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NoReturn

import torch
from torch import Tensor, nn

from coref_components.common import processor
from coref_components.common.errors import InputError
from coref_components.modules.encoders import compiled_bert
from coref_components.modules.encoders.packed_bert import PackedLayer, is_plain_bert, linear_parts
from coref_components.nn import rounded_linear
from coref_components.nn.layers import searching

logger = logging.getLogger(__name__)

_LEAST_WIDTH = 256  # a narrower product is too short to repay rounding its input
_BFLOAT16_LENGTH_STEP = 32  # oneDNN compiles a kernel for each new shape
_SAMPLE_PIECES = 48


class Rounding:
    """How `transformer` multiplies on a CPU: in float32, until `set_up` says otherwise."""

    def __init__(self, transformer: Any, compiles: bool = False) -> None:
        self._transformer, self._compiles = transformer, compiles
        self._compiled: list[compiled_bert.CompiledLayer] = []
        self._own_attention: str | None = None  # while another stands in for it
        self._layers: list[rounded_linear.RoundedLinear] = []
        self._at_inference = self._in_training = self._packs = False
        self._packed: tuple[object, list[PackedLayer]] = (None, [])
        self._has_float_weights = True

    def set_up(self, at_inference: bool, in_training: bool) -> None:
        """Call it once the weights are loaded.

        In training, frozen weights are used in 8 bits and frozen layers have no dropout. All else
        is in bfloat16, if the processor has that.
        """
        self._at_inference, self._in_training = at_inference, in_training
        if in_training:
            _remove_frozen_dropout(self._transformer)
        layers = rounded_linear.wide_layers(self._transformer, _LEAST_WIDTH)
        self._layers = [own for own in layers if at_inference or not own.weight.requires_grad]
        if self._layers and rounded_linear.can_round(self._layers[0].weight):
            rounded_linear.find_smoothing(self._layers, self._read_sample)
        for layer in self._layers:
            layer.at_inference, layer.while_frozen = at_inference, in_training
        self._packs = at_inference and is_plain_bert(self._transformer)

    def _read_sample(self) -> None:
        """The same channels are large for any pieces, so arbitrary ones show them."""
        size = self._transformer.get_input_embeddings().num_embeddings
        ids = (1000 + 79 * torch.arange(_SAMPLE_PIECES)) % size
        with searching(self._transformer), torch.random.fork_rng(devices=[]):
            self._transformer(input_ids=ids[None])

    def on_mode(self, training: bool) -> None:
        """Follows a switch between training and inference."""
        if training and self._has_float_weights:
            self._packed = (None, [])
        # Fused attention multiplies through MKL, which is slower in bfloat16 than oneDNN is.
        config, plain = self._transformer.config, training and self._has_bfloat16()
        if plain and self._own_attention is None:
            self._own_attention, config._attn_implementation = config._attn_implementation, "eager"
        elif not plain and self._own_attention is not None:
            self._own_attention, config._attn_implementation = None, self._own_attention

    def autocast(self) -> AbstractContextManager:
        """The context of a pass through the transformer itself."""
        if not self._has_float_weights:
            _refuse()
        return torch.autocast("cpu", torch.bfloat16) if self._is_mixed() else nullcontext()

    def padded_length(self, length: int) -> int:
        """The length to give a group of segments whose longest has `length` pieces."""
        return length + -length % _BFLOAT16_LENGTH_STEP if self._is_mixed() else length

    def _is_mixed(self) -> bool:
        return self._transformer.training and self._has_bfloat16()

    def _has_bfloat16(self) -> bool:
        weight = self._transformer.get_input_embeddings().weight
        plain = weight.is_cpu and weight.dtype == torch.float32
        return self._in_training and plain and processor.has_bfloat16()

    def is_predicting(self) -> bool:
        """Whether a pass would now be inference in 8 bits."""
        if self._transformer.training or torch.is_grad_enabled():
            return False
        return self._at_inference and self._can_round()

    def _can_round(self) -> bool:
        if not self._layers:
            return False
        weight = self._layers[0].weight
        return rounded_linear.can_round(weight) or (weight.is_cpu and not self._has_float_weights)

    def is_packed(self) -> bool:
        """Whether `run_packed` takes the place of the transformer now."""
        return self._is_compiled() or (self._packs and self.is_predicting())

    def _is_compiled(self) -> bool:
        if not (self._compiles and self._transformer.training and torch.is_grad_enabled()):
            return False
        if reason := compiled_bert.obstacle(self._transformer):
            logger.warning("The encoder is not compiled: %s", reason)
            self._compiles = False
        elif not self._compiled:
            self._compiled = list(map(compiled_bert.CompiledLayer, self._transformer.encoder.layer))
        return self._compiles

    def run_packed(self, segments: Sequence[dict[str, Tensor]]) -> list[Tensor]:
        """[n, d] for each segment, from the transformer's inputs for that segment alone."""
        with torch.autocast("cpu", enabled=False):
            embedded = [self._transformer.embeddings(**inputs)[0] for inputs in segments]
            if self._is_compiled():
                return compiled_bert.run_layers(self._compiled, embedded)
            vectors, lengths = torch.cat(embedded), list(map(len, embedded))
            for layer in self._packed_layers():
                vectors = layer(vectors, lengths)
        return list(vectors.split(lengths))

    def _packed_layers(self) -> list[PackedLayer]:
        if self._has_float_weights:
            stack = self._transformer.encoder.layer
            if self._packed[0] != (version := rounded_linear.version_of(stack.parameters())):
                self._packed = (version, list(map(PackedLayer, stack)))
        return self._packed[1]

    @torch.no_grad()
    def drop_float_weights(self) -> None:
        """Keeps only the rounded copy, where that is all that inference on the CPU needs."""
        if not (self._packs and self._can_round() and self._has_float_weights):
            return
        self._has_float_weights, self._packed = False, (None, [])
        self._transformer.register_state_dict_pre_hook(_refuse)
        for layer in self._transformer.encoder.layer:
            self._packed[1].append(PackedLayer(layer))
            for part in linear_parts(layer):
                _discard(part.weight)


def _discard(weight: Tensor) -> None:
    """Loaded weights are views of one mapped file, whose pages stay while any view does."""
    if sys.platform == "linux" and weight.is_contiguous():
        start = weight.data_ptr() + -weight.data_ptr() % mmap.PAGESIZE
        size = max(weight.data_ptr() + weight.nbytes - start, 0) // mmap.PAGESIZE * mmap.PAGESIZE
        ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(size), mmap.MADV_DONTNEED)
    weight.data = torch.empty(0, 0)


def _refuse(*_: object) -> NoReturn:
    raise InputError(
        "this model was loaded for prediction on the CPU, and has only 8-bit weights; "
        'for anything else, load it with the override {"model.int8": false}'
    )


def _remove_frozen_dropout(module: nn.Module) -> None:
    """From the embeddings and from each layer of a stack, if nothing in them learns."""
    stacks = [own for own in module.modules() if isinstance(own, nn.ModuleList)]
    parts = [getattr(module, "embeddings", None), *(layer for own in stacks for layer in own)]
    for part in parts:
        weights = [] if part is None else list(part.parameters())
        if part is not None and weights and not any(own.requires_grad for own in weights):
            for dropout in part.modules():
                if isinstance(dropout, nn.Dropout):
                    dropout.p = 0.0
