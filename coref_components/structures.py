"""What crosses the interfaces between parts.

All documents of a batch are packed along the first axis, with global indices and no padding.
Shape letters: B documents, N pieces, K mentions, R rows of a chunk, c candidates for each row,
W the widest span, d the encoder's size, D the size of a mention vector. Ends are inclusive.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from itertools import accumulate, pairwise

import torch
from torch import Tensor


@dataclass(frozen=True)
class Tokens:
    """The encoded pieces."""

    vectors: Tensor  # [N, d]
    document: Tensor  # [N]
    segment: Tensor  # [N], counted within the document
    speaker: Tensor  # [N], comparable within the document
    word: Tensor  # [N], index in the document; -1 for special pieces and speaker markers
    valid: Tensor  # [N, W], true where the span (start, start + w) is legal
    genre: Tensor  # [B]
    words: tuple[tuple[str, ...], ...]  # the words of each document
    lengths: tuple[int, ...]  # the number of pieces in each document

    @property
    def ranges(self) -> list[tuple[int, int]]:
        """Each document's half-open range of pieces."""
        return list(pairwise(accumulate(self.lengths, initial=0)))


@dataclass(frozen=True)
class Mentions:
    """The spans that survived pruning, sorted by (document, start, end)."""

    spans: Tensor  # [K, 2]
    vectors: Tensor  # [K, D]
    scores: Tensor  # [K]
    document: Tensor  # [K]
    position: Tensor  # [K], rank among the document's mentions
    segment: Tensor  # [K]
    speaker: Tensor  # [K]
    genre: Tensor  # [K]
    counts: tuple[int, ...]  # the number of mentions in each document
    _find_words: Callable[[], list[tuple[str, ...]]] = field(repr=False)
    # [K], how many mentions each row stands for; None, or 1, except among those of earlier windows
    weights: Tensor | None = None

    @classmethod
    def build(cls, tokens: Tokens, spans: Tensor, vectors: Tensor, scores: Tensor) -> "Mentions":
        starts = spans[:, 0]
        document = tokens.document[starts]
        counts = torch.bincount(document, minlength=len(tokens.words))  # [B]
        position = torch.arange(len(spans), device=spans.device)
        position = position - (counts.cumsum(0) - counts)[document]
        piece_words, words = tokens.word, tokens.words

        @cache
        def find_words() -> list[tuple[str, ...]]:
            word_of = piece_words.tolist()
            return [
                tuple(words[doc][w] for w in dict.fromkeys(word_of[start : end + 1]) if w >= 0)
                for (start, end), doc in zip(spans.tolist(), document.tolist(), strict=True)
            ]

        return cls(
            spans=spans,
            vectors=vectors,
            scores=scores,
            document=document,
            position=position,
            segment=tokens.segment[starts],
            speaker=tokens.speaker[starts],
            genre=tokens.genre[document],
            counts=tuple(counts.tolist()),
            _find_words=find_words,
        )

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def words(self) -> list[tuple[str, ...]]:
        """The words that each mention touches. Built on first use."""
        return self._find_words()

    @property
    def ranges(self) -> list[tuple[int, int]]:
        """Each document's half-open range of mentions."""
        return list(pairwise(accumulate(self.counts, initial=0)))


@dataclass(frozen=True)
class Pairs:
    """Candidate antecedents. A live one is earlier than its row, and in the same document."""

    rows: Tensor  # [R], mention indices
    antecedents: Tensor  # [R, c]; a masked slot still holds a valid index
    mask: Tensor  # [R, c], true in live slots
    prior: Tensor  # [R, c], both mention scores plus the pruner's terms
    category: Tensor | None = None  # [R, c], from the router

    def chunks(self, size: int) -> Iterator["Pairs"]:
        """Blocks of `size` rows."""
        columns = [getattr(self, column.name) for column in fields(self)]
        # One split for each tensor: slices would each cost a full-size gradient.
        blocks = [column.split(size) for column in columns if column is not None]
        return (Pairs(*block) for block in zip(*blocks, strict=True))

    @cached_property
    def columns(self) -> slice:
        """The smallest range of mentions that holds every antecedent."""
        first, last = torch.stack(self.antecedents.aminmax()).tolist()
        return slice(first, last + 1)


@dataclass(frozen=True)
class Ranking:
    """A score for every candidate of every mention. No antecedent (ε) scores 0."""

    pairs: Pairs
    scores: Tensor  # [K, c], -inf in masked slots

    @classmethod
    def masked(cls, pairs: Pairs, scores: Tensor) -> "Ranking":
        return cls(pairs, scores.masked_fill(~pairs.mask, -torch.inf))

    def probabilities(self) -> Tensor:
        """[K, 1 + c], with ε first."""
        return torch.nn.functional.pad(self.scores, (1, 0)).softmax(dim=1)

    def choices(self) -> Tensor:
        """[K, 1 + c], the mention that each column of `probabilities` stands for."""
        return torch.cat([self.pairs.rows[:, None], self.pairs.antecedents], dim=1)

    def links(self) -> Tensor:
        """[K], the best antecedent if it scores above 0, else the mention's own index."""
        best = torch.nn.functional.pad(self.scores, (1, 0)).argmax(dim=1, keepdim=True)
        return self.choices().gather(1, best).squeeze(1)

    def roots(self) -> Tensor:
        """[K], the first mention of each mention's cluster."""
        roots = self.links()
        for _ in range(len(roots).bit_length()):
            roots = roots[roots]
        return roots
