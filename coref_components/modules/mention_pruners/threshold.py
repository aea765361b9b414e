"""The mention pruning of Maverick."""

import torch
from torch import Tensor

from coref_components.modules.mention_pruners.base import MentionPruner
from coref_components.structures import Tokens


@MentionPruner.register("threshold")
class ThresholdPruner(MentionPruner):
    """Every span that scores above `min_score`, however many. Registered as `threshold`.

    With the model's `keep_gold_mentions`, a training document that has gold spans keeps only those.
    """

    def __init__(self, *, min_score: float = 0.0) -> None:
        super().__init__()
        self._min_score = min_score

    def forward(self, band: Tensor, tokens: Tokens) -> Tensor:
        """Spans [K, 2]."""
        starts, widths = (band > self._min_score).nonzero().unbind(1)
        is_gold, document = band[starts, widths].isposinf(), tokens.document[starts]
        kept = is_gold | ~torch.isin(document, document[is_gold])
        return torch.stack([starts, starts + widths], dim=1)[kept]
