"""No antecedent pruning, as in start-to-end."""

import torch

from coref_components.modules.antecedent_pruners.base import AntecedentPruner
from coref_components.structures import Mentions, Pairs


@AntecedentPruner.register("all")
class AllEarlier(AntecedentPruner):
    """Every earlier mention of the document. Registered as `all`."""

    def forward(self, mentions: Mentions) -> Pairs:
        """Slot j of a row holds its document's mention j."""
        rows = torch.arange(len(mentions), device=mentions.spans.device)
        slots = rows[: max(mentions.counts) - 1]
        mask = slots < mentions.position[:, None]  # [K, c]
        antecedents = torch.minimum((rows - mentions.position)[:, None] + slots, rows[:, None])
        prior = mentions.scores[:, None] + mentions.scores[antecedents]
        return Pairs(rows, antecedents, mask, prior)
