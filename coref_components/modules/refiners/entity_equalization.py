"""Entity equalization (EE)."""

import torch
from torch import Tensor

from coref_components.modules.refiners.base import HOIRefiner
from coref_components.nn.layers import at_least_float32
from coref_components.structures import Mentions, Ranking


@HOIRefiner.register("entity_equalization")
class EntityEqualization(HOIRefiner):
    """The expected sum of the entity's mentions so far. Registered as `entity_equalization`."""

    def summarize(self, mentions: Mentions, ranking: Ranking) -> Tensor:
        """[K, D], earlier mentions' vectors weighted by the chance of sharing an entity."""
        probabilities, antecedents = ranking.probabilities(), ranking.pairs.antecedents
        vectors = at_least_float32(mentions.vectors)
        summaries = []
        with torch.autocast(vectors.device.type, enabled=False):
            for start, stop in mentions.ranges:
                if size := stop - start:
                    own = probabilities[start:stop]
                    slots = (antecedents[start:stop] - start).clamp(0, size - 1)
                    links = own.new_zeros(size, size).scatter_add(1, slots, own[:, 1:])  # [k, k]
                    # The recursion Q = diag(P(ε)) + links·Q is one triangular system.
                    membership = torch.linalg.solve_triangular(
                        -links, own[:, 0].diag(), upper=False, unitriangular=True
                    )
                    summaries.append((membership @ membership.T).tril() @ vectors[start:stop])
        return torch.cat(summaries)
