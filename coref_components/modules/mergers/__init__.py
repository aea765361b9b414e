"""Higher-order inference by scoring against whole clusters."""

from coref_components.modules.mergers import easy_first, sequential
from coref_components.modules.mergers.base import ClusterMerger

__all__ = ["ClusterMerger", "easy_first", "sequential"]
