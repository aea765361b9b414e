"""The model that wires the parts together, and its way through long texts."""

from coref_components.model.coref_model import CorefModel

__all__ = ["CorefModel"]
