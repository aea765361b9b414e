"""The `AntecedentScorer` interface, and experts made of any scorer."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
from allennlp.common import Registrable
from torch import Tensor, nn

from coref_components.structures import Mentions, Pairs


class ChunkedScorer(nn.Module):
    """Per-mention work is done once in `prepare`; `forward` then runs on chunks of rows."""

    def prepare(self, mentions: Mentions) -> Any:
        """The `state` that `forward` gets. By default, the mentions."""
        return mentions

    def chunk_size(self, pairs: Pairs) -> int:
        """How many rows `forward` takes at a time. Results must not depend on it."""
        return max(1, 4096 // pairs.mask.shape[1])


class AntecedentScorer(ChunkedScorer, Registrable):
    """Scores pairs of mentions from their vectors and metadata.

    A subclass writes `forward`. Its constructor may take `input_dim` (the size of a mention
    vector), `endpoint_slices` and `num_genres`, which the model supplies.
    """

    def forward(self, state: Any, pairs: Pairs) -> Tensor:
        """Scores [R, c], added to `pairs.prior`. Masked slots are ignored. R and c are never 0."""
        raise NotImplementedError

    @classmethod
    def with_experts(cls, factory: Callable[[], "AntecedentScorer"], count: int) -> ChunkedScorer:
        """A scorer whose `forward` gives (shared, expert) scores, each [R, c]."""
        return IndependentExperts(factory, count)


class IndependentExperts(ChunkedScorer):
    """A shared scorer, and another copy for each category."""

    def __init__(self, factory: Callable[[], AntecedentScorer], count: int) -> None:
        super().__init__()
        self.shared = factory()
        self.experts: Any = nn.ModuleList(factory() for _ in range(count))

    def prepare(self, mentions: Mentions) -> list[Any]:
        return [scorer.prepare(mentions) for scorer in (self.shared, *self.experts)]

    def chunk_size(self, pairs: Pairs) -> int:
        return self.shared.chunk_size(pairs)

    def forward(self, states: list[Any], pairs: Pairs) -> tuple[Tensor, Tensor]:
        shared = self.shared(states[0], pairs)
        routed = torch.zeros_like(shared)
        for category, (expert, state) in enumerate(zip(self.experts, states[1:], strict=True)):
            own = pairs.mask & (pairs.category == category)
            routed = torch.where(own, expert(state, replace(pairs, mask=own)), routed)
        return shared, routed
