"""Where each kind of part stands in a model, and in its config."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, NamedTuple

from torch import nn

from coref_components import registry
from coref_components.testing import contracts

Config = dict[str, Any]
CHECKED = "checked"  # the name of a loss or a classifier under test


class Placement(NamedTuple):
    """How to put a part into the tiny model, find it there, and check one call of it."""

    keys: Callable[[Config, Config], Config]  # from the part's config and the tiny model's
    find: Callable[[registry.CorefModel], nn.Module]
    contract: Callable[[Any, contracts.Inputs], object]


def _under(key: str, contract: Callable[[Any, contracts.Inputs], object], **more: Any) -> Placement:
    return Placement(lambda part, model: {key: part, **more}, attrgetter(key), contract)


def _on_tiny_encoder(config: Any, folder: str) -> Any:
    """`config` with `folder` for every `model_name`, so that nothing is downloaded."""
    if not isinstance(config, dict):
        return config
    return {
        key: folder if key == "model_name" else _on_tiny_encoder(value, folder)
        for key, value in config.items()
    }


def _as_encoder(part: Config, model: Config) -> Config:
    return {"encoder": _on_tiny_encoder(part, model["encoder"]["model_name"])}


def _as_loss(part: Config, model: Config) -> Config:
    """With a router and a merger, so that every stage of `Scores` is there."""
    merger = {"type": "sequential", "hidden_size": 8}
    return {"losses": {CHECKED: part}, "router": {"type": "random", "count": 2}, "merger": merger}


PLACEMENTS: dict[type, Placement] = {
    registry.Encoder: Placement(_as_encoder, attrgetter("encoder"), contracts.encoder),
    registry.SpanExtractor: _under("extractor", contracts.extractor),
    registry.MentionPruner: _under("mention_pruner", contracts.mention_pruner),
    registry.AntecedentPruner: _under("antecedent_pruner", contracts.antecedent_pruner),
    registry.AntecedentScorer: _under("scorer", contracts.scorer),
    registry.ExpertRouter: _under("router", contracts.router, task_loss=True),
    registry.HOIRefiner: _under("refiner", contracts.refiner),
    registry.ClusterMerger: _under("merger", contracts.merger),
    registry.Decoder: _under("decoder", contracts.decoder),
    registry.PairFeature: Placement(
        lambda part, model: {"scorer": model["scorer"] | {"features": [part]}},
        attrgetter("scorer.features.parts.0"),
        contracts.pair_feature,
    ),
    registry.Classifier: Placement(
        lambda part, model: {"classifiers": {CHECKED: part}},
        attrgetter("classifiers.0"),
        contracts.classifier,
    ),
    registry.Loss: Placement(_as_loss, lambda model: model.objective.terms[-1], contracts.loss),
}
