"""The table of overlaps between key and response clusters, from which every metric follows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from coref_components.document import Cluster


def mention_table(documents: Iterable[Sequence[Cluster]]) -> Tensor:
    """[M, 4], a row (document, cluster, start, end) for each mention."""
    rows = [
        value
        for document, clusters in enumerate(documents)
        for number, cluster in enumerate(clusters)
        for start, end in cluster
        for value in (document, number, start, end)
    ]
    return torch.from_numpy(np.array(rows, dtype=np.int64).reshape(-1, 4))


@dataclass(frozen=True)
class Clusters:
    """One side's clusters, numbered over the whole batch."""

    size: Tensor  # [C], float64
    document: Tensor  # [C]


@dataclass(frozen=True)
class Contingency:
    """The non-zero cells N_ij: how many mentions key cluster i shares with response cluster j."""

    key: Clusters
    response: Clusters
    row: Tensor  # [E], i
    column: Tensor  # [E], j
    count: Tensor  # [E], float64
    documents: int

    @classmethod
    def build(
        cls, key: Tensor, response: Tensor, documents: int, drop_singletons: bool = False
    ) -> "Contingency":
        """Takes two mention tables. A repeated span stays only in the first cluster that has it."""
        if key.device.type == "mps":  # Apple's GPUs have no float64
            key, response = key.cpu(), response.cpu()
        both = torch.cat([key, response])
        span, spans = _dense_ids(_dense_ids(both[:, 0], both[:, 2])[0], both[:, 3])
        key_side, row = _partition(key, span[: len(key)], spans, drop_singletons)
        response_side, column = _partition(response, span[len(key) :], spans, drop_singletons)
        common = (row >= 0) & (column >= 0)
        width = max(len(response_side.size), 1)
        cells, count = (row * width + column)[common].unique(return_counts=True)
        return cls(
            key_side, response_side, cells // width, cells % width, count.double(), documents
        )

    def transposed(self) -> "Contingency":
        """The table with key and response swapped, whose recall is this one's precision."""
        return Contingency(
            self.response, self.key, self.column, self.row, self.count, self.documents
        )

    def sum_cells(self, values: Tensor) -> Tensor:
        """[B], from a value for each cell."""
        return self._by_document(values, self.key.document[self.row])

    def sum_key(self, values: Tensor) -> Tensor:
        """[B], from a value for each key cluster."""
        return self._by_document(values, self.key.document)

    def _by_document(self, values: Tensor, document: Tensor) -> Tensor:
        return self.count.new_zeros(self.documents).index_add_(0, document, values)


def _dense_ids(major: Tensor, minor: Tensor) -> tuple[Tensor, int]:
    """Numbers the distinct pairs in sorted order."""
    if not len(major):
        return major, 0
    distinct, ids = (major * (minor.max() + 1) + minor).unique(return_inverse=True)
    return ids, len(distinct)


def _partition(
    table: Tensor, span: Tensor, spans: int, drop_singletons: bool
) -> tuple[Clusters, Tensor]:
    """One side's clusters, and the cluster of each span, -1 if it has none."""
    cluster, absent = _dense_ids(table[:, 0], table[:, 1])
    document = table.new_zeros(absent + 1).scatter_(0, cluster, table[:, 0])
    owner = table.new_full((spans,), absent).scatter_reduce_(0, span, cluster, "amin")
    size = torch.bincount(owner, minlength=absent + 1)
    size[absent] = 0
    kept = size >= (2 if drop_singletons else 1)
    renumbered = torch.where(kept, kept.cumsum(0) - 1, -1)
    return Clusters(size[kept].double(), document[kept]), renumbered[owner]
