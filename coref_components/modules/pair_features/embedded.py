"""A list of pair features, as one vector."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from coref_components.modules.pair_features.base import PairFeature
from coref_components.modules.part import build_part
from coref_components.nn.layers import embedding
from coref_components.structures import Mentions, Pairs


class EmbeddedFeatures(nn.Module):
    """Builds each feature of `configs`, and learns embeddings of `size` for its values.

    The embeddings start with the deviation `std`. Each feature may take any of `supplied`.
    """

    def __init__(
        self, configs: Sequence[str | Mapping[str, Any]], size: int, std: float, **supplied: Any
    ) -> None:
        super().__init__()
        self.tables = nn.ModuleDict()
        features = []
        for index, config in enumerate(configs):
            if config in configs[:index]:
                continue
            features.append(feature := build_part(PairFeature, config, **supplied))
            name = config if isinstance(config, str) else config["type"]
            if feature.size < 1:
                raise ConfigurationError(f"the pair feature {name} must set its `size`")
            # Archives know a table by its feature's name, where torch allows that as a key.
            key = f"feature_{index}" if "." in name or hasattr(self.tables, name) else name
            self.tables[key] = embedding(feature.size, size, std)
        self.parts = nn.ModuleList(features)
        self.output_dim = size * len(features)
        self._features = features

    def prepare(self, mentions: Mentions) -> list[Any]:
        """Each feature's state."""
        return [feature.prepare(mentions) for feature in self._features]

    def forward(self, states: list[Any], pairs: Pairs, row: Tensor, slot: Tensor) -> Tensor:
        """[P, output_dim] for the P pairs at (`row`, `slot`)."""
        parts = zip(self.tables.values(), self._features, states, strict=True)
        return torch.cat(
            [table(feature(state, pairs)[row, slot]) for table, feature, state in parts], dim=1
        )
