"""The one document type that every format reads into and every part shares."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from itertools import accumulate, chain, pairwise
from numbers import Integral
from typing import Any, NamedTuple, TypeVar

from coref_components.common import limits
from coref_components.common.errors import InputError, located

Span = tuple[int, int]
Cluster = tuple[Span, ...]
Columns = Mapping[str, tuple[Any, ...]]
Attributes = Mapping[str, Mapping[Span, Any]]
_Value = TypeVar("_Value")

ROOT = -1  # the `head` of a word that has no parent
ZERO = "zero"  # the attribute of a verb that stands for its dropped argument, such as "nsubj"
OVERT = "none"  # the value of `zero` that training data gives every other mention
_STRING_COLUMNS = ("lemma", "upos", "xpos", "feats", "deprel")


class Relation(NamedTuple):
    """A link other than coreference, from the mention `anaphor` to the mention `antecedent`."""

    kind: str
    anaphor: Span
    antecedent: Span


class _Kept(tuple):
    """Ids or relations that remember the `clusters` and the number of `words` they were for.

    `dataclasses.replace` hands them on to a copy, also where its caller knows nothing of them.
    """

    clusters: tuple[Cluster, ...] = ()
    words: int | None = None  # None in what `dataclasses.asdict` makes of it


@dataclass(frozen=True)
class Document:
    """Words with optional annotation. Spans are word indices, with both ends inclusive.

    Lists may stand for tuples. A field that does not fit the words raises `InputError`. A copy
    from `dataclasses.replace` keeps the ids of unchanged clusters, and the relations of unchanged
    mentions; none of either if the number of words changes.

    Args:
        id: The document's name in files and messages.
        words: The words, in order.
        sentence_starts: The index of each sentence's first word.
        speakers: One name for each word, "" where it is unknown.
        genre: Any string, for models that were trained with genres.
        clusters: The spans of each entity. None for unannotated text, and empty when nothing
            corefers.
        mentions: When given, the only spans that a model links.
        text: The text that the words were taken from.
        offsets: A half-open character range into `text` for each word.
        columns: By name, one value for each word, None where it is unlabelled. The standard
            ones are the strings `lemma`, `upos`, `xpos`, `feats` and `deprel`, and `head`: the
            index of the word's syntactic parent in the document, or -1 for a root.
        attributes: By name, the value of each span that has one. The standard ones are the
            string `entity_type`, and `head`: the index of the span's head word in the document.
        cluster_ids: What its file calls each cluster, or None. Equality does not compare them.
        relations: Other links between mentions, each (kind, anaphor, antecedent) with two spans.
            The standard kinds are `split_antecedent`, and `bridge` or such as `bridge:part`.

    Examples:
        >>> from coref_components import Document
        >>> words = ["Orla", "left", ".", "She", "waved", "."]
        >>> document = Document("note", words, [0, 3], clusters=[[(0, 0), (3, 3)]])
        >>> document.sentences
        [['Orla', 'left', '.'], ['She', 'waved', '.']]
        >>> [document.words[first : last + 1] for first, last in document.clusters[0]]
        [('Orla',), ('She',)]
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
    # A dict has no hash. Equality still compares these two.
    columns: Columns | None = field(default=None, hash=False)
    attributes: Attributes | None = field(default=None, hash=False)
    # Older pickles lack these two, and take the defaults from the class.
    cluster_ids: tuple[str | None, ...] | None = field(default=None, compare=False)
    relations: tuple[Relation, ...] | None = None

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
                "columns": self._checked_columns(),
                "attributes": self._checked_attributes(),
            }
            if self.genre is not None and not isinstance(self.genre, str):
                raise InputError(f"the genre must be a string, not {self.genre!r}")
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        with located(f"document {self.id}"):
            self._keep("cluster_ids", self._checked_cluster_ids())
            self._keep("relations", self._checked_relations())

    @classmethod
    def from_sentences(
        cls, id: str, sentences: Sequence[Sequence[str]], **annotation: Any
    ) -> "Document":
        """A document from `sentences`, each a list of words.

        `id` names it, and `annotation` takes the other fields, such as `clusters`.

        Examples:
            >>> from coref_components import Document
            >>> sentences = [["Orla", "left"], ["She", "waved"]]
            >>> Document.from_sentences("note", sentences).sentence_starts
            (0, 2)
        """
        sentences = list(sentences) if isinstance(sentences, Iterable) else [sentences]
        for words in sentences:
            if isinstance(words, str) or not isinstance(words, Sized):
                raise InputError(f"document {id}: a sentence is a list of words, not {words!r:.60}")
        starts = tuple(accumulate(map(len, sentences), initial=0))[:-1]
        return cls(id, tuple(chain.from_iterable(sentences)), starts, **annotation)

    @property
    def sentence_bounds(self) -> list[Span]:
        """Each sentence as a half-open range of word indices."""
        return list(pairwise((*self.sentence_starts, len(self.words))))

    @property
    def sentences(self) -> list[list[str]]:
        """The words of each sentence."""
        return [list(self.words[start:stop]) for start, stop in self.sentence_bounds]

    def column(self, name: str) -> tuple[Any, ...]:
        """Each word's value in the column `name`. Raises `InputError` if there is none.

        Examples:
            >>> from coref_components import Document
            >>> document = Document("note", ["Orla", "left"], [0], columns={"xpos": ["NNP", "VBD"]})
            >>> document.column("xpos")
            ('NNP', 'VBD')
        """
        return self._named("column", name, self.columns or {})

    def attribute(self, name: str) -> Mapping[Span, Any]:
        """The values of the attribute `name`, by span. Raises `InputError` if there is none.

        Examples:
            >>> from coref_components import Document
            >>> types = {"entity_type": {(0, 1): "animal"}}
            >>> document = Document("note", ["The", "goat", "ate"], [0], attributes=types)
            >>> document.attribute("entity_type")[0, 1]
            'animal'
        """
        return self._named("attribute", name, self.attributes or {})

    def char_span(self, span: Span) -> Span:
        """The half-open range of `text` that the inclusive word `span` covers.

        Examples:
            >>> from coref_components import load
            >>> document = load("fast").predict("The goat ate its hay.").document
            >>> start, end = document.char_span((0, 1))
            >>> document.text[start:end]
            'The goat'
        """
        if self.offsets is None:
            raise InputError(f"document {self.id} has no text, so it has no character offsets")
        return self.offsets[span[0]][0], self.offsets[span[1]][1]

    def excerpt(self, start: int, stop: int) -> "Document":
        """The words from `start` up to `stop`, with the annotation that lies wholly inside.

        A word whose `head` lies outside has None there. `text` and `offsets` are left out.

        Examples:
            >>> from coref_components import Document
            >>> words = ["Then", "Orla", "said", "she", "left"]
            >>> excerpt = Document("note", words, [0], clusters=[[(1, 1), (3, 3)]]).excerpt(1, 4)
            >>> excerpt.words, excerpt.clusters
            (('Orla', 'said', 'she'), (((0, 0), (2, 2)),))
        """

        def inside(spans: Iterable[Span]) -> tuple[Span, ...]:
            return tuple((a - start, b - start) for a, b in spans if start <= a and b < stop)

        def moved(span: Span) -> Span | None:
            return next(iter(inside([span])), None)

        starts = self.sentence_starts
        later_starts = starts[bisect_right(starts, start) : bisect_left(starts, stop)]
        return Document(
            self.id,
            self.words[start:stop],
            (0, *(index - start for index in later_starts)),
            speakers=self.speakers and self.speakers[start:stop],
            genre=self.genre,
            **moved_clusters(self, moved),
            mentions=self.mentions and inside(self.mentions),
            columns=self._excerpt_columns(start, stop),
            attributes=moved_attributes(
                {
                    name: {(a, b): value for (a, b), value in own.items() if start <= a <= b < stop}
                    for name, own in (self.attributes or {}).items()
                },
                -start,
            ),
        )

    def _excerpt_columns(self, start: int, stop: int) -> Columns:
        columns = {name: values[start:stop] for name, values in (self.columns or {}).items()}
        if "head" in columns:
            kept = (
                head if head in (None, ROOT) or start <= head < stop else None
                for head in columns["head"]
            )
            columns["head"] = moved_heads(kept, -start)
        return columns

    def _named(self, noun: str, name: str, known: Mapping[str, _Value]) -> _Value:
        if name not in known:
            present = f"only {', '.join(known)}" if known else f"no {noun}s at all"
            raise InputError(f"document {self.id} lacks the {noun} {name!r}; it has {present}")
        return known[name]

    def _checked_sentence_starts(self) -> tuple[int, ...]:
        starts = tuple(self.sentence_starts) if isinstance(self.sentence_starts, Iterable) else None
        if starts is None or not all(isinstance(start, int | Integral) for start in starts):
            raise InputError(
                f"sentence starts are a list of word indices, not {self.sentence_starts!r:.60}"
            )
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

    def _keep(self, name: str, values: Sequence[Any]) -> None:
        kept = None
        if any(value is not None for value in values):
            kept = _Kept(values)
            kept.clusters, kept.words = self.clusters or (), len(self.words)
        object.__setattr__(self, name, kept)

    def _checked_cluster_ids(self) -> Sequence[str | None]:
        ids, clusters = self.cluster_ids, self.clusters or ()
        if ids is None:
            return ()
        if isinstance(ids, _Kept) and ids.words is not None:
            if ids.words != len(self.words):
                return ()
            if ids.clusters == clusters:
                return ids
            known = dict(zip(ids.clusters, ids, strict=True))
            return [known.pop(cluster, None) for cluster in clusters]
        if len(_sequence(ids, "a list of cluster ids")) != len(clusters):
            raise InputError(f"it has {len(clusters)} clusters but {len(ids)} cluster ids")
        seen = set()
        for id in (id for id in ids if id is not None):
            if not isinstance(id, str) or not id or id in seen:
                raise InputError(f"a cluster's id is a string that no other has, not {id!r:.60}")
            seen.add(id)
        return ids

    def _checked_relations(self) -> Sequence[Relation]:
        given = self.relations
        if given is None:
            return ()
        if isinstance(given, _Kept) and given.words is not None:
            if given.words != len(self.words):
                return ()
            gone = set(chain(*given.clusters)).difference(*self.clusters or ())
            return [own for own in given if gone.isdisjoint(own[1:])]
        relations = set()
        for own in _sequence(given, "a list of relations"):
            if not (isinstance(own, list | tuple) and len(own) == 3 and isinstance(own[0], str)):
                raise InputError(f"a relation is [kind, anaphor, antecedent], not {own!r:.60}")
            self._checked_spans(own[1:])
            relations.add(Relation(own[0], as_span(own[1]), as_span(own[2])))
        return sorted(relations, key=lambda own: (own.anaphor, own.antecedent, own.kind))

    def _checked_spans(self, spans: object) -> tuple[Span, ...]:
        """Sorted, and each span once."""
        checked = sorted(set(_as_spans(_sequence(spans, "a list of [start, end] spans"))))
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
        if self.text is not None and not isinstance(self.text, str):
            raise InputError(f"the text must be a string, not {self.text!r:.60}")
        if (
            self.text is None
            or not isinstance(self.offsets, Sized)
            or len(self.offsets) != len(self.words)
        ):
            raise InputError("text and offsets go together, with one offset for each word")
        offsets = _as_spans(self.offsets)
        bounds = [0, *chain.from_iterable(offsets), len(self.text)]
        if bounds != sorted(bounds):
            raise InputError("offsets must be in order and inside the text")
        return offsets

    def _checked_columns(self) -> Columns | None:
        checked = {}
        for name, values in _by_name(self.columns, "columns").items():
            with located(f"column {name!r}"):
                values = _sequence(values, "a list with a value for each word")
                if len(values) != len(self.words):
                    raise InputError(f"it has {len(values)} values for {len(self.words)} words")
                if name == "head":
                    values = [_word_index(head, ROOT, len(values) - 1) for head in values]
                elif name in _STRING_COLUMNS:
                    _check_labels(values)
            checked[name] = tuple(values)
        return checked or None

    def _checked_attributes(self) -> Attributes | None:
        checked = {}
        for name, values in _by_name(self.attributes, "attributes").items():
            with located(f"attribute {name!r}"):
                if not isinstance(values, Mapping):
                    raise InputError(f"expected a value for each span, found {values!r:.60}")
                spans = self._checked_spans(list(values))
                own = {span: values[span] for span in spans if values[span] is not None}
                if name == "head":
                    own = {span: _word_index(head, *span) for span, head in own.items()}
                elif name == "entity_type":
                    _check_labels(own.values())
            checked[name] = own
        return checked or None


