"""The decoding of both papers."""

from torch import Tensor

from coref_components.modules.decoders.base import Decoder
from coref_components.structures import Mentions, Ranking


@Decoder.register("greedy")
class GreedyDecoder(Decoder):
    """Each mention takes its best candidate, if that scores above 0. Registered as `greedy`."""

    def forward(self, mentions: Mentions, ranking: Ranking) -> Tensor:
        """[K], the links."""
        return ranking.links()
