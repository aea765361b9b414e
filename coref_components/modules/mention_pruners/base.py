"""The `MentionPruner` interface."""

from typing import Optional

import torch
from allennlp.common import Registrable
from torch import Tensor, nn

from coref_components.common.options import one_of, positive
from coref_components.structures import Tokens


class MentionPruner(nn.Module, Registrable):
    """Keeps `ratio` spans `per` piece or word of each document.

    It keeps at most `max_spans`, and at least `min_spans` where there are that many.
    """

    def __init__(
        self,
        *,
        ratio: float = 0.4,
        per: str = "piece",
        min_spans: int = 0,
        max_spans: Optional[int] = None,
    ) -> None:
        super().__init__()
        positive(ratio=ratio, max_spans=max_spans)
        self._ratio = ratio
        self._per_word = one_of("per", per, "piece", "word") == "word"
        self._min_spans = min_spans
        self._max_spans = max_spans

    def forward(self, band: Tensor, tokens: Tokens) -> Tensor:
        """Spans [K, 2], in any order, from scores [N, W] that are -inf where a span is illegal."""
        raise NotImplementedError

    def budgets(self, tokens: Tokens) -> list[int]:
        """How many spans each document may keep."""
        sizes = map(len, tokens.words) if self._per_word else tokens.lengths
        budgets = [max(int(self._ratio * size), self._min_spans) for size in sizes]
        return [min(budget, self._max_spans or budget) for budget in budgets]


def best_first(band: Tensor, tokens: Tokens) -> tuple[Tensor, Tensor]:
    """The legal spans [S, 2], by document and then by falling score; and their documents [S].

    Ties go to the earlier span.
    """
    starts, widths = (band > -torch.inf).nonzero().unbind(1)
    by_score = band[starts, widths].argsort(descending=True, stable=True)
    document, by_document = tokens.document[starts[by_score]].sort(stable=True)
    return torch.stack([starts, starts + widths], dim=1)[by_score[by_document]], document
