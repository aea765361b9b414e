"""Text as people write it, and as they type it in a hurry."""

import random
from dataclasses import replace

from coref_components.data.augmentations.base import (
    Augmentation,
    annotated_spans,
    respaced,
    reworded,
)
from coref_components.document import Document, Span, moved_clusters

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


@Augmentation.register("contractions")
class Contractions(Augmentation):
    """Joins words that a treebank splits and raw text does not. Registered as `contractions`.

    Args:
        forms: The contraction of each pair of words, as in `{"de el": "del"}`.
        probability: The chance that an excerpt is changed.
    """

    def __init__(self, forms: dict[str, str], probability: float = 0.1) -> None:
        super().__init__(probability)
        self._forms = forms

    def apply(self, document: Document, rng: random.Random) -> Document:
        """A mention that began with the second word begins after the contraction.

        A pair stays apart if a mention ends in it, or if two mentions would become one.
        """
        spans, words = annotated_spans(document), list(document.words)
        kept_apart = {last + step for _, last in spans for step in (0, 1)}
        kept_apart |= {first for first, last in spans if (first + 1, last) in spans}
        kept_apart |= set(document.sentence_starts)
        gone = set()
        for second in range(1, len(words)):
            form = self._forms.get(f"{words[second - 1].lower()} {words[second]}")
            if form and second not in kept_apart and second - 1 not in gone:
                words[second - 1] = form.capitalize() if words[second - 1].istitle() else form
                gone.add(second)
        if not gone:
            return document

        def moved(span: Span) -> Span:
            return span[0] + (span[0] in gone), span[1]

        attributes = {
            name: {
                moved(s): value for s, value in own.items() if name != "head" or value not in gone
            }
            for name, own in (document.attributes or {}).items()
        }
        narrowed = replace(
            reworded(document, words),
            **moved_clusters(document, moved),
            mentions=document.mentions and tuple(map(moved, document.mentions)),
            attributes=attributes,
        )
        return respaced(narrowed, [index for index in range(len(words)) if index not in gone])
