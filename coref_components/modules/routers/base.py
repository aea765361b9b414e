"""The `ExpertRouter` interface."""

from typing import Any

import torch
from allennlp.common import Registrable
from torch import Tensor, nn

from coref_components.structures import Mentions, Pairs

_ROWS_PER_CHUNK = 512


class ExpertRouter(nn.Module, Registrable):
    """Puts each pair of mentions in one of its `categories`, each of which gets an expert.

    A subclass sets `categories` and writes `forward`. Its constructor may take `input_dim`.
    """

    categories: tuple[str, ...] = ()

    def prepare(self, mentions: Mentions) -> Any:
        """The `state` that `forward` gets, computed once. By default, the mentions."""
        return mentions

    def forward(self, state: Any, pairs: Pairs) -> Tensor:
        """Long [R, c], indices into `categories`. Masked slots are ignored."""
        raise NotImplementedError

    def label(self, mentions: Mentions, pairs: Pairs) -> Tensor:
        """[K, c], with 0 in masked slots."""
        if not pairs.mask.numel():
            return torch.zeros_like(pairs.antecedents)
        state = self.prepare(mentions)
        labels = torch.cat([self(state, chunk) for chunk in pairs.chunks(_ROWS_PER_CHUNK)])
        return labels.masked_fill(~pairs.mask, 0)
