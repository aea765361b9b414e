from torch import Tensor

from coref_components import ExpertRouter, Mentions, Pairs

KINDS = ("pronoun", "name", "nominal")
KIND_OF_TAG = {"PRP": "pronoun", "PRP$": "pronoun", "NNP": "name", "NNPS": "name"}


@ExpertRouter.register("tags")
class TagRouter(ExpertRouter):
    """Gives each pair of kinds an expert. A mention's kind follows from its last word's tag."""

    categories = tuple(f"{own}_after_{other}" for own in KINDS for other in KINDS)

    def prepare(self, mentions: Mentions) -> Tensor:
        tags = (place.column("xpos")[-1] for place in mentions.places)
        kinds = [KINDS.index(KIND_OF_TAG.get(tag, "nominal")) for tag in tags]
        return mentions.spans.new_tensor(kinds)  # [K]

    def forward(self, kinds: Tensor, pairs: Pairs) -> Tensor:
        return kinds[pairs.rows, None] * len(KINDS) + kinds[pairs.antecedents]
