import torch
from torch import Tensor, nn

from coref_components import ClusterMerger, Mentions, Ranking


@ClusterMerger.register("cluster_size")
class ClusterSize(ClusterMerger):
    """Learns a bonus for the size of each candidate's decoded cluster."""

    def __init__(self, max_size: int = 8) -> None:
        super().__init__()
        self.bonus = nn.Parameter(torch.zeros(max_size + 1))

    def forward(self, mentions: Mentions, ranking: Ranking) -> Tensor:
        roots = ranking.roots()
        sizes = torch.bincount(roots)[roots].clamp(max=len(self.bonus) - 1)  # [K]
        return self.bonus[sizes[ranking.pairs.antecedents]]
