"""coref-hoi's state dicts. The keys that are present tell the method."""

import logging
from dataclasses import asdict, dataclass
from typing import Any

import torch
from transformers import AutoConfig, AutoTokenizer, PretrainedConfig

from coref_components.common.errors import InputError, located
from coref_components.formats.ontonotes import GENRES
from coref_components.importers.base import Imported, Renamer
from coref_components.storage import pretrained
from coref_components.storage.weights import read_weights

logger = logging.getLogger(__name__)

_FEATURES = {
    "speaker": "emb_same_speaker",
    "genre": "emb_genre",
    "segment": "emb_segment_distance",
    "distance": "emb_top_antecedent_distance",
}
_ATTENTION_HEAD_SIZE = 64
_ASSUMED = {
    "reduction": "cluster_reduce = max, as in the released weights (their default is mean)",
    "easy_cluster_first": "easy_cluster_first = false",
    "max_antecedent": "higher_order = attended_antecedent",
    "rounds": "one round, which is coref_depth = 2",
}


@dataclass(frozen=True)
class HigherOrder:
    """The settings of their training that leave no trace in the weights.

    Attributes:
        reduction: Their `cluster_reduce`, `max` or `mean`.
        easy_cluster_first: As they call it.
        max_antecedent: Their `higher_order` was that, and not `attended_antecedent`.
        rounds: Their `coref_depth`, less one.
    """

    reduction: str | None = None
    easy_cluster_first: bool = False
    max_antecedent: bool = False
    rounds: int | None = None


def convert(source: str, encoder: str, max_length: int, options: HigherOrder) -> Imported:
    """The model in the state dict at `source`. The log says what had to be assumed.

    `encoder` gives the tokenizer and the config, and `max_length` is their `max_segment_len`.
    """
    renamer = Renamer(read_weights(source))
    config = pretrained.load(AutoConfig, encoder, "encoder")
    tokenizer = pretrained.load(AutoTokenizer, encoder, "tokenizer")
    with located(source):
        _fit_encoder(config, renamer, encoder)
        renamer.encoder("bert")
        model = _coarse_to_fine(renamer)
        model |= _higher_order(renamer, model["extractor"]["feature_size"], options)
        weights = renamer.finish()
    logger.info("Assumed their pruning: 0.4 spans a piece, at most 3,900, and 50 antecedents.")
    segmenter = {"split": "sentences", "max_length": max_length, "boundaries": "piece"}
    return Imported(source, config, tokenizer, segmenter, model, weights, GENRES)


