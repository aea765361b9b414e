"""Attended antecedent (AA)."""

from torch import Tensor

from coref_components.modules.refiners.base import HOIRefiner
from coref_components.nn.reductions import weighted_rows
from coref_components.structures import Mentions, Ranking


@HOIRefiner.register("attended_antecedent")
class AttendedAntecedent(HOIRefiner):
    """The expected antecedent; ε is the mention itself. Registered as `attended_antecedent`."""

    def summarize(self, mentions: Mentions, ranking: Ranking) -> Tensor:
        """[K, D], the candidates' vectors weighted by their probabilities."""
        return weighted_rows(mentions.vectors, ranking.choices(), ranking.probabilities())
