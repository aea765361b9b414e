"""Scores of mentions against clusters, and the record of them that a search keeps."""

from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np
import torch
from torch import Tensor, nn

from coref_components.nn.layers import BUCKETS, at_least_float32, bucket, embedding
from coref_components.nn.pair_feedforward import PairFeedForward, Side

Members = tuple[int, ...]


class ClusterScorer(nn.Module):
    """f_c: an FFNN over [x; e; x * e; size], where e is the mean or max of a cluster's vectors."""

    def __init__(
        self,
        input_dim: int,
        reduction: str,
        hidden_size: int,
        product_size: int | None,
        feature_size: int,
        dropout: float,
        depth: int,
    ) -> None:
        super().__init__()
        self._reduction = reduction
        self.size = embedding(BUCKETS, feature_size)
        self.dropout = nn.Dropout(dropout)
        self.ffnn = PairFeedForward(
            input_dim, feature_size, hidden_size, product_size, dropout, depth
        )

    def cluster_side(self, vectors: Tensor, clusters: Sequence[Members]) -> Side:
        """What each of `clusters` brings to a pair, from its members' `vectors` [K, D]."""
        index = np.fromiter(chain.from_iterable(clusters), np.int64)
        offsets = np.fromiter(accumulate(map(len, clusters[:-1]), initial=0), np.int64)
        members, starts = (torch.from_numpy(array).to(vectors.device) for array in (index, offsets))
        pooled = nn.functional.embedding_bag(members, vectors, starts, mode=self._reduction)
        return self.ffnn.right_side(pooled)

    def forward(self, mentions: Side, clusters: Side, triples: np.ndarray) -> Tensor:
        """[P] for `triples` [P, 3]: an index into each side, and the cluster's size."""
        device = mentions.hidden.device
        scores = []
        for chunk in torch.from_numpy(triples).to(device).split(self.ffnn.chunk_size(device)):
            x, cluster, size = chunk.unbind(1)
            features = self.dropout(self.size(bucket(size)))
            scores.append(self.ffnn(mentions, clusters, x, cluster, features))
        return at_least_float32(torch.cat(scores))


class ClusterStates:
    """Every cluster that a search has formed. States 0 to K - 1 are the single mentions.

    A mention is scored against a state only once, and a state is projected only once.
    """

    def __init__(self, scorer: ClusterScorer, vectors: Tensor, weights: Tensor | None) -> None:
        self._state_sizes = [1] * len(vectors) if weights is None else weights.tolist()
        self.members: list[Members] = [(index,) for index in range(len(vectors))]
        self._mentions = len(vectors)
        self._scorer, self._vectors = scorer, vectors
        self._left: Side | None = None
        self._right: Side | None = None  # a row for each state after the single mentions
        self._projected = 0
        self._merges: dict[tuple[int, int], int] = {}
        self._scores: dict[int, float] = {}

    def merge(self, first: int, second: int) -> int:
        """The state that joins the states `first` and `second`."""
        state = self._merges.setdefault((first, second), len(self.members))
        if state == len(self.members):
            self.members.append(self.members[first] + self.members[second])
            self._state_sizes.append(self._state_sizes[first] + self._state_sizes[second])
        return state

    def scores(self, rows: np.ndarray, seen: np.ndarray) -> np.ndarray:
        """[R, c], f_c of each row against the states `seen` [R, c]; 0 for a single mention."""
        keys, inverse, merged = self._distinct_pairs(rows, seen)
        if new := [key for key in keys.tolist() if key not in self._scores]:
            states, mentions = np.divmod(np.array(new), self._mentions)
            triples = np.stack([mentions, states - self._mentions, self._sizes(states)], axis=1)
            values = self._scorer(*self._sides(), triples).tolist()
            self._scores.update(zip(new, values, strict=True))
        scores = np.zeros(seen.shape)
        scores[merged] = np.array([self._scores[key] for key in keys.tolist()])[inverse]
        return scores

    def scores_with_gradients(self, seen: np.ndarray) -> Tensor:
        """[K, c], the same scores for all rows, in one differentiable pass."""
        keys, inverse, merged = self._distinct_pairs(np.arange(self._mentions), seen)
        if not len(keys):
            return self._vectors.new_zeros(seen.shape)
        states, mentions = np.divmod(keys, self._mentions)
        used, cluster = np.unique(states, return_inverse=True)
        right = self._scorer.cluster_side(self._vectors, [self.members[s] for s in used.tolist()])
        triples = np.stack([mentions, cluster, self._sizes(states)], axis=1)
        values = self._scorer(self._scorer.ffnn.left_side(self._vectors), right, triples)
        place = np.zeros(seen.shape, dtype=np.int64)
        place[merged] = inverse + 1
        return nn.functional.pad(values, (1, 0))[torch.from_numpy(place).to(values.device)]

    def _distinct_pairs(self, rows: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, ...]:
        merged = seen >= self._mentions
        keys = (seen * self._mentions + rows[:, None])[merged]
        return *np.unique(keys, return_inverse=True), merged

    def _sizes(self, states: np.ndarray) -> np.ndarray:
        return np.array([self._state_sizes[state] for state in states.tolist()])

    def _sides(self) -> tuple[Side, Side]:
        self._left = self._left or self._scorer.ffnn.left_side(self._vectors)
        done, total = self._projected, len(self.members) - self._mentions
        if self._right is None or done < total:
            new = self._scorer.cluster_side(self._vectors, self.members[self._mentions + done :])
            if self._right is None or total > len(self._right.hidden):
                grown = Side(*(part.new_empty(2 * total, part.shape[1]) for part in new))
                for table, old in zip(grown, self._right or (), strict=False):
                    table[:done] = old[:done]
                self._right = grown
            for table, part in zip(self._right, new, strict=True):
                table[done:total] = part
            self._projected = total
        return self._left, self._right
