"""The one document type that every format reads into and every part shares."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from numbers import Integral
from typing import Any

from coref_components.common import limits
from coref_components.common.errors import InputError, located

Span = tuple[int, int]
Cluster = tuple[Span, ...]


@dataclass(frozen=True)
class Document:
    """Words with optional annotation. Spans are word indices, with both ends inclusive.

    `speakers` has one name for each word, "" where it is unknown. `clusters` is None for
    unannotated text and empty when nothing corefers. `mentions`, when given, are the only spans
    that a model links. `offsets` are half-open character ranges into `text`, one for each word.
    """

    id: str
    words: tuple[str, ...]
    sentence_starts: tuple[int, ...]
    speakers: tuple[str, ...] | None = None
    genre: str | None = None
    clusters: tuple[Cluster, ...] | None = None
    mentions: tuple[Span, ...] | None = None
    text: str | None = None
    offsets: tuple[Span, ...] | None = None

    def __post_init__(self) -> None:
        with located(f"document {self.id}"):
            if isinstance(self.words, Sized) and len(self.words) > limits.DOCUMENT_WORDS:
                raise InputError(f"it has more than {limits.DOCUMENT_WORDS:,} words; split it")
            checked = {
                "words": _strings(self.words, "word"),
                "sentence_starts": self._checked_sentence_starts(),
                "speakers": self._checked_speakers(),
                "clusters": self._checked_clusters(),
                "mentions": None if self.mentions is None else self._checked_spans(self.mentions),
                "offsets": self._checked_offsets(),
            }
            if self.genre is not None and not isinstance(self.genre, str):
                raise InputError(f"the genre must be a string, not {self.genre!r}")
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @classmethod
    def from_sentences(
        cls, id: str, sentences: Sequence[Sequence[str]], **annotation: Any
    ) -> "Document":
        starts = tuple(accumulate(map(len, sentences), initial=0))[:-1]
        return cls(id, tuple(chain.from_iterable(sentences)), starts, **annotation)

    @property
    def sentence_bounds(self) -> list[Span]:
        """Half-open word ranges."""
        return list(pairwise((*self.sentence_starts, len(self.words))))

    @property
    def sentences(self) -> list[list[str]]:
        return [list(self.words[start:stop]) for start, stop in self.sentence_bounds]

    def char_span(self, span: Span) -> Span:
        if self.offsets is None:
            raise InputError(f"document {self.id} has no text, so it has no character offsets")
        return self.offsets[span[0]][0], self.offsets[span[1]][1]

    def excerpt(self, start: int, stop: int) -> "Document":
        """The words from `start` up to `stop`, with the annotation that lies wholly inside."""

        def inside(spans: Iterable[Span]) -> tuple[Span, ...]:
            return tuple((a - start, b - start) for a, b in spans if start <= a and b < stop)

        starts = self.sentence_starts
        later_starts = starts[bisect_right(starts, start) : bisect_left(starts, stop)]
        return Document(
            self.id,
            self.words[start:stop],
            (0, *(index - start for index in later_starts)),
            speakers=self.speakers and self.speakers[start:stop],
            genre=self.genre,
            clusters=self.clusters and tuple(filter(None, map(inside, self.clusters))),
            mentions=self.mentions and inside(self.mentions),
        )

    def _checked_sentence_starts(self) -> tuple[int, ...]:
        starts = tuple(self.sentence_starts)
        bounds = (*starts, len(self.words))
        if bounds[0] != 0 or any(a > b for a, b in pairwise(bounds)):
            raise InputError("sentence starts must begin at 0 and rise to at most the word count")
        return starts

    def _checked_speakers(self) -> tuple[str, ...] | None:
        if self.speakers is None:
            return None
        speakers = _strings(self.speakers, "speaker")
        if len(speakers) != len(self.words):
            raise InputError(f"it has {len(self.words)} words but {len(speakers)} speakers")
        return speakers if any(speakers) else None

    def _checked_clusters(self) -> tuple[Cluster, ...] | None:
        if self.clusters is None:
            return None
        clusters = tuple(map(self._checked_spans, _sequence(self.clusters, "a list of clusters")))
        if not all(clusters):
            raise InputError(f"cluster {clusters.index(())} has no mentions")
        return clusters

    def _checked_spans(self, spans: Any) -> tuple[Span, ...]:
        """Sorted, and each span once."""
        checked = sorted(set(map(as_span, _sequence(spans, "a list of [start, end] spans"))))
        for start, end in checked:
            if start > end:
                raise InputError(f"the span [{start}, {end}] ends before it starts")
            if start < 0 or end >= len(self.words):
                raise InputError(
                    f"the span [{start}, {end}] lies outside the document, which has "
                    f"{len(self.words)} words (indices count from 0, and ends are inclusive)"
                )
        return tuple(checked)

    def _checked_offsets(self) -> tuple[Span, ...] | None:
        if self.text is None and self.offsets is None:
            return None
        if self.text is None or self.offsets is None or len(self.offsets) != len(self.words):
            raise InputError("text and offsets go together, with one offset for each word")
        offsets = tuple(map(as_span, self.offsets))
        bounds = (0, *chain.from_iterable(offsets), len(self.text))
        if any(a > b for a, b in pairwise(bounds)):
            raise InputError("offsets must be in order and inside the text")
        return offsets


def as_lists(clusters: Iterable[Iterable[Span]]) -> list[list[list[int]]]:
    """As they come back from JSON."""
    return [list(map(list, cluster)) for cluster in clusters]


def merge_overlapping(clusters: Iterable[Cluster]) -> list[Cluster]:
    """Joins clusters that share a mention."""
    owners: dict[Span, set[Span]] = {}
    for cluster in clusters:
        touched = {id(owners[span]): owners[span] for span in cluster if span in owners}
        # The smaller sets move into the largest, which keeps long chains near linear.
        *smaller, merged = sorted([set(cluster), *touched.values()], key=len)
        for spans in (*smaller, cluster):
            merged.update(spans)
            owners.update(dict.fromkeys(spans, merged))
    return sorted(tuple(sorted(spans)) for spans in {id(s): s for s in owners.values()}.values())


def _sequence(value: Any, expected: str) -> Sequence[Any]:
    if not isinstance(value, list | tuple):
        raise InputError(f"expected {expected}, found {value!r:.60}")
    return value


def _strings(values: Any, noun: str) -> tuple[str, ...]:
    for index, value in enumerate(_sequence(values, f"a list of {noun}s")):
        if not isinstance(value, str):
            raise InputError(f"{noun} {index} must be a string, not {value!r:.60}")
    return tuple(values)


def as_span(value: Any) -> Span:
    pair = _sequence(value, "a [start, end] span")
    if len(pair) == 2 and type(pair[0]) is type(pair[1]) is int:
        return pair[0], pair[1]
    if len(pair) != 2 or any(isinstance(n, bool) or not isinstance(n, Integral) for n in pair):
        raise InputError(f"a span is two whole numbers, [start, end], not {value!r:.60}")
    return int(pair[0]), int(pair[1])
