"""A likeness of two mentions that needs no knowledge of their language."""

import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from coref_components.modules.pair_features.base import PairFeature
from coref_components.structures import Mentions, Pairs

OPENING_WORDS = 4  # they mostly hold the head, and leave out a relative clause
SHORT_WORD = 3  # letters; in lower case, it is mostly an article or a preposition
LIKENESSES = (0.21, 0.36, 0.51, 0.66, 0.81, 0.96)
_SLOTS = 256


@PairFeature.register("spelling")
class Spelling(PairFeature):
    """How alike two mentions' first words are spelled. Registered as `spelling`.

    It is the cosine of their letter triples, in buckets. So it sees one noun through its endings
    and in compounds, as in Norwegian "bil", "bilen" and "lastebilen".
    """

    size = len(LIKENESSES) + 1

    def prepare(self, mentions: Mentions) -> Tensor:
        """[K, slots], a unit vector for each mention."""

        def vectors() -> Tensor:
            counts = np.array(list(map(_triples, mentions.words)), np.float32).reshape(-1, _SLOTS)
            return torch.nn.functional.normalize(torch.from_numpy(counts)).to(mentions.spans.device)

        return mentions.from_words(Spelling, vectors)

    def forward(self, state: Tensor, pairs: Pairs) -> Tensor:
        """[R, c], the cosine's bucket."""
        with torch.autocast(state.device.type, enabled=False):
            cosines = state[pairs.rows] @ state[pairs.columns].T  # [R, C]
        chosen = cosines.gather(1, pairs.antecedents - pairs.columns.start)
        return torch.stack([chosen > least for least in LIKENESSES]).sum(dim=0)


def _triples(words: Sequence[str]) -> np.ndarray:
    opening = words[:OPENING_WORDS]
    telling = [
        word
        for index, word in enumerate(opening)
        if len(word) > SHORT_WORD or word[:1].isdigit() or word[int(not index) :][:1].isupper()
    ]
    return sum((_hashed(word.lower()) for word in telling or opening), np.zeros(_SLOTS, np.int32))


@lru_cache(2**14)
def _hashed(word: str) -> np.ndarray:
    """[slots]. Triples get a sign, so those that share a slot by chance cancel on average."""
    counts, padded = np.zeros(_SLOTS, np.int16), f" {word[:100]} "
    for start in range(len(padded) - 2):
        code = zlib.crc32(padded[start : start + 3].encode(errors="surrogatepass"))
        counts[code % _SLOTS] += 1 if code & _SLOTS else -1
    return counts
