"""The `AntecedentPruner` interface."""

from allennlp.common import Registrable

from coref_components.modules.part import Part
from coref_components.structures import Mentions, Pairs


class AntecedentPruner(Part, Registrable):
    """Chooses each mention's candidates, and gives them their prior scores.

    The constructor may take `input_dim`, the size of a mention vector.
    """

    def forward(self, mentions: Mentions) -> Pairs:
        """One row for each of the K `mentions`, in order. K is never 0."""
        raise NotImplementedError
