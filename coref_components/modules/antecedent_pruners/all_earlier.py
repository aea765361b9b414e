"""No antecedent pruning, as in start-to-end."""

import torch

from coref_components.modules.antecedent_pruners.base import AntecedentPruner
from coref_components.structures import Mentions, Pairs


@AntecedentPruner.register("all")
class AllEarlier(AntecedentPruner):
    """Every earlier mention of the document. Registered as `all`.

    Without `mention_scores`, as in Maverick, a pair's prior is 0.
    """

    def __init__(self, *, mention_scores: bool = True) -> None:
        super().__init__()
        self._mention_scores = mention_scores

    def forward(self, mentions: Mentions) -> Pairs:
        """Slot j of a row holds its document's mention j."""
        rows = torch.arange(len(mentions), device=mentions.spans.device)
        slots = rows[: max(mentions.counts) - 1]
        mask = slots < mentions.position[:, None]  # [K, c]
        antecedents = torch.minimum((rows - mentions.position)[:, None] + slots, rows[:, None])
        own = mentions.scores if self._mention_scores else torch.zeros_like(mentions.scores)
        prior = own[:, None] + own[antecedents]
        return Pairs(rows, antecedents, mask, prior)
