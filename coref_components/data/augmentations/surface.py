"""Text as people type it in a hurry."""

import random

from coref_components.data.augmentations.base import (
    Augmentation,
    annotated_spans,
    respaced,
    reworded,
)
from coref_components.document import Document

_PUNCTUATION = frozenset('.,;:!?…"“”')


@Augmentation.register("lower_case")
class LowerCase(Augmentation):
    """Writes every word in lower case. Registered as `lower_case`."""

    def apply(self, document: Document, rng: random.Random) -> Document:
        """The same words, in lower case."""
        return reworded(document, [word.lower() for word in document.words])


@Augmentation.register("drop_punctuation")
class DropPunctuation(Augmentation):
    """Drops stops, commas and quotation marks. Registered as `drop_punctuation`."""

    def apply(self, document: Document, rng: random.Random) -> Document:
        """A mark at the edge of a mention stays, or two mentions might become one."""
        edges = {edge for span in annotated_spans(document) for edge in span}
        kept = [
            index
            for index, word in enumerate(document.words)
            if index in edges or not word or not _PUNCTUATION.issuperset(word)
        ]
        return respaced(document, kept) if kept else document
