"""Types for mentions."""

from typing import Any, Optional

from allennlp.common.checks import ConfigurationError
from torch import Tensor

from coref_components.modules.classifiers.base import Classifier
from coref_components.nn.layers import linear
from coref_components.structures import Mentions, Tokens


@Classifier.register("mention")
class MentionClassifier(Classifier):
    """A linear layer over each mention's vector. Registered as `mention`.

    `unmarked` is one of the `labels`. A mention for which it is predicted gets no attribute.
    """

    level = "mention"

    def __init__(
        self,
        name: str,
        labels: list[str],
        input_dim: int,
        *,
        unmarked: Optional[str] = None,
        weight: float = 1.0,
        optional: bool = False,
    ) -> None:
        super().__init__(name, labels, weight=weight, optional=optional)
        if unmarked is not None and unmarked not in labels:
            raise ConfigurationError(f"unmarked is {unmarked!r}, which is no label of {name}")
        self._unmarked = unmarked
        self.output = linear(input_dim, len(labels))

    def forward(self, tokens: Tokens, mentions: Mentions) -> Tensor:
        """[K, labels]"""
        return self.output(mentions.vectors)

    def predict(self, tokens: Tokens, mentions: Mentions) -> list[Any]:
        """The best label for each of `mentions`, or None for the `unmarked` one."""
        return [None if own == self._unmarked else own for own in super().predict(tokens, mentions)]
