"""Features of where two mentions stand, and who spoke them."""

from torch import Tensor

from coref_components.modules.pair_features.base import PairFeature
from coref_components.nn.layers import BUCKETS, bucket
from coref_components.structures import Mentions, Pairs


@PairFeature.register("speaker")
class SameSpeaker(PairFeature):
    """Whether one speaker said both. Registered as `speaker`."""

    size = 2

    def forward(self, mentions: Mentions, pairs: Pairs) -> Tensor:
        """[R, c], 1 for the same speaker."""
        return (mentions.speaker[pairs.rows, None] == mentions.speaker[pairs.antecedents]).long()


@PairFeature.register("genre")
class Genre(PairFeature):
    """The document's genre. Registered as `genre`."""

    def __init__(self, num_genres: int) -> None:
        super().__init__()
        self.size = num_genres

    def forward(self, mentions: Mentions, pairs: Pairs) -> Tensor:
        """[R, c], ids in the vocabulary of genres."""
        return mentions.genre[pairs.rows, None].expand_as(pairs.antecedents)


@PairFeature.register("segment")
class SegmentDistance(PairFeature):
    """How many segments lie between the two. Registered as `segment`."""

    def __init__(self, max_segments: int) -> None:
        super().__init__()
        self.size = max_segments

    def forward(self, mentions: Mentions, pairs: Pairs) -> Tensor:
        """[R, c]; the last value also stands for all longer distances."""
        distance = mentions.segment[pairs.rows, None] - mentions.segment[pairs.antecedents]
        return distance.clamp(0, self.size - 1)


@PairFeature.register("distance")
class MentionDistance(PairFeature):
    """How many kept spans lie between the two. Registered as `distance`."""

    size = BUCKETS

    def forward(self, mentions: Mentions, pairs: Pairs) -> Tensor:
        """[R, c], the distance's bucket."""
        return bucket(mentions.position[pairs.rows, None] - mentions.position[pairs.antecedents])


@PairFeature.register("nested")
class Nested(PairFeature):
    """Whether the two spans overlap. Registered as `nested`."""

    size = 2

    def forward(self, mentions: Mentions, pairs: Pairs) -> Tensor:
        """[R, c], 1 if the mention starts before its candidate has ended."""
        starts, ends = mentions.spans.unbind(1)
        return (starts[pairs.rows, None] <= ends[pairs.antecedents]).long()
