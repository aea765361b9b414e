"""CorefUD's ways to match mentions: as sets of words, by their heads, or in part."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coref_components.document import Cluster
from coref_components.metrics.assignment import best_cells

MATCHES = ("exact", "head", "partial")


class WordSet(NamedTuple):
    """A mention, which may have gaps."""

    words: tuple[int, ...]  # rising
    head: int


Entities = Sequence[Sequence[WordSet]]


def match_mentions(key: Entities, response: Entities, match: str) -> tuple[list[Cluster], ...]:
    """Both sides as clusters of stand-in spans, which are equal where two mentions match.

    Identical mentions match first. The rest are paired one to one, for the largest total share of
    key words. `head` pairs mentions with one head; `partial` pairs a key mention with a response
    mention that lies inside it and holds its head.
    """

    def identity(mention: WordSet) -> tuple:
        return mention if match == "head" else mention.words

    wanted, found = (
        {identity(mention): mention for entity in side for mention in entity}
        for side in (key, response)
    )
    number = {name: index for index, name in enumerate(wanted | found)}
    if match != "exact":
        missed = sorted(mention for name, mention in wanted.items() if name not in found)
        extra = sorted(mention for name, mention in found.items() if name not in wanted)
        for key_mention, response_mention in _pair_up(missed, extra, match):
            number[identity(response_mention)] = number[identity(key_mention)]
    return tuple(
        [tuple((number[identity(mention)],) * 2 for mention in entity) for entity in side]
        for side in (key, response)
    )


def _pair_up(
    key: list[WordSet], response: list[WordSet], match: str
) -> list[tuple[WordSet, WordSet]]:
    by_head = defaultdict(list)
    for row, mention in enumerate(key):
        by_head[mention.head].append(row)
    cells = []
    for column, mention in enumerate(response):
        for word in [mention.head] if match == "head" else mention.words:
            for row in by_head.get(word, ()):
                shared = len(set(key[row].words).intersection(mention.words))
                if match == "head" or shared == len(mention.words):
                    # Ties go to the mentions that start, and then end, earlier.
                    lateness = 1e-9 * (row + column) / (len(key) + len(response))
                    cells.append((row, column, shared / len(key[row].words) - lateness))
    if not cells:
        return []
    rows, columns, weights = map(np.array, zip(*cells, strict=True))
    chosen = best_cells(rows, columns, weights)
    return [(key[r], response[c]) for r, c in zip(rows[chosen], columns[chosen], strict=True)]
