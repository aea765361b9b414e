from torch import Tensor

from coref_components import HOIRefiner, Mentions, Ranking


@HOIRefiner.register("best_antecedent")
class BestAntecedent(HOIRefiner):
    """Refines each mention with the vector of its best antecedent."""

    def summarize(self, mentions: Mentions, ranking: Ranking) -> Tensor:
        return mentions.vectors[ranking.links()]
