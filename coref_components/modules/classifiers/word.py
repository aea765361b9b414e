"""A tagger."""

from torch import Tensor

from coref_components.modules.classifiers.base import Classifier
from coref_components.nn.layers import linear
from coref_components.structures import Mentions, Tokens


@Classifier.register("word")
class WordClassifier(Classifier):
    """A linear layer over each word's first piece. Registered as `word`."""

    level = "word"

    def __init__(
        self,
        name: str,
        labels: list[str],
        token_dim: int,
        *,
        weight: float = 1.0,
        optional: bool = False,
    ) -> None:
        super().__init__(name, labels, weight=weight, optional=optional)
        self.output = linear(token_dim, len(labels))

    def forward(self, tokens: Tokens, mentions: Mentions) -> Tensor:
        """[words, labels]"""
        return self.output(tokens.vectors.index_select(0, tokens.first_pieces()))
