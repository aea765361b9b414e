"""Higher-order inference by refining mention vectors."""

from coref_components.modules.refiners import (
    attended_antecedent,
    entity_equalization,
    max_antecedent,
    span_clustering,
)
from coref_components.modules.refiners.base import HOIRefiner

__all__ = [
    "HOIRefiner",
    "attended_antecedent",
    "entity_equalization",
    "max_antecedent",
    "span_clustering",
]
