"""Cluster merging (CM), whatever the order."""

from typing import NamedTuple, Optional

import numpy as np
import torch
from torch import Tensor

from coref_components.common.options import one_of
from coref_components.modules.mergers.base import ClusterMerger
from coref_components.modules.mergers.cluster_states import ClusterScorer, ClusterStates
from coref_components.nn.layers import searching
from coref_components.structures import Mentions, Ranking


class Candidates(NamedTuple):
    """The ranking, on the host."""

    antecedents: np.ndarray  # [K, c]
    mask: np.ndarray  # [K, c]
    scores: np.ndarray  # [K, c], -inf where masked

    def links(self, rows: np.ndarray, bonus: np.ndarray | float) -> np.ndarray:
        """[R], each row's best antecedent once `bonus` is added, or the row itself."""
        scores = self.scores[rows] + bonus
        best = self.antecedents[rows, scores.argmax(axis=1)]
        return np.where(scores.max(axis=1) > 0, best, rows)


class MergingScorer(ClusterMerger):
    """Scores each mention against its candidates' clusters, as they stand when its turn comes.

    `reduction` (`max` or `mean`) pools a cluster's vectors. `product_size` projects both vectors
    before their product. A search without gradients finds the merges; in training, one batched
    pass then scores them again.
    """

    def __init__(
        self,
        input_dim: int,
        *,
        reduction: str = "max",
        hidden_size: int = 1000,
        depth: int = 1,
        product_size: Optional[int] = None,
        feature_size: int = 20,
        dropout: float = 0.3,
    ) -> None:
        super().__init__()
        one_of("reduction", reduction, "max", "mean")
        self.scorer = ClusterScorer(
            input_dim, reduction, hidden_size, product_size, feature_size, dropout, depth
        )

    def forward(self, mentions: Mentions, ranking: Ranking) -> Tensor:
        """[K, c], the cluster scores; 0 where a candidate still stood alone."""
        tensors = (ranking.pairs.antecedents, ranking.pairs.mask, ranking.scores.detach())
        candidates = Candidates(*(tensor.cpu().numpy() for tensor in tensors))
        states = ClusterStates(self.scorer, mentions.vectors, mentions.weights)
        with searching(self):
            seen, scores = self.search(candidates, states, ranking.scores.device)
        if torch.is_grad_enabled() or self.training:
            return states.scores_with_gradients(seen)
        return torch.from_numpy(scores).to(ranking.scores)

    def search(
        self, candidates: Candidates, states: ClusterStates, device: torch.device
    ) -> tuple[np.ndarray, np.ndarray]:
        """[K, c] twice: the state that each pair sees (0 where masked), and its cluster score."""
        raise NotImplementedError