def _fit_encoder(config: PretrainedConfig, renamer: Renamer, name: str) -> None:
    pieces, size = renamer.peek("bert.embeddings.word_embeddings.weight").shape
    if pieces != config.vocab_size:
        raise InputError(
            f"it has {pieces} word pieces, and {name} has {config.vocab_size}; set --encoder"
        )
    if size != config.hidden_size:
        config.hidden_size, config.num_attention_heads = size, max(size // _ATTENTION_HEAD_SIZE, 1)
    config.intermediate_size = len(renamer.peek("bert.encoder.layer.0.intermediate.dense.weight"))
    layers = {key.split(".")[3] for key in renamer.theirs if key.startswith("bert.encoder.layer.")}
    config.num_hidden_layers = len(layers)


def _feedforward(renamer: Renamer, theirs: str, ours: str) -> int:
    renamer.layer(f"{theirs}.0", f"{ours}.hidden")
    renamer.layer(f"{theirs}.3", f"{ours}.output")
    return len(renamer.ours[f"{ours}.hidden.bias"])


def _pair_feedforward(renamer: Renamer, theirs: str, ours: str, feature_size: int) -> int:
    """Splits the first layer into its blocks. Returns the hidden size."""
    first = renamer.take(f"{theirs}.0.weight")
    size, rest = divmod(first.shape[1] - feature_size, 3)
    if rest:
        raise InputError(f"{theirs}.0.weight has the unexpected shape {list(first.shape)}")
    blocks = first.split([size, size, size, feature_size], dim=1)
    for name, block in zip(("left", "right", "product", "features"), blocks, strict=True):
        renamer.ours[f"{ours}.{name}.weight"] = block
    renamer.ours[f"{ours}.left.bias"] = renamer.take(f"{theirs}.0.bias")
    renamer.layer(f"{theirs}.3", f"{ours}.output")
    return len(first)


def _coarse_to_fine(renamer: Renamer) -> dict[str, Any]:
    width, features = renamer.peek("emb_span_width.weight").shape
    segments = len(renamer.peek("emb_segment_distance.weight"))
    tables = {
        "extractor.width": "emb_span_width",
        "extractor.width_prior.0": "emb_span_width_prior",
        "antecedent_pruner.distance": "emb_antecedent_distance_prior",
    } | {f"scorer.features.tables.{ours}": theirs for ours, theirs in _FEATURES.items()}
    for ours, theirs in tables.items():
        renamer.ours[f"{ours}.weight"] = renamer.take(f"{theirs}.weight")
    genres = renamer.ours["scorer.features.tables.genre.weight"]
    if len(genres) != len(GENRES):
        raise InputError(f"emb_genre has {len(genres)} rows, not OntoNotes' {len(GENRES)}")
    # Our first two rows are for padding and for an unknown genre, which is read as newswire.
    newswire = genres[GENRES.index("nw")].expand(2, -1)
    renamer.ours["scorer.features.tables.genre.weight"] = torch.cat([newswire, genres])

    renamer.layer("mention_token_attn", "extractor.attention")
    renamer.layer("coarse_bilinear", "antecedent_pruner.bilinear")
    renamer.layer("antecedent_distance_score_ffnn", "antecedent_pruner.distance_score")
    _feedforward(renamer, "span_width_score_ffnn", "extractor.width_prior.1")
    mention_size = _feedforward(renamer, "span_emb_score_ffnn", "extractor.mention")
    pair_size = _pair_feedforward(renamer, "coref_score_ffnn", "scorer.ffnn", 4 * features)
    return {
        "max_span_width": width,
        "extractor": {"type": "attended", "hidden_size": mention_size, "feature_size": features},
        "mention_pruner": {"type": "non_crossing", "ratio": 0.4, "max_spans": 3900},
        "antecedent_pruner": {"type": "coarse_to_fine", "feature_size": features},
        "scorer": {
            "type": "feedforward",
            "hidden_size": pair_size,
            "feature_size": features,
            "max_segments": segments,
        },
    }


def _higher_order(renamer: Renamer, features: int, options: HigherOrder) -> dict[str, Any]:
    def has(layer: str) -> bool:
        return any(name.startswith(f"{layer}.") for name in renamer.theirs)

    if has("cluster_score_ffnn"):
        return _merger(renamer, features, options)
    if not has("gate_ffnn"):
        _settle(options, "coarse-to-fine with no higher-order inference")
        return {}
    # Their gate weighs the summary and ours the mention: sigmoid(-x) = 1 - sigmoid(x).
    for kind in ("weight", "bias"):
        renamer.ours[f"refiner.gate.{kind}"] = -renamer.take(f"gate_ffnn.{kind}")
    if has("span_attn_ffnn"):
        renamer.layer("span_attn_ffnn", "refiner.attention")
        _settle(options, "span clustering", "rounds")
        refiner = "span_clustering"
    else:
        _settle(options, "an antecedent refiner", "max_antecedent", "rounds")
        refiner = "max_antecedent" if options.max_antecedent else "attended_antecedent"
    return {"refiner": {"type": refiner, "rounds": options.rounds or 1}}


def _merger(renamer: Renamer, features: int, options: HigherOrder) -> dict[str, Any]:
    _settle(options, "cluster merging", "reduction", "easy_cluster_first")
    renamer.ours["merger.scorer.size.weight"] = renamer.take("emb_cluster_size.weight")
    size = _pair_feedforward(renamer, "cluster_score_ffnn", "merger.scorer.ffnn", features)
    merger = {
        "type": "easy_first" if options.easy_cluster_first else "sequential",
        "reduction": options.reduction or "max",
        "hidden_size": size,
        "feature_size": features,
    }
    return {"merger": merger, "dual_loss": True}


def _settle(options: HigherOrder, method: str, *applicable: str) -> None:
    """Refuses the options that are not `applicable` to `method`, and says what it assumes."""
    given = {name for name, value in asdict(options).items() if value}
    # Earlier releases took a reduction for any method.
    if strays := sorted(given - {*applicable, "reduction"}):
        raise InputError(f"the weights are those of {method}, which has no {_flag(strays[0])}")
    logger.info("The weights are those of %s.", method)
    for name in applicable:
        if name not in given:
            logger.warning("Assumed %s; if not, give %s.", _ASSUMED[name], _flag(name))


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")
