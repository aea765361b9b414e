from torch import Tensor

from coref_components import ExpertRouter, Mentions, Pairs


@ExpertRouter.register("speaker")
class SpeakerRouter(ExpertRouter):
    """Gives pairs from one speaker their own expert."""

    categories = ("other_speaker", "same_speaker")

    def forward(self, mentions: Mentions, pairs: Pairs) -> Tensor:
        own = mentions.speaker[pairs.rows, None]  # [rows, 1]
        return (own == mentions.speaker[pairs.antecedents]).long()
