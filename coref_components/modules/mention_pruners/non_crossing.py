"""The mention pruning of coarse-to-fine."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
from torch import Tensor

from coref_components.modules.mention_pruners.base import MentionPruner, best_first
from coref_components.structures import Tokens


@MentionPruner.register("non_crossing")
class NonCrossingPruner(MentionPruner):
    """From the best span down, each that crosses no kept one. Registered as `non_crossing`."""

    def forward(self, band: Tensor, tokens: Tokens) -> Tensor:
        """Spans [K, 2], within each document's budget."""
        # The walk is sequential, so it runs on the host, after one copy for the whole batch.
        spans = best_first(band, tokens)[0].cpu().numpy()
        kept: list[tuple[int, int]] = []
        first = 0
        for (start, stop), budget in zip(tokens.ranges, self.budgets(tokens), strict=True):
            # The documents are in order, so a binary search finds where one ends.
            last = int(np.searchsorted(spans[:, 0], stop))
            own = _non_crossing(spans[first:last] - start, stop - start)
            kept += [(start + a, start + b) for a, b in islice(own, budget)]
            first = last
        return tokens.word.new_tensor(kept).reshape(-1, 2)


def _non_crossing(spans: np.ndarray, pieces: int) -> Iterator[tuple[int, int]]:
    furthest_end, earliest_start = [-1] * pieces, [pieces] * pieces
    blocks = (spans[first : first + 1024].tolist() for first in range(0, len(spans), 1024))
    for start, end in chain.from_iterable(blocks):
        if start == end or (
            max(furthest_end[start + 1 : end + 1]) <= end
            and min(earliest_start[start:end]) >= start
        ):
            furthest_end[start] = max(furthest_end[start], end)
            earliest_start[end] = min(earliest_start[end], start)
            yield start, end
