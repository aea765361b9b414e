"""From piece ids to vectors."""

from coref_components.modules.encoders import transformer
from coref_components.modules.encoders.base import Encoder

__all__ = ["Encoder", "transformer"]
