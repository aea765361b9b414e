"""Any Hugging Face encoder, run over the segments of a batch."""

import logging
from itertools import accumulate
from typing import Any, Optional

import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel
from transformers.utils import logging as hub_logging

from coref_components.common.errors import InputError
from coref_components.data.batch import Batch
from coref_components.nn.adapters import Adapters
from coref_components.storage import pretrained
from coref_components.structures import Tokens

logger = logging.getLogger(__name__)

# Segments are encoded together while padding stays below this share of the longest.
_MAX_PADDING = {"cpu": 0.1}
_GROUP_PIECES = {"cpu": 1024}
_ATTENTION_DROPOUT_KEYS = ("attention_probs_dropout_prob", "attention_dropout")


class Encoder(nn.Module, FromParams):
    """`model_name` is a hub name, a folder, or a model archive (which gives only the shape).

    `frozen_layers` freezes the embeddings and that many of the lowest layers; `freeze_embeddings`
    only the word embeddings. `layer_norm` normalises the output. `attention_dropout` replaces the
    encoder's own rate. With `load_weights: false` the weights are random.
    With `adapters`, only those are trained and stored, so pin the encoder by its `revision`.
    """

    def __init__(
        self,
        model_name: str,
        *,
        revision: Optional[str] = None,
        adapters: Optional[Adapters] = None,
        freeze_embeddings: bool = False,
        frozen_layers: int = 0,
        gradient_checkpointing: bool = False,
        attention_dropout: Optional[float] = None,
        layer_norm: bool = False,
        load_weights: bool = True,
        serialization_dir: Optional[str] = None,
    ) -> None:
        super().__init__()
        folder = pretrained.ENCODER_FOLDER
        config = pretrained.load(AutoConfig, model_name, folder, revision=revision)
        if "/" in str(config._attn_implementation):  # transformers would fetch that code
            raise InputError(f"{model_name}: its config names an attention kernel on the hub")
        for key in _ATTENTION_DROPOUT_KEYS:
            if attention_dropout is not None and hasattr(config, key):
                setattr(config, key, attention_dropout)
        if load_weights:
            if pretrained.is_archive(model_name):
                raise ConfigurationError(
                    f"{model_name} is a model archive, not an encoder; to go on training it, "
                    "set COREF_ARCHIVE and use finetune.jsonnet"
                )
            options = {"config": config, "dtype": torch.float32, "revision": revision}
            self.transformer = _load_transformer(model_name, options)
        else:
            self.transformer = AutoModel.from_config(config, dtype=torch.float32)
        pretrained.keep_copy(config, serialization_dir, folder)
        if hasattr(self.transformer, "pooler"):
            self.transformer.pooler = None
        self.layer_norm = nn.LayerNorm(config.hidden_size) if layer_norm else nn.Identity()

        if gradient_checkpointing:
            # transformers renamed the method within version 5.
            enable = getattr(self.transformer, "activation_checkpointing_enable", None)
            (enable or self.transformer.gradient_checkpointing_enable)({"use_reentrant": False})
        if freeze_embeddings:
            self.transformer.get_input_embeddings().requires_grad_(False)
        if frozen_layers:
            _freeze(self.transformer, frozen_layers)
        if adapters is not None:
            adapters.attach(self.transformer)
        self._max_length = _max_length(self.transformer)
        self._padding_id = config.pad_token_id or 0

    def get_output_dim(self) -> int:
        return self.transformer.config.hidden_size

    def forward(self, batch: Batch, max_span_width: int, vectors: Tensor | None = None) -> Tokens:
        """`vectors` [N, d] are the batch's, if they were encoded within a longer text."""
        sizes = [segmentation.segment_lengths for segmentation in batch.metadata]
        lengths = [length for document in sizes for length in document]
        places = [(doc, index) for doc, own in enumerate(sizes) for index in range(len(own))]
        size = len(batch.pieces)
        place = batch.pieces.new_tensor(places).reshape(-1, 2)
        place = place.repeat_interleave(batch.pieces.new_tensor(lengths), 0, output_size=size)

        widths = torch.arange(max_span_width, device=batch.pieces.device)
        can_end = nn.functional.pad(batch.can_end, (0, max_span_width))
        valid = can_end.unfold(0, max_span_width, 1)[:size] & (widths <= batch.reach[:, None])
        return Tokens(
            vectors=self.encode(batch.pieces, lengths) if vectors is None else vectors,
            document=place[:, 0],
            segment=place[:, 1],
            speaker=batch.speaker,
            word=batch.word,
            valid=valid,
            genre=batch.genre,
            words=tuple(segmentation.document.words for segmentation in batch.metadata),
            lengths=tuple(map(sum, sizes)),
        )

    def encode(self, pieces: Tensor, lengths: list[int]) -> Tensor:
        """[N, d] from `pieces` [N], which are segments of the given `lengths`."""
        if not lengths:
            return next(self.parameters()).new_zeros(0, self.get_output_dim())
        if self._max_length is not None and max(lengths) > self._max_length:
            raise InputError(
                f"a segment has {max(lengths)} pieces, but the encoder reads at most "
                f"{self._max_length}; lower dataset_reader.segmenter.max_length"
            )
        bounds = list(accumulate(lengths, initial=0))
        vectors: dict[int, Tensor] = {}
        for group in _groups(lengths, pieces.device.type):
            segments = [pieces[bounds[index] : bounds[index + 1]] for index in group]
            ids = nn.utils.rnn.pad_sequence(segments, True, self._padding_id)  # [group, longest]
            mask = None
            if lengths[group[-1]] < lengths[group[0]]:
                own = pieces.new_tensor([lengths[index] for index in group])
                mask = (torch.arange(ids.shape[1], device=ids.device) < own[:, None]).long()
            output = self.transformer(input_ids=ids, attention_mask=mask).last_hidden_state
            for index, row in zip(group, output, strict=True):
                vectors[index] = row[: lengths[index]]
        return self.layer_norm(torch.cat([vectors[index] for index in range(len(lengths))]))


