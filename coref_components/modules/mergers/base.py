"""The `ClusterMerger` interface."""

from allennlp.common import Registrable
from torch import Tensor, nn

from coref_components.structures import Mentions, Ranking


class ClusterMerger(nn.Module, Registrable):
    """Adjusts the ranking once, at the end, with what it knows of whole clusters.

    A subclass writes `forward`. Its constructor may take `input_dim`, the size of a mention vector.
    """

    def forward(self, mentions: Mentions, ranking: Ranking) -> Tensor:
        """[K, c], the scores to add. Masked slots are ignored. K and c are never 0."""
        raise NotImplementedError