def moved_clusters(document: Document, move: Callable[[Span], Span | None]) -> dict[str, Any]:
    """The fields `clusters`, `cluster_ids` and `relations`, with each span where `move` puts it.

    A span for which it gives None goes, with its relations, and with its cluster if it is the last.
    """
    clusters = [tuple(filter(None, map(move, own))) for own in document.clusters or ()]
    ids = [id for id, own in zip(document.cluster_ids or (), clusters, strict=False) if own]
    relations = [(kind, move(a), move(b)) for kind, a, b in document.relations or ()]
    return {
        "clusters": document.clusters and tuple(filter(None, clusters)),
        "cluster_ids": ids or None,
        "relations": [own for own in relations if None not in own],
    }


def zeros_on_verbs(document: Document) -> dict[int, str]:
    """The relation of each zero mention of `document`, by the word that stands for it."""
    marked = (document.attributes or {}).get(ZERO, {})
    mentions = set(chain(*document.clusters or ())) if marked else ()
    return {
        first: str(relation)
        for (first, last), relation in marked.items()
        if first == last and relation != OVERT and (first, last) in mentions
    }


def ties_lost(old: Document, new: Document) -> int:
    """How many of the cluster ids and the relations of `old` are not in `new`."""
    ids = set(old.cluster_ids or ()).difference(new.cluster_ids or (), [None])
    return len(ids) + len(set(old.relations or ()).difference(new.relations or ()))


