"""From a ranking to clusters."""

from coref_components.modules.decoders import constrained, greedy, span_predictor
from coref_components.modules.decoders.base import Decoder

__all__ = ["Decoder", "constrained", "greedy", "span_predictor"]
