"""The fine score of coarse-to-fine."""

import logging
from typing import Any, NamedTuple, Optional

from torch import Tensor, nn

from coref_components.common.options import positive
from coref_components.modules.pair_features.embedded import EmbeddedFeatures
from coref_components.modules.scorers.base import AntecedentScorer
from coref_components.nn.layers import INIT_STD
from coref_components.nn.pair_feedforward import PairFeedForward, Side
from coref_components.structures import Mentions, Pairs

logger = logging.getLogger(__name__)

_MANY_CANDIDATES = 300
_PAPER_FEATURES = ("speaker", "genre", "segment", "distance")


class _State(NamedTuple):
    left: Side
    right: Side
    features: list[Any]


@AntecedentScorer.register("feedforward")
class FeedForwardScorer(AntecedentScorer):
    """An FFNN over [x; y; x * y; features]. Registered as `feedforward`.

    `features` lists `PairFeature`s, each by its registered name or as an object; the default is
    the paper's four. Their embeddings start with the deviation `feature_std`.
    `product_size` projects both vectors before the product.
    """

    def __init__(
        self,
        input_dim: int,
        num_genres: int,
        *,
        hidden_size: int = 3000,
        depth: int = 1,
        product_size: Optional[int] = None,
        features: Optional[list[Any]] = None,
        feature_size: int = 20,
        feature_std: float = INIT_STD,
        max_segments: int = 3,
        pronoun_groups: Optional[list[list[str]]] = None,
        stop_words: Optional[list[str]] = None,
        dropout: float = 0.3,
    ) -> None:
        super().__init__()
        positive(hidden_size=hidden_size, max_segments=max_segments)
        self.features = EmbeddedFeatures(
            _PAPER_FEATURES if features is None else features,
            feature_size,
            feature_std,
            input_dim=input_dim,
            num_genres=num_genres,
            max_segments=max_segments,
            pronoun_groups=pronoun_groups,
            stop_words=stop_words,
        )
        self._warned = False
        self.dropout = nn.Dropout(dropout)
        self.ffnn = PairFeedForward(
            input_dim, self.features.output_dim, hidden_size, product_size, dropout, depth
        )

    def prepare(self, mentions: Mentions) -> _State:
        """Each mention's share of the first layer, and the features' states."""
        sides = self.ffnn.left_side(mentions.vectors), self.ffnn.right_side(mentions.vectors)
        return _State(*sides, self.features.prepare(mentions))

    def chunk_size(self, pairs: Pairs) -> int:
        """As many rows as hold the live pairs that the FFNN takes at a time."""
        if pairs.mask.shape[1] > _MANY_CANDIDATES and not self._warned:
            self._warned = True
            logger.warning(
                "feedforward scores up to %d candidates for each mention. Without the antecedent "
                "pruner coarse_to_fine, its cost is quadratic in the document's length.",
                pairs.mask.shape[1],
            )
        live_per_row = max(1, int(pairs.mask.sum()) // len(pairs.rows))
        return max(1, self.ffnn.chunk_size(pairs.rows.device) // live_per_row)

    def forward(self, state: _State, pairs: Pairs) -> Tensor:
        """[R, c]. Only the live slots are computed."""
        row, slot = pairs.mask.nonzero().unbind(1)  # [P]
        features = None
        if self.features.output_dim:
            features = self.dropout(self.features(state.features, pairs, row, slot))
        x, y = pairs.rows[row], pairs.antecedents[row, slot]
        scores = self.ffnn(state.left, state.right, x, y, features)
        return scores.new_zeros(pairs.mask.shape).index_put((row, slot), scores)
