from torch import Tensor, nn

from coref_components import AntecedentScorer, Mentions, Pairs


@AntecedentScorer.register("cosine")
class Cosine(AntecedentScorer):
    """The scaled cosine of two projected mention vectors."""

    def __init__(self, input_dim: int, hidden_size: int = 64, scale: float = 5.0) -> None:
        super().__init__()
        self.projection = nn.Linear(input_dim, hidden_size)
        self.scale = scale

    def prepare(self, mentions: Mentions) -> Tensor:
        return nn.functional.normalize(self.projection(mentions.vectors), dim=1)  # [K, H]

    def forward(self, unit: Tensor, pairs: Pairs) -> Tensor:
        return self.scale * (unit[pairs.rows, None] * unit[pairs.antecedents]).sum(dim=2)
