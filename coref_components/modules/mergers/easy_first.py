"""Cluster merging from the most confident mention down."""

import numpy as np
import torch

from coref_components.modules.mergers.base import ClusterMerger
from coref_components.modules.mergers.cluster_states import ClusterStates
from coref_components.modules.mergers.merging import Candidates, MergingScorer


@ClusterMerger.register("easy_first")
class EasyFirstMerger(MergingScorer):
    """Registered as `easy_first`. Mentions take their turn by their best pair score.

    A row that links nowhere changes no cluster, so runs of such rows are scored together.
    """

    def search(
        self, candidates: Candidates, states: ClusterStates, device: torch.device
    ) -> tuple[np.ndarray, np.ndarray]:
        """[K, c] twice: the state that each pair sees, and its cluster score."""
        seen, scores = np.zeros_like(candidates.antecedents), np.zeros(candidates.scores.shape)
        best = candidates.scores.max(axis=1)
        waiting = np.argsort(-best, kind="stable")
        state = np.arange(len(best))  # by mention
        while len(waiting):
            rows = waiting[: 1 if best[waiting[0]] > 0 else 32]
            seen[rows] = state[candidates.antecedents[rows]] * candidates.mask[rows]
            scores[rows] = states.scores(rows, seen[rows])
            links = candidates.links(rows, scores[rows])
            linked = np.flatnonzero(links != rows)
            if len(linked):
                merged = states.merge(int(state[links[linked[0]]]), int(state[rows[linked[0]]]))
                state[list(states.members[merged])] = merged
            waiting = waiting[linked[0] + 1 if len(linked) else len(rows) :]
        return seen, scores
