"""CEAF's best one-to-one alignment of clusters."""

import numpy as np
import torch
from torch import Tensor

from coref_components.metrics.contingency import Contingency


def best_alignment(table: Contingency, similarity: Tensor) -> Tensor:
    """[B], the largest sum of cell `similarity` that uses no cluster twice."""
    total = similarity.new_zeros(table.documents)
    unsolved = torch.ones_like(table.row, dtype=torch.bool)
    # A component with one row, or with one column, scores its best cell.
    for side in (table, table.transposed()):
        column_cells = torch.bincount(side.column, minlength=len(side.response.size))
        busiest = torch.zeros_like(side.key.document).scatter_reduce_(
            0, side.row, column_cells[side.column], "amax"
        )
        star = unsolved & (busiest[side.row] == 1)
        best = torch.zeros_like(side.key.size).scatter_reduce_(
            0, side.row, similarity * star, "amax"
        )
        total += side.sum_key(best)
        unsolved &= ~star
    cells = unsolved.nonzero().squeeze(1)
    if len(cells):
        arrays = (values[cells].cpu().numpy() for values in (table.row, table.column, similarity))
        chosen = torch.zeros_like(similarity)
        chosen[cells] = torch.from_numpy(best_cells(*arrays)).to(chosen)
        total += table.sum_cells(similarity * chosen)
    return total


def best_cells(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Which cells the best assignment takes, solved for each connected component."""
    from scipy.optimize import linear_sum_assignment
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    columns = columns + rows.max() + 1
    nodes = columns.max() + 1
    graph = coo_array((weights, (rows, columns)), shape=(nodes, nodes))
    component = connected_components(graph, directed=False)[1][rows]
    order = np.argsort(component, kind="stable")
    chosen = np.zeros(len(weights), dtype=bool)
    for cells in np.split(order, np.flatnonzero(np.diff(component[order])) + 1):
        row, column = (np.unique(ids[cells], return_inverse=True)[1] for ids in (rows, columns))
        matrix = np.zeros((row.max() + 1, column.max() + 1))
        matrix[row, column] = weights[cells]
        taken = np.zeros_like(matrix, dtype=bool)
        taken[linear_sum_assignment(matrix, maximize=True)] = True
        chosen[cells] = taken[row, column]
    return chosen
