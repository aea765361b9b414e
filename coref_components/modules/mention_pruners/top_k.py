"""The mention pruning of start-to-end."""

import torch
from torch import Tensor

from coref_components.modules.mention_pruners.base import MentionPruner, best_first
from coref_components.structures import Tokens


@MentionPruner.register("top_k")
class TopKPruner(MentionPruner):
    """The best spans, which may cross. Registered as `top_k`."""

    def forward(self, band: Tensor, tokens: Tokens) -> Tensor:
        """Spans [K, 2], within each document's budget."""
        spans, document = best_first(band, tokens)
        rank = torch.arange(len(spans), device=band.device) - torch.searchsorted(document, document)
        return spans[rank < spans.new_tensor(self.budgets(tokens))[document]]
