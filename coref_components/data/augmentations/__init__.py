"""Random changes to training text that keep its labels right."""

from coref_components.data.augmentations import people, surface, transcript
from coref_components.data.augmentations.base import Augmentation

__all__ = ["Augmentation", "people", "surface", "transcript"]
