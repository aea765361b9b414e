"""A tiny encoder with random weights, and a tiny model on top of it."""

import string
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import AutoModel, BertConfig, PretrainedConfig, PreTrainedTokenizerFast

_SPECIAL = {"pad": "[PAD]", "unk": "[UNK]", "cls": "[CLS]", "sep": "[SEP]"}


def write_encoder(
    folder: Path, words: Iterable[str], config: PretrainedConfig | None = None
) -> str:
    """Each of `words` is one piece, and other words are spelled out."""
    characters = string.ascii_lowercase + string.digits + string.punctuation
    pieces = [*_SPECIAL.values(), *characters, *(f"##{c}" for c in characters if c.isalnum())]
    pieces = list(dict.fromkeys([*pieces, *map(str.lower, words)]))
    backend = Tokenizer(models.WordPiece({p: i for i, p in enumerate(pieces)}, unk_token="[UNK]"))
    backend.normalizer = normalizers.BertNormalizer()
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    backend.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokens = {f"{role}_token": token for role, token in _SPECIAL.items()}
    PreTrainedTokenizerFast(tokenizer_object=backend, **tokens).save_pretrained(folder)

    config = config or BertConfig(
        hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32
    )
    config.vocab_size, config.pad_token_id = len(pieces), 0
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)


def tiny_config(encoder: str, **model: Any) -> dict[str, Any]:
    """A coarse-to-fine model, in which `model` replaces or adds keys."""
    return {
        "dataset_reader": {
            "type": "coref_documents",
            "model_name": encoder,
            "segmenter": {"max_length": 24},
        },
        "model": {
            "type": "coref_components",
            "encoder": {"model_name": encoder},
            "max_span_width": 5,
            "extractor": {"type": "attended", "hidden_size": 12, "feature_size": 4},
            "mention_pruner": {"type": "non_crossing"},
            "antecedent_pruner": {"type": "coarse_to_fine", "max_antecedents": 6},
            "scorer": {"type": "feedforward", "hidden_size": 12, "feature_size": 4},
            **model,
        },
    }
