"""Types for mentions."""

from torch import Tensor

from coref_components.modules.classifiers.base import Classifier
from coref_components.nn.layers import linear
from coref_components.structures import Mentions, Tokens


@Classifier.register("mention")
class MentionClassifier(Classifier):
    """A linear layer over each mention's vector. Registered as `mention`."""

    level = "mention"

    def __init__(
        self,
        name: str,
        labels: list[str],
        input_dim: int,
        *,
        weight: float = 1.0,
        optional: bool = False,
    ) -> None:
        super().__init__(name, labels, weight=weight, optional=optional)
        self.output = linear(input_dim, len(labels))

    def forward(self, tokens: Tokens, mentions: Mentions) -> Tensor:
        """[K, labels]"""
        return self.output(mentions.vectors)
