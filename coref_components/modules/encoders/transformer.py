"""Any Hugging Face encoder, run over the segments of a batch."""

from collections.abc import Sequence
from typing import Optional

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, PretrainedConfig, PreTrainedModel

from coref_components.common.errors import InputError
from coref_components.modules.encoders.base import Encoder
from coref_components.modules.encoders.rounding import Rounding
from coref_components.nn import attention
from coref_components.nn.adapters import Adapters
from coref_components.storage import pretrained, transformer_loading
from coref_components.structures import Tokens

# Segments are encoded together while padding stays below this share of the longest.
_MAX_PADDING = {"cpu": 0.1}
_GROUP_PIECES = {"cpu": 1024}
_ATTENTION_DROPOUT_KEYS = ("attention_probs_dropout_prob", "attention_dropout")
_CASES = _UNCASED, _CAPITALISED, _ALL_CAPITALS = range(3)


@Encoder.register("transformer")
class TransformerEncoder(Encoder):
    """A Hugging Face encoder, or the encoder half of a T5. Registered as `transformer`.

    Args:
        model_name: A hub name, a folder, or a model archive (which gives only the shape).
        revision: A commit on the hub.
        layers: Keeps only that many of the lowest layers.
        adapters: Only these are trained and stored, so pin the encoder by its `revision`.
        freeze_embeddings: Freezes the word embeddings.
        frozen_layers: Freezes all embeddings and that many of the lowest layers.
        gradient_checkpointing: Saves memory, for a second forward pass.
        compile: Trains adapters faster on a CPU, and needs a C++ compiler.
        attention_dropout: Replaces the encoder's own rate.
        layer_norm: Normalises the output.
        capitalisation: Adds a learned vector for its word's case to each piece, for an uncased
            encoder.
        load_weights: With false, the weights are random.
        serialization_dir: The run's folder, which gets a copy of the encoder's config.
    """

    def __init__(
        self,
        model_name: str,
        *,
        revision: Optional[str] = None,
        layers: Optional[int] = None,
        adapters: Optional[Adapters] = None,
        freeze_embeddings: bool = False,
        frozen_layers: int = 0,
        gradient_checkpointing: bool = False,
        compile: bool = False,
        attention_dropout: Optional[float] = None,
        layer_norm: bool = False,
        capitalisation: bool = False,
        load_weights: bool = True,
        serialization_dir: Optional[str] = None,
    ) -> None:
        super().__init__()
        folder, archive = pretrained.ENCODER_FOLDER, pretrained.OPEN_ARCHIVE.get()
        if archive is not None and adapters is None:  # the archive holds the weights
            model_name, revision, load_weights = str(archive / folder), None, False
        config = pretrained.load(AutoConfig, model_name, folder, revision=revision)
        if "/" in str(config._attn_implementation):  # transformers would fetch that code
            raise InputError(f"{model_name}: its config names an attention kernel on the hub")
        for key in _ATTENTION_DROPOUT_KEYS:
            if attention_dropout is not None and hasattr(config, key):
                setattr(config, key, attention_dropout)
        if layers is not None:
            _keep_lowest(config, layers)
        if not load_weights:
            self.transformer = transformer_loading.untrained(config)
        elif pretrained.is_archive(model_name):
            raise ConfigurationError(
                f"{model_name} is a model archive, not an encoder; to go on training it, "
                "set COREF_ARCHIVE and use finetune.jsonnet"
            )
        else:
            self.transformer = transformer_loading.trained(model_name, config, revision)
        pretrained.keep_copy(config, serialization_dir, folder)
        if hasattr(self.transformer, "pooler"):
            self.transformer.pooler = None
        self.layer_norm = nn.LayerNorm(config.hidden_size) if layer_norm else nn.Identity()
        self.case = None
        if capitalisation:
            size = self.transformer.get_input_embeddings().embedding_dim
            self.case = nn.Embedding(len(_CASES), size)
            nn.init.zeros_(self.case.weight)  # so that training starts from the encoder as it is

        if gradient_checkpointing:
            # transformers renamed the method within version 5.
            enable = getattr(self.transformer, "activation_checkpointing_enable", None)
            options = {"use_reentrant": False, "context_fn": attention.checkpoint_contexts}
            (enable or self.transformer.gradient_checkpointing_enable)(options)
        if freeze_embeddings:
            self.transformer.get_input_embeddings().requires_grad_(False)
        if frozen_layers:
            _freeze(self.transformer, frozen_layers)
        if adapters is not None and archive is None:
            adapters.attach(self.transformer)
        elif adapters is not None:
            adapters.merge_on_loading(self.transformer)
        self._max_length = _max_length(self.transformer)
        self._padding_id = config.pad_token_id or 0
        self.rounding = Rounding(self.transformer, compile)

    def train(self, mode: bool = True) -> "TransformerEncoder":
        """Switches between training and inference."""
        self.rounding.on_mode(mode)
        return super().train(mode)

    def get_output_dim(self) -> int:
        """The transformer's hidden size."""
        return self.transformer.config.hidden_size

    def encode(self, tokens: Tokens) -> Tensor:
        """[N, d]. Each segment is encoded by itself."""
        lengths = tokens.segment_lengths
        if self._max_length is not None and max(lengths) > self._max_length:
            raise InputError(
                f"a segment has {max(lengths)} pieces, but the encoder reads at most "
                f"{self._max_length}; lower dataset_reader.segmenter.max_length"
            )
        segments = tokens.ids.split(list(lengths))
        cases = None if self.case is None else _cases(tokens).split(list(lengths))

        def inputs(group: Sequence[int], length: int) -> dict[str, Tensor]:
            ids = _padded([segments[index] for index in group], length, self._padding_id)
            if self.case is None or cases is None:
                return {"input_ids": ids}  # [G, length]
            by_case = self.case(_padded([cases[index] for index in group], length, 0))
            return {"inputs_embeds": self.transformer.get_input_embeddings()(ids) + by_case}

        vectors: dict[int, Tensor] = {}
        for group in self._groups(lengths, tokens.ids.device.type):
            if self.rounding.is_packed():
                rows = self.rounding.run_packed([inputs([i], lengths[i]) for i in group])
            else:
                length = self.rounding.padded_length(lengths[group[0]])
                length = min(length, self._max_length or length)
                rows = self._run(inputs(group, length), [lengths[i] for i in group], length)
            vectors.update(zip(group, rows, strict=True))
        return self.layer_norm(torch.cat([vectors[index] for index in range(len(lengths))]))

    def _run(self, inputs: dict[str, Tensor], lengths: list[int], padded: int) -> list[Tensor]:
        """[n, d] for each of a group's segments, which have those `lengths`."""
        weight, mask = self.transformer.get_input_embeddings().weight, None
        if min(lengths) < padded:
            own = torch.tensor(lengths, device=weight.device)
            mask = (torch.arange(padded, device=weight.device) < own[:, None]).long()
        with self.rounding.autocast(), attention.WithoutCudnn():
            output = self.transformer(**inputs, attention_mask=mask).last_hidden_state
        return [row[:length] for row, length in zip(output.to(weight.dtype), lengths, strict=True)]

    def _groups(self, lengths: Sequence[int], device_type: str) -> list[list[int]]:
        """The segments that go through together, longest first."""
        share, limit = _MAX_PADDING.get(device_type, 0.5), _GROUP_PIECES.get(device_type, 32768)
        slack = 4
        if self.rounding.is_packed():  # nothing is padded
            share = 1
        elif self.rounding.is_predicting():  # rounding would magnify the effect of padding
            share = slack = 0
        groups: list[list[int]] = []
        for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
            longest = lengths[groups[-1][0]] if groups else 0
            similar = lengths[index] >= longest * (1 - share) - slack
            if groups and similar and (len(groups[-1]) + 1) * longest <= limit:
                groups[-1].append(index)
            else:
                groups.append([index])
        return groups