def sorted_clusters(by_id: Mapping[str, Iterable[Span | None]]) -> dict[str, Any]:
    """The fields `clusters` and `cluster_ids`, in the order of the text. None is no mention."""
    found = ((tuple(sorted(set(filter(None, spans)))), id) for id, spans in by_id.items())
    pairs = sorted(pair for pair in found if pair[0])
    return {"clusters": [own for own, _ in pairs], "cluster_ids": [id for _, id in pairs]}


def moved_heads(heads: Iterable[int | None], distance: int) -> tuple[int | None, ...]:
    """The `head` column of words that move `distance` places to the right."""
    return tuple(head if head is None or head == ROOT else head + distance for head in heads)


def moved_attributes(attributes: Attributes, distance: int) -> Attributes:
    """The attributes of words that move `distance` places to the right."""
    return {
        name: {
            (start + distance, end + distance): value + distance if name == "head" else value
            for (start, end), value in own.items()
        }
        for name, own in attributes.items()
    }


def as_lists(clusters: Iterable[Iterable[Span]]) -> list[list[list[int]]]:
    """`clusters` with lists for tuples, as they come back from JSON."""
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


def _sequence(value: object, expected: str) -> Sequence[Any]:
    if not isinstance(value, list | tuple):
        raise InputError(f"expected {expected}, found {value!r:.60}")
    return value


