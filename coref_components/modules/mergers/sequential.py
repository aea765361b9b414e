"""Cluster merging from left to right."""

import numpy as np
import torch

from coref_components.modules.mergers.base import ClusterMerger
from coref_components.modules.mergers.cluster_states import ClusterStates
from coref_components.modules.mergers.merging import Candidates, MergingScorer

_ROWS_PER_ROUND = {"cpu": 32}


@ClusterMerger.register("sequential")
class SequentialMerger(MergingScorer):
    """Registered as `sequential`. It gives exactly the plain loop's result, a block at a time.

    A round guesses the next rows' links and scores them all under that guess. Rows up to the
    first one that joins another cluster than guessed are settled. The new links are the next guess.
    """

    def search(
        self, candidates: Candidates, states: ClusterStates, device: torch.device
    ) -> tuple[np.ndarray, np.ndarray]:
        """[K, c] twice: the state that each pair sees, and its cluster score."""
        count = len(candidates.scores)
        seen, scores = np.zeros_like(candidates.antecedents), np.zeros(candidates.scores.shape)
        root = np.arange(count)  # the first mention of each mention's cluster
        state = np.arange(count)  # by root, over the settled rows
        guess = candidates.links(np.arange(count), 0.0)
        settled = 0
        while settled < count:
            rows = np.arange(settled, min(settled + _ROWS_PER_ROUND.get(device.type, 128), count))
            guessed_state = state.copy()
            for x in rows.tolist():
                seen[x] = guessed_state[root[candidates.antecedents[x]]] * candidates.mask[x]
                _join(x, guess[x], root, guessed_state, states)
            scores[rows] = states.scores(rows, seen[rows])
            guess[rows] = links = candidates.links(rows, scores[rows])
            wrong = np.flatnonzero(np.where(links == rows, rows, root[links]) != root[rows])
            done = rows[: wrong[0] + 1] if len(wrong) else rows
            for x in done.tolist():
                _join(x, guess[x], root, state, states)
            settled += len(done)
        return seen, scores


def _join(x: int, link: int, root: np.ndarray, state: np.ndarray, states: ClusterStates) -> None:
    root[x] = x if link == x else root[link]
    if link != x:
        state[root[x]] = states.merge(int(state[root[x]]), x)
