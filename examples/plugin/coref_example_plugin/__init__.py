"""Importing this package registers its classes."""

from coref_example_plugin import extractor, merger, refiner, router, scorer

__all__ = ["extractor", "merger", "refiner", "router", "scorer"]
