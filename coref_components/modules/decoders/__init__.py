"""From a ranking to clusters."""

from coref_components.modules.decoders import constrained, greedy
from coref_components.modules.decoders.base import Decoder

__all__ = ["Decoder", "greedy", "constrained"]
