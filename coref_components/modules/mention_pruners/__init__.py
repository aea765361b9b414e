"""Which spans are kept."""

from coref_components.modules.mention_pruners import non_crossing, top_k
from coref_components.modules.mention_pruners.base import MentionPruner

__all__ = ["MentionPruner", "non_crossing", "top_k"]
