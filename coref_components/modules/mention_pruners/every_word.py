"""No mention pruning, as in a word-level model."""

import torch
from torch import Tensor

from coref_components.modules.mention_pruners.base import MentionPruner
from coref_components.modules.words import Words
from coref_components.structures import Tokens


@MentionPruner.register("every_word")
class EveryWord(MentionPruner):
    """Each single word that is a legal span, whatever its score. Registered as `every_word`."""

    def __init__(self) -> None:  # it has no budget, and so takes none of the base's options
        super().__init__()

    def forward(self, band: Tensor, tokens: Tokens) -> Tensor:
        """Spans [K, 2]."""
        spans = Words(tokens).pieces
        spans = spans[spans[:, 1] - spans[:, 0] < band.shape[1]]
        return spans[band[spans[:, 0], spans[:, 1] - spans[:, 0]] > -torch.inf]
