"""Which spans are kept."""

from coref_components.modules.mention_pruners import every_word, non_crossing, threshold, top_k
from coref_components.modules.mention_pruners.base import MentionPruner

__all__ = ["MentionPruner", "every_word", "non_crossing", "threshold", "top_k"]
