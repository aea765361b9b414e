"""The one way of scoring that validation, the analyses, comparisons and studies share."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from torch import Tensor

from coref_components.common.errors import InputError
from coref_components.document import Cluster
from coref_components.metrics.contingency import Contingency, mention_table
from coref_components.metrics.counts import ALL_METRICS, document_counts
from coref_components.metrics.matching import MATCHES
from coref_components.metrics.pairing import Pairing, Side
from coref_components.reports.scores import metric_name

logger = logging.getLogger(__name__)

ZEROS = ("dependent", "linear", "drop")
Paired = tuple[Sequence[Cluster], ...]  # one document's key and response


@dataclass(frozen=True)
class MetricSetting:
    """When two mentions are the same, and which take part. `Pairing` explains the fields."""

    match: str = "exact"
    drop_singletons: bool = False
    zeros: str = "dependent"

    def __post_init__(self) -> None:
        for name, allowed in (("match", MATCHES), ("zeros", ZEROS)):
            if (value := getattr(self, name)) not in allowed:
                raise InputError(f"{name} must be one of {', '.join(allowed)}, not {value!r:.60}")
        if not isinstance(self.drop_singletons, bool):
            raise InputError(f"drop_singletons is true or false, not {self.drop_singletons!r:.60}")

    @classmethod
    def of_config(cls, config: Mapping[str, Any]) -> "MetricSetting":
        """What a training config validates with. It sees no zeros unless its reader does."""
        model = config.get("model") or {}
        main = {"type": "coref_scores", "drop_singletons": model.get("drop_singletons", False)}
        own = (model.get("metrics") or {}).get("coref") or main
        if not isinstance(own, Mapping) or own.get("type") != "coref_scores":
            own = {}
        return cls(
            own.get("match", cls.match),
            bool(own.get("drop_singletons")),
            own.get("zeros", cls.zeros) if reads_empty_nodes(config) else "drop",
        )

    @classmethod
    def shared(
        cls, configs: Mapping[str, Mapping[str, Any]], chosen: Mapping[str, Any]
    ) -> "MetricSetting":
        """One setting for all the named `configs`: the first one's, with the `chosen` fields.

        Zeros count if they do for any. A warning names each system that validates otherwise.
        """
        if unknown := set(chosen) - set(vars(cls())):
            raise InputError(f"a metric has no key {min(unknown)!r}")
        own = {name: cls.of_config(config) for name, config in configs.items()}
        setting = next(iter(own.values()), cls())
        zeros = next((each.zeros for each in own.values() if each.zeros != "drop"), setting.zeros)
        setting = replace(setting, **{"zeros": zeros, **chosen})
        for name, each in own.items():
            if replace(each, **chosen) != setting:
                logger.warning("%s validates with %s, but is scored with %s", name, each, setting)
        return setting

    def __str__(self) -> str:
        return metric_name(vars(self))

    def pair(self, key: Sequence[Side], response: Sequence[Side]) -> list[Paired]:
        """Each document's clusters on both sides, in which mentions that match are equal."""
        pairing = Pairing(self.match, self.drop_singletons, self.zeros)
        return [pairing.clusters(*sides) for sides in zip(key, response, strict=True)]

    def count(self, paired: Sequence[Paired], metrics: Sequence[str] = ALL_METRICS) -> Tensor:
        """[documents, metrics, 4], from what `pair` gives."""
        key, response = (mention_table(own[side] for own in paired) for side in (0, 1))
        table = Contingency.build(key, response, len(paired), self.drop_singletons)
        return document_counts(table, metrics)


def reads_empty_nodes(config: Mapping[str, Any]) -> bool:
    """Whether the model of a training config takes CoNLL-U's zeros, as words or on verbs."""
    reader = config.get("validation_dataset_reader") or config.get("dataset_reader") or {}
    return bool(reader.get("empty_nodes") or reader.get("zeros_on_verbs"))