def _padded(rows: list[Tensor], length: int, value: int) -> Tensor:
    """[G, length]."""
    together = pad_sequence(rows, batch_first=True, padding_value=value)
    return nn.functional.pad(together, (0, length - together.shape[1]), value=value)


def _cases(tokens: Tokens) -> Tensor:
    """[N], the case of each piece's word."""
    cases = [[*map(_case, words), _UNCASED] for words in tokens.words]  # the last is for word -1
    pieces = zip(tokens.document.tolist(), tokens.word.tolist(), strict=True)
    return tokens.ids.new_tensor([cases[document][word] for document, word in pieces])


def _case(word: str) -> int:
    if len(word) > 1 and word.isupper():
        return _ALL_CAPITALS
    return _CAPITALISED if word[:1].isupper() else _UNCASED


def _max_length(transformer: PreTrainedModel) -> int | None:
    positions = getattr(transformer.config, "max_position_embeddings", None)
    if not positions:
        return None
    # RoBERTa and its kin count positions from just after the padding id.
    first = getattr(getattr(transformer, "embeddings", None), "padding_idx", -1) + 1
    return positions - first


def _keep_lowest(config: PretrainedConfig, count: int) -> None:
    depth = config.num_hidden_layers
    if not 0 < count <= depth:
        raise ConfigurationError(f"layers is {count}, but the encoder has {depth} layers")
    config.num_hidden_layers = count
    if kinds := getattr(config, "layer_types", None):
        config.layer_types = kinds[:count]


def _freeze(transformer: PreTrainedModel, count: int) -> None:
    depth = transformer.config.num_hidden_layers
    stacks = [m for m in transformer.modules() if isinstance(m, nn.ModuleList) and len(m) == depth]
    if not stacks or not 0 < count <= depth:
        raise ConfigurationError(f"frozen_layers is {count}, but the encoder has {depth} layers")
    getattr(transformer, "embeddings", transformer.get_input_embeddings()).requires_grad_(False)
    stacks[0][:count].requires_grad_(False)
