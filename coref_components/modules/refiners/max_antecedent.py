"""The best antecedent, as in coref-hoi's code."""

from torch import Tensor

from coref_components.modules.refiners.base import HOIRefiner
from coref_components.structures import Mentions, Ranking


@HOIRefiner.register("max_antecedent")
class MaxAntecedent(HOIRefiner):
    """The best antecedent; ε is the mention itself. Registered as `max_antecedent`."""

    def summarize(self, mentions: Mentions, ranking: Ranking) -> Tensor:
        """[K, D], the vector of each mention's link."""
        return mentions.vectors[ranking.links()]
