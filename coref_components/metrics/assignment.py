"""The best one-to-one alignment, of clusters for CEAF and of mentions for CorefUD's matching."""

import numpy as np
import torch
from torch import Tensor

from coref_components.common.errors import InputError
from coref_components.metrics.contingency import Contingency

_DENSE_CELLS = 1 << 20
# Of one component, once its chains and trees are settled. The solver's time is quadratic.
MAX_ENTANGLED = 20_000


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
    """[E], which cells the best assignment takes. Each is listed once, and weighs above 0."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    columns = columns + rows.max() + 1
    nodes = columns.max() + 1
    graph = coo_array((weights, (rows, columns)), shape=(nodes, nodes))
    component = connected_components(graph, directed=False)[1][rows]
    order = np.argsort(component, kind="stable")
    chosen = np.zeros(len(weights), dtype=bool)
    for cells in np.split(order, np.flatnonzero(np.diff(component[order])) + 1):
        row, column = _renumbered(rows[cells]), _renumbered(columns[cells])
        is_small = (row.max() + 1) * (column.max() + 1) <= _DENSE_CELLS
        chosen[cells] = (_as_matrix if is_small else _from_the_leaves)(row, column, weights[cells])
    return chosen


def _renumbered(ids: np.ndarray) -> np.ndarray:
    return np.unique(ids, return_inverse=True)[1]


def _as_matrix(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    from scipy.optimize import linear_sum_assignment

    matrix = np.zeros((rows.max() + 1, columns.max() + 1))
    matrix[rows, columns] = weights
    taken = np.zeros_like(matrix, dtype=bool)
    taken[linear_sum_assignment(matrix, maximize=True)] = True
    return taken[rows, columns]


def _from_the_leaves(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Settles chains and trees in linear time, and leaves only cycles to the solver.

    Rows and columns are nodes, and cells are edges. A node with one edge is removed, and that
    edge's gain becomes a cost of its neighbour's other edges. If none of those is taken in the
    end, the removed edge is.
    """
    ends = np.stack([rows, columns + rows.max() + 1], axis=1)  # [E, 2]
    nodes_of, weight_of = ends.tolist(), weights.tolist()
    edges_at: list[set[int]] = [set() for _ in range(ends.max() + 1)]
    for edge, nodes in enumerate(nodes_of):
        for node in nodes:
            edges_at[node].add(edge)

    cost = [0.0] * len(edges_at)
    removed = []
    leaves = [node for node, edges in enumerate(edges_at) if len(edges) == 1]
    while leaves:
        if not edges_at[leaf := leaves.pop()]:
            continue
        edge = edges_at[leaf].pop()
        (neighbour,) = set(nodes_of[edge]) - {leaf}
        edges_at[neighbour].remove(edge)
        if len(edges_at[neighbour]) == 1:
            leaves.append(neighbour)
        if (gain := weight_of[edge] - cost[leaf] - cost[neighbour]) > 0:
            cost[neighbour] += gain
            removed.append(edge)

    chosen = np.zeros(len(weights), dtype=bool)
    gains = weights - np.array(cost)[ends].sum(axis=1)
    if rest := [edge for edge in sorted(set().union(*edges_at)) if gains[edge] > 0]:
        chosen[rest] = _as_graph(_renumbered(rows[rest]), _renumbered(columns[rest]), gains[rest])
    busy = set(ends[chosen].ravel().tolist())
    for edge in reversed(removed):
        if busy.isdisjoint(nodes_of[edge]):
            chosen[edge] = True
            busy.update(nodes_of[edge])
    return chosen


def _as_graph(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    from scipy.sparse import csr_array, eye, hstack
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    height = rows.max() + 1
    if height > MAX_ENTANGLED:
        raise InputError(
            f"{height:,} clusters of one document overlap the response's in one tangle, and "
            f"the limit is {MAX_ENTANGLED:,}; split the document"
        )
    # The solver matches every row, so each gets a column of its own that stands for no match.
    graph = hstack([csr_array((weights + 1, (rows, columns))), eye(height)], format="csr")
    return min_weight_full_bipartite_matching(graph, maximize=True)[1][rows] == columns
