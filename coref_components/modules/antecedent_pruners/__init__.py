"""Which earlier mentions are candidates."""

from coref_components.modules.antecedent_pruners import all_earlier, coarse_to_fine
from coref_components.modules.antecedent_pruners.base import AntecedentPruner

__all__ = ["AntecedentPruner", "all_earlier", "coarse_to_fine"]
