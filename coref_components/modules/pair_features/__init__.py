"""What the feed-forward scorer knows of a pair, beside its two vectors."""

from coref_components.modules.pair_features import metadata, spelling, wording
from coref_components.modules.pair_features.base import PairFeature

__all__ = ["PairFeature", "metadata", "spelling", "wording"]
