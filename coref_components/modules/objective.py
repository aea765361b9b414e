"""What training minimises."""

from dataclasses import dataclass, replace

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor

from coref_components.common.options import one_of
from coref_components.data.batch import Batch
from coref_components.nn.losses import category_losses, marginal_loss
from coref_components.structures import Mentions, Pairs, Ranking

# Sampled negatives for each kept span. Only their noise depends on this, not the expected loss.
_NEGATIVES_PER_SPAN = 2


@dataclass(frozen=True)
class MentionSample:
    """Spans for the mention loss. `weights` make the sum an estimate for all candidates."""

    spans: Tensor  # [S, 2]
    document: Tensor  # [S]
    scores: Tensor  # [S]
    weights: Tensor  # [S]


@dataclass(frozen=True)
class Scores:
    """Everything that one forward pass computed."""

    mentions: Mentions
    ranking: Ranking  # the final one
    before_merger: Ranking
    before_hoi: Ranking
    shared: Tensor  # [K, c], from the last scoring round
    expert: Tensor | None  # [K, c], from the last scoring round
    sample: MentionSample | None = None

    def without_hoi(self) -> "Scores":
        """Decodes as the same model would with `use_hoi: false`."""
        return replace(self, ranking=self.before_hoi)


def sample_candidates(band: Tensor, certain: Tensor, kept: int) -> tuple[Tensor, Tensor]:
    """Spans [S, 2] and their weights [S]: the `certain` [N, W] ones and a sample of the others.

    A span's chance grows with its gradient, and its weight is the inverse of that chance.
    """
    merit = (band.sigmoid() + 1e-4) * ((band > -torch.inf) & ~certain)
    chance = (merit * (_NEGATIVES_PER_SPAN * kept) / merit.sum().clamp(min=1e-9)).clamp(max=1)
    chance.masked_fill_(certain, 1)
    starts, widths = (torch.rand_like(chance) < chance).nonzero().unbind(1)
    return torch.stack([starts, starts + widths], dim=1), 1 / chance[starts, widths]


def gold_pairs(cluster: Tensor, pairs: Pairs) -> Tensor:
    """[R, c], true for the candidates that share their row's gold `cluster` [K]."""
    own = cluster[pairs.rows, None]
    return pairs.mask & (own >= 0) & (own == cluster[pairs.antecedents])


class Objective:
    """The marginal loss of the final ranking, plus the terms that are switched on."""

    def __init__(
        self,
        *,
        categories: int,
        has_merger: bool,
        task_loss: bool,
        dual_loss: bool,
        mention_loss_weight: float,
        reduction: str,
    ) -> None:
        if task_loss and not categories:
            raise ConfigurationError("task_loss trains experts: add a router, or turn it off")
        if dual_loss and not has_merger:
            raise ConfigurationError("dual_loss needs a merger: add one, or turn it off")
        self._categories = categories
        self._task_loss = task_loss
        self._dual_loss = dual_loss
        self.mention_loss_weight = mention_loss_weight
        self._mean = one_of("loss_reduction", reduction, "sum", "mean") == "mean"

    def combine(self, losses: list[Tensor]) -> Tensor:
        """One loss from those of several windows."""
        return torch.stack(losses).mean() if self._mean else torch.stack(losses).sum()

    def __call__(self, scores: Scores, batch: Batch) -> Tensor:
        mentions, pairs = scores.mentions, scores.ranking.pairs
        gold = gold_pairs(batch.gold_clusters(mentions.spans), pairs)

        losses = marginal_loss(scores.ranking.scores, gold)  # [K]
        if self._dual_loss and scores.before_merger is not scores.ranking:
            losses = losses + marginal_loss(scores.before_merger.scores, gold)
        if self._task_loss and scores.expert is not None and pairs.category is not None:
            shared = Ranking.masked(pairs, pairs.prior + scores.shared).scores
            expert = Ranking.masked(pairs, pairs.prior + scores.expert).scores
            by_category = category_losses(expert, gold, pairs.category, self._categories)
            losses = losses + marginal_loss(shared, gold) + by_category.sum(dim=1)

        counts = mentions.counts
        weights = losses.new_tensor(
            [1 / (max(count, 1) * len(counts)) if self._mean else 1.0 for count in counts]
        )
        loss = (losses * weights[mentions.document]).sum()
        if (sample := scores.sample) is not None:
            is_gold = (batch.gold_clusters(sample.spans) >= 0).to(sample.scores.dtype)
            loss = loss + self.mention_loss_weight * (
                torch.nn.functional.binary_cross_entropy_with_logits(
                    sample.scores,
                    is_gold,
                    sample.weights * weights[sample.document],
                    reduction="sum",
                )
            )
        return loss
