"""From a ranking to clusters."""

from coref_components.modules.decoders import greedy
from coref_components.modules.decoders.base import Decoder

__all__ = ["Decoder", "greedy"]
