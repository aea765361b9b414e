from torch import Tensor, nn

from coref_components import HOIRefiner, Mentions, Ranking, Scores


@HOIRefiner.register("anaphoric")
class AnaphoricRefiner(HOIRefiner):
    """Takes on the best antecedent's vector as far as a mention seems to have an antecedent."""

    def __init__(self, input_dim: int) -> None:
        super().__init__(input_dim)
        self.is_anaphor = nn.Linear(input_dim, 1)

    def summarize(self, mentions: Mentions, ranking: Ranking) -> Tensor:
        belief = self.is_anaphor(mentions.vectors).sigmoid()  # [K, 1]
        return belief * mentions.vectors[ranking.links()] + (1 - belief) * mentions.vectors

    def own_losses(self, scores: Scores) -> dict[str, Tensor]:
        logits, truth = self._against_gold(scores)
        losses = nn.functional.binary_cross_entropy_with_logits(logits, truth, reduction="none")
        return {"anaphor": scores.total(losses)}

    def own_metrics(self, scores: Scores) -> dict[str, Tensor]:
        logits, truth = self._against_gold(scores)
        return {"anaphor_accuracy": (logits > 0) == truth}

    def _against_gold(self, scores: Scores) -> tuple[Tensor, Tensor]:
        logits = self.is_anaphor(scores.unrefined.vectors).squeeze(1)  # [K]
        has_antecedent = scores.gold.pairs(scores.mentions, scores.ranking.pairs).any(dim=1)
        return logits, has_antecedent.to(logits.dtype)
