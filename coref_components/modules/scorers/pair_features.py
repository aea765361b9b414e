"""The embedded features of a pair of mentions."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from coref_components.common.options import one_of
from coref_components.modules.word_sets import CATEGORIES, Lexicon, WordSets
from coref_components.nn.layers import BUCKETS, bucket, embedding
from coref_components.structures import Mentions, Pairs

PAPER_FEATURES = ("speaker", "genre", "segment", "distance")


class FeatureState(NamedTuple):
    mentions: Mentions
    word_sets: WordSets | None


class PairFeatures(nn.Module):
    """`lexical` combines the LingMess category, same speaker, and any shared content word.

    `nested` says whether the two spans overlap. The other features are the paper's.
    """

    def __init__(
        self,
        names: Sequence[str],
        size: int,
        std: float,
        num_genres: int,
        max_segments: int,
        lexicon: Lexicon,
    ) -> None:
        super().__init__()
        rows = {
            "speaker": 2,
            "genre": num_genres,
            "segment": max_segments,
            "distance": BUCKETS,
            "lexical": 4 * len(CATEGORIES),
            "nested": 2,
        }
        self.tables = nn.ModuleDict(
            {name: embedding(rows[one_of("a feature", name, *rows)], size, std) for name in names}
        )
        self.output_dim = size * len(self.tables)
        self._max_segments = max_segments
        self._lexicon = lexicon

    def prepare(self, mentions: Mentions) -> FeatureState:
        lexical = "lexical" in self.tables
        return FeatureState(mentions, self._lexicon.word_sets(mentions) if lexical else None)

    def forward(self, state: FeatureState, pairs: Pairs, row: Tensor, slot: Tensor) -> Tensor:
        """[P, output_dim] for the P pairs at (`row`, `slot`)."""
        mentions, word_sets = state
        x, y = pairs.rows[row], pairs.antecedents[row, slot]
        same_speaker = (mentions.speaker[x] == mentions.speaker[y]).long()
        ids = {
            "speaker": same_speaker,
            "genre": mentions.genre[x],
            "segment": (mentions.segment[x] - mentions.segment[y]).clamp(
                max=self._max_segments - 1
            ),
            "distance": bucket(mentions.position[x] - mentions.position[y]),
            "nested": (mentions.spans[x, 0] <= mentions.spans[y, 1]).long(),
        }
        if word_sets is not None:
            category, shares = word_sets.relate(pairs.rows, pairs.antecedents, pairs.columns)
            ids["lexical"] = (4 * category + 2 * shares)[row, slot] + same_speaker
        return torch.cat([table(ids[name]) for name, table in self.tables.items()], dim=1)
