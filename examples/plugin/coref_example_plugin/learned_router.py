import torch
from torch import Tensor, nn

from coref_components import ExpertRouter, Mentions, Pairs, Scores


@ExpertRouter.register("learned")
class LearnedRouter(ExpertRouter):
    """Learns how to mix the experts, and is kept from sending every pair to one of them."""

    def __init__(self, input_dim: int, count: int = 3, balance: float = 0.01) -> None:
        super().__init__()
        self.categories = tuple(f"expert_{index}" for index in range(count))
        self.gate = nn.Linear(input_dim, 2 * count)
        self.balance = balance

    def prepare(self, mentions: Mentions) -> tuple[Tensor, ...]:
        return self.gate(mentions.vectors).chunk(2, dim=1)  # twice [K, C]

    def forward(self, state: tuple[Tensor, ...], pairs: Pairs) -> Tensor:
        as_anaphor, as_antecedent = state
        logits = as_anaphor[pairs.rows, None] + as_antecedent[pairs.antecedents]
        return logits.softmax(dim=2)  # [R, c, C]

    def own_losses(self, scores: Scores) -> dict[str, Tensor]:
        pairs = scores.ranking.pairs
        shares = [pairs.share(index).sum() for index in range(len(self.categories))]
        load = torch.stack(shares) / pairs.mask.sum().clamp(min=1)  # [C]
        return {"balance": self.balance * len(load) * torch.dot(load, load)}