def _are_all(kind: type, values: Iterable[object]) -> bool:
    """Many times faster than a loop, which is left to find the fault."""
    return set(map(type, values)) <= {kind}


def _as_spans(values: Sequence[Any]) -> tuple[Span, ...]:
    are_pairs = _are_all(tuple, values) and set(map(len, values)) <= {2}
    are_spans = are_pairs and _are_all(int, chain.from_iterable(values))
    return tuple(values if are_spans else map(as_span, values))


def _strings(values: object, noun: str) -> tuple[str, ...]:
    values = _sequence(values, f"a list of {noun}s")
    if not _are_all(str, values):
        for index, value in enumerate(values):
            if not isinstance(value, str):
                raise InputError(f"{noun} {index} must be a string, not {value!r:.60}")
    return tuple(values)


def _by_name(value: object, noun: str) -> Mapping[str, Any]:
    if value is None:
        return {}
    if not isinstance(value, Mapping) or not all(isinstance(name, str) for name in value):
        raise InputError(f"{noun} must map names to values, not {value!r:.60}")
    return value


def _check_labels(values: Iterable[object]) -> None:
    for value in values:
        if value is not None and not isinstance(value, str):
            raise InputError(f"a value must be a string or None, not {value!r:.60}")


def _word_index(value: object, lowest: int, highest: int) -> int | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | Integral):
        raise InputError(f"a head is the index of a word, not {value!r:.60}")
    if not lowest <= int(value) <= highest:
        raise InputError(f"the head {value} lies outside [{lowest}, {highest}]")
    return int(value)


def as_span(value: object) -> Span:
    """`value` as a pair of ints. Raises `InputError` unless it is two whole numbers."""
    pair = _sequence(value, "a [start, end] span")
    if len(pair) == 2 and type(pair[0]) is type(pair[1]) is int:
        return pair[0], pair[1]
    if len(pair) != 2 or any(isinstance(n, bool) or not isinstance(n, Integral) for n in pair):
        raise InputError(f"a span is two whole numbers, [start, end], not {value!r:.60}")
    return int(pair[0]), int(pair[1])
