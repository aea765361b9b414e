"""The conformance kit for plugin authors. It needs no download."""

from coref_components.testing.conformance import check_component

__all__ = ["check_component"]
