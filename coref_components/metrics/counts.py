"""Each metric as four counts that add up over documents, and the scores that follow from them.

The counts are recall's numerator and denominator, then precision's.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from coref_components.metrics.assignment import best_alignment
from coref_components.metrics.contingency import Contingency

Fraction = tuple[Tensor, Tensor]  # [B] twice

CONLL_METRICS = ("muc", "b_cubed", "ceaf_e")
STANDARD_METRICS = (*CONLL_METRICS, "lea", "mentions")
_BLANC_PARTS = ("coreference_links", "non_coreference_links")
ALL_METRICS = (*STANDARD_METRICS, "ceaf_m", *_BLANC_PARTS)
SCORES = (*STANDARD_METRICS, "ceaf_m", "blanc")


def metrics_for(scores: Sequence[str]) -> tuple[str, ...]:
    """What to count for `scores` and for the CoNLL average, whose metrics come first."""
    parts = (part for name in scores for part in (_BLANC_PARTS if name == "blanc" else [name]))
    return tuple(dict.fromkeys([*CONLL_METRICS, *parts]))


def _links(size: Tensor) -> Tensor:
    return size * (size - 1) / 2


def _mentions(table: Contingency) -> Fraction:
    return table.sum_cells(table.count), table.sum_key(table.key.size)


def _muc(table: Contingency) -> Fraction:
    return table.sum_cells(table.count - 1), table.sum_key(table.key.size - 1)


def _b_cubed(table: Contingency) -> Fraction:
    found = table.count**2 / table.key.size[table.row]
    return table.sum_cells(found), table.sum_key(table.key.size)


def _lea(table: Contingency) -> Fraction:
    size = table.key.size[table.row]
    linked = size * _links(table.count) / _links(size).clamp(min=1)
    self_linked = (size == 1) & (table.response.size[table.column] == 1)
    return table.sum_cells(linked + self_linked), table.sum_key(table.key.size)


def _coreference_links(table: Contingency) -> Fraction:
    return table.sum_cells(_links(table.count)), table.sum_key(_links(table.key.size))


def _non_coreference_links(table: Contingency) -> Fraction:
    def linked_common(side: Contingency) -> Tensor:
        common = torch.zeros_like(side.key.size).index_add_(0, side.row, side.count)
        return side.sum_key(_links(common))

    common, mentions = _mentions(table)
    linked_in_both, linked_in_key = _coreference_links(table)
    linked_in_either = linked_common(table) + linked_common(table.transposed()) - linked_in_both
    return _links(common) - linked_in_either, _links(mentions) - linked_in_key


def _both_ways(recall: Callable[[Contingency], Fraction]) -> Callable[[Contingency], list[Tensor]]:
    return lambda table: [*recall(table), *recall(table.transposed())]


def _ceaf_e(table: Contingency) -> list[Tensor]:
    sizes = table.key.size[table.row] + table.response.size[table.column]
    best = best_alignment(table, 2 * table.count / sizes)
    sides = (table, table.transposed())
    return [value for side in sides for value in (best, side.sum_key(side.key.size.sign()))]


def _ceaf_m(table: Contingency) -> list[Tensor]:
    best = best_alignment(table, table.count)
    sides = (table, table.transposed())
    return [value for side in sides for value in (best, side.sum_key(side.key.size))]


_COUNTERS = {
    "muc": _both_ways(_muc),
    "b_cubed": _both_ways(_b_cubed),
    "ceaf_e": _ceaf_e,
    "lea": _both_ways(_lea),
    "mentions": _both_ways(_mentions),
    "ceaf_m": _ceaf_m,
    "coreference_links": _both_ways(_coreference_links),
    "non_coreference_links": _both_ways(_non_coreference_links),
}


def document_counts(table: Contingency, metrics: Sequence[str]) -> Tensor:
    """[B, metrics, 4], in float64, on the table's device."""
    return torch.stack([torch.stack(_COUNTERS[name](table), dim=1) for name in metrics], dim=1)


def ratios(counts: Tensor) -> Tensor:
    """[..., 3], recall, precision and F1 from [..., 4]. 0/0 is 0."""
    recall, precision = (counts[..., 0::2] / counts[..., 1::2]).nan_to_num().unbind(-1)
    f1 = (2 * recall * precision / (recall + precision)).nan_to_num()
    return torch.stack([recall, precision, f1], dim=-1)


def conll_f1(counts: Tensor) -> Tensor:
    """[...], from [..., metrics, 4] whose first metrics are `CONLL_METRICS`."""
    return ratios(counts[..., : len(CONLL_METRICS), :])[..., 2].mean(dim=-1)


def named_ratios(values: Tensor) -> dict[str, float]:
    """One row of `ratios`, by name."""
    return dict(zip(("recall", "precision", "f1"), values.tolist(), strict=True))


def summarize(counts: Tensor, metrics: Sequence[str], corefud: bool = False) -> dict[str, Any]:
    """Scores from 0 to 1, from corpus `counts` [metrics, 4]."""
    counts = counts.cpu()
    rows = dict(zip(metrics, counts, strict=True))
    blanc_parts = [rows.pop(name) for name in _BLANC_PARTS if name in rows]
    scores: dict[str, Any] = {name: named_ratios(ratios(row)) for name, row in rows.items()}
    if blanc_parts:
        # BLANC averages over the kinds of link that the key has. CorefUD's scorer also counts a
        # kind that only the response has.
        present = [part for part in blanc_parts if part[1] or (corefud and part[3])] or blanc_parts
        scores["blanc"] = named_ratios(ratios(torch.stack(present)).mean(dim=0))
    return scores | {"conll_f1": conll_f1(counts).item()}