def _load_transformer(model_name: str, options: dict[str, Any]) -> Any:
    """transformers reports unused heads at length. Only weights that we lack are worth a word."""
    set_bars = getattr(hub_logging, "set_tqdm_hook", lambda hook: None)  # new within version 5
    verbosity, bars = hub_logging.get_verbosity(), set_bars(_hidden_bar)
    hub_logging.set_verbosity_error()
    try:
        transformer, report = pretrained.load(
            AutoModel, model_name, pretrained.ENCODER_FOLDER, output_loading_info=True, **options
        )
    finally:
        hub_logging.set_verbosity(verbosity)
        set_bars(bars)
    if missing := sorted(name for name in report["missing_keys"] if not name.startswith("pooler.")):
        message = "%s lacks %d weight(s), such as %s; they are random"
        logger.warning(message, model_name, len(missing), missing[0])
    return transformer


def _hidden_bar(factory: Any, arguments: Any, options: dict[str, Any]) -> Any:
    return factory(*arguments, **options | {"disable": True})


def _groups(lengths: list[int], device_type: str) -> list[list[int]]:
    """Segments of similar length, longest first."""
    padding, limit = _MAX_PADDING.get(device_type, 0.5), _GROUP_PIECES.get(device_type, 32768)
    groups: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        longest = lengths[groups[-1][0]] if groups else 0
        similar = lengths[index] >= longest * (1 - padding) - 4
        if groups and similar and (len(groups[-1]) + 1) * longest <= limit:
            groups[-1].append(index)
        else:
            groups.append([index])
    return groups


def _max_length(transformer: Any) -> int | None:
    positions = getattr(transformer.config, "max_position_embeddings", None)
    # RoBERTa and its kin count positions from just after the padding id.
    first = getattr(getattr(transformer, "embeddings", None), "padding_idx", -1) + 1
    return positions and positions - first


def _freeze(transformer: Any, count: int) -> None:
    depth = transformer.config.num_hidden_layers
    stacks = [m for m in transformer.modules() if isinstance(m, nn.ModuleList) and len(m) == depth]
    if not stacks or not 0 < count <= depth:
        raise ConfigurationError(f"frozen_layers is {count}, but the encoder has {depth} layers")
    getattr(transformer, "embeddings", transformer.get_input_embeddings()).requires_grad_(False)
    stacks[0][:count].requires_grad_(False)
