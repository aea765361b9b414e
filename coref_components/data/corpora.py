"""The corpora of a training run: what each teaches, and how much of it an epoch takes."""

import logging
import math
import random
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import cycle, islice, pairwise
from typing import NamedTuple, Optional

from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError

from coref_components.common.errors import InputError, located
from coref_components.common.options import positive
from coref_components.data import mending
from coref_components.data.syntax import with_syntax
from coref_components.document import Document, Span
from coref_components.formats.arguments import as_names

logger = logging.getLogger(__name__)

# What a corpus can teach, beside its columns and attributes.
MENTIONS, LINKS, ANAPHORS = "mentions", "links", "anaphors"
_COREFERENCE = (MENTIONS, LINKS, ANAPHORS)

Reading = Callable[[str], Iterable[Document]]


class Corpus(FromParams):
    """One entry of the loader's `corpora`.

    Args:
        path: A file, folder or glob. Without it, the entry describes the loader's own data.
        share: The share of each epoch's words that come from this corpus.
        passes: In place of `share`, how many times an epoch goes through it; by default once.
        teaches: Any of `mentions`, `links`, `anaphors` (only the links that are marked, and
            nothing about a mention that has none), and names of columns and attributes. By default
            everything. Without `mentions`, the mentions of its clusters are given to the model.
        mentions_path: A corpus with the same ids and words. Its other mentions are added as
            singletons, with the columns and attributes that this corpus lacks.
        genre: Replaces the genre of every document.
        skip_genres: Documents of these genres are left out.
        excerpt_sentences: Documents are cut into runs of one to this many sentences.
        batch_size: Its excerpts are batched among themselves, this many at a time. One short
            item is too little for a step.
        mend_chains: Takes the links that OntoGUM's conversion lost from the chains at
            `mentions_path`, and drops a predicate from the cluster that it opens. It needs trees.
        derive_syntax: Adds the column `number` and each mention's `head`, from the trees.
        part_words: Documents are first cut at sentence ends into parts of about this many words,
            so that less than a pass over a few books takes something from each.
    """

    def __init__(
        self,
        path: Optional[str] = None,
        *,
        share: Optional[float] = None,
        passes: Optional[float] = None,
        teaches: str | Sequence[str] | None = None,
        mentions_path: Optional[str] = None,
        genre: Optional[str] = None,
        skip_genres: str | Sequence[str] | None = None,
        excerpt_sentences: Optional[int] = None,
        batch_size: Optional[int] = None,
        mend_chains: bool = False,
        derive_syntax: bool = False,
        part_words: Optional[int] = None,
    ) -> None:
        positive(share=share, passes=passes, batch_size=batch_size)
        positive(excerpt_sentences=excerpt_sentences, part_words=part_words)
        if share is not None and passes is not None:
            raise ConfigurationError("a corpus takes `share` or `passes`, not both")
        if mend_chains and mentions_path is None:
            raise ConfigurationError("mend_chains needs a mentions_path to take the chains from")
        self.teaches = None if teaches is None else as_names("teaches", teaches)
        if self.teaches == ():
            raise ConfigurationError("a corpus must teach something; `teaches` is empty")
        self.path, self.share, self.passes = path, share, passes or 1.0
        self.excerpt_sentences, self.batch_size = excerpt_sentences, batch_size
        self._mentions_path, self._genre = mentions_path, genre
        self._mend_chains, self._derive_syntax = mend_chains, derive_syntax
        self._part_words = part_words
        self._skip_genres = as_names("skip_genres", skip_genres)

    def read(
        self,
        read_documents: Reading,
        path: str,
        limit: int | None = None,
        skip_genres: str | Sequence[str] = (),
    ) -> list[Document]:
        """The first `limit` documents at `path`, as training is to see them."""
        documents = list(islice(read_documents(path), limit))
        if not documents:
            raise InputError(f"{path}: there are no documents")
        if genres := [*as_names("skip_genres", skip_genres), *self._skip_genres]:
            documents = _without_genres(documents, genres, path)
        documents = [self._annotated(document, path) for document in documents]
        if self._mentions_path is not None:
            others = _counterparts(read_documents, self._mentions_path, documents)
            if self._mend_chains:
                documents = _mended(documents, others, path)
            documents = list(map(_with_mentions_of, documents, others))
        if self._derive_syntax:
            with located(f"{path}: derive_syntax needs trees"):
                documents = list(map(with_syntax, documents))
        self._check_labels(documents, path)
        if self._genre is not None:
            documents = [replace(document, genre=self._genre) for document in documents]
        if self.teaches is not None and MENTIONS not in self.teaches:
            documents = list(map(with_gold_mentions, documents))
        if self._part_words:
            documents = [part for own in documents for part in _parts(own, self._part_words)]
        return documents

    def _annotated(self, document: Document, path: str) -> Document:
        if document.clusters is not None:
            return document
        if self.teaches is None or set(self.teaches) & set(_COREFERENCE):
            raise InputError(
                f'{path}, document {document.id}: it has no "clusters" to train or '
                "evaluate on; write [] if nothing corefers"
            )
        return replace(document, clusters=())

    def _check_labels(self, documents: list[Document], path: str) -> None:
        present = {
            name for d in documents for own in (d.columns, d.attributes) for name in own or ()
        }
        for name in self.teaches or ():
            if name not in (*_COREFERENCE, *present):
                raise InputError(
                    f"{path}: it is to teach {name!r}, but has no such column or attribute; it can "
                    f"teach {', '.join([*_COREFERENCE, *sorted(present)])}"
                )


class Source(NamedTuple):
    """A corpus as read, with the number of its documents that each epoch takes."""

    corpus: Corpus
    documents: list[Document]
    per_epoch: int

    def for_epoch(self, epoch: int) -> list[Document]:
        """Each epoch goes on where the last one stopped."""
        first = epoch * self.per_epoch % len(self.documents)
        return list(islice(cycle(self.documents), first, first + self.per_epoch))


def share_out(read: Sequence[tuple[Corpus, list[Document]]], seed: int) -> list[Source]:
    """The corpora that have no `share` set the length of an epoch, and the others fit in."""
    words = [max(sum(len(document.words) for document in own), 1) for _, own in read]
    shares = sum(corpus.share or 0 for corpus, _ in read)
    fixed = sum(c.passes * size for (c, _), size in zip(read, words, strict=True) if not c.share)
    if not fixed and not math.isclose(shares, 1):
        raise ConfigurationError(f"the corpora's shares add up to {shares:g}, and not to 1")
    if fixed and shares >= 1:
        raise ConfigurationError(
            f"shares that add up to {shares:g} leave none for the other corpora"
        )
    # Where all have a share, an epoch is one pass over the first.
    epoch_words = fixed / (1 - shares) if fixed else words[0] / (read[0][0].share or 1)
    sources = []
    for index, ((corpus, documents), size) in enumerate(zip(read, words, strict=True)):
        passes = corpus.share * epoch_words / size if corpus.share else corpus.passes
        per_epoch = math.ceil(round(passes * len(documents), 9))
        if index or per_epoch % len(documents):  # the loader's own data otherwise keeps its order
            random.Random(seed).shuffle(documents)
        sources.append(Source(corpus, documents, per_epoch))
    return sources


def with_gold_mentions(document: Document) -> Document:
    """`document` with the mentions of its clusters as the given ones."""
    if document.clusters is None:
        raise InputError(f'document {document.id} has no "clusters" to take gold mentions from')
    return replace(document, mentions=_mentions(document))


def _mentions(document: Document) -> tuple[Span, ...]:
    return tuple(sorted({span for cluster in document.clusters or () for span in cluster}))


def _parts(document: Document, words: int) -> list[Document]:
    size, bounds = len(document.words), [*document.sentence_starts, len(document.words)]
    if (count := round(size / words)) < 2:
        return [document]
    cuts = {bounds[bisect_left(bounds, part * size / count)] for part in range(count + 1)}
    return [document.excerpt(start, stop) for start, stop in pairwise(sorted(cuts))]


def _without_genres(documents: list[Document], genres: list[str], path: str) -> list[Document]:
    kept = [document for document in documents if document.genre not in genres]
    if not kept:
        raise InputError(f"{path}: skip_genres leaves no documents")
    logger.info("%s: skip_genres leaves %d of %d documents", path, len(kept), len(documents))
    return kept


def _counterparts(read_documents: Reading, path: str, documents: list[Document]) -> list[Document]:
    """For each of `documents`, the one at `path` with the same id and words."""
    others = {other.id: other for other in read_documents(path)}
    for document in documents:
        if document.id not in others:
            raise InputError(f"{path}: it has no document {document.id} to take mentions from")
        _check_same_words(document, others[document.id], path)
    return [others[document.id] for document in documents]


def _mended(documents: list[Document], others: list[Document], path: str) -> list[Document]:
    with located(f"{path}: mend_chains needs trees"):
        results = list(map(mending.mended, documents, (other.clusters or () for other in others)))
    counts = Counter(change.kind for _, changes in results for change in changes)
    logger.info(
        "%s: mend_chains joins %d chains, restores %d pronouns and drops %d predicates",
        path,
        *(counts[kind] for kind in (mending.JOINED, mending.RESTORED, mending.DROPPED)),
    )
    return [document for document, _ in results]


def _with_mentions_of(document: Document, other: Document) -> Document:
    added = sorted(set(_mentions(other)) - set(_mentions(document)))
    attributes = {name: dict(values) for name, values in (other.attributes or {}).items()}
    for name, values in (document.attributes or {}).items():
        attributes.setdefault(name, {}).update(values)
    return replace(
        document,
        clusters=(*(document.clusters or ()), *((span,) for span in added)),
        columns={**(other.columns or {}), **(document.columns or {})},
        attributes=attributes,
    )


def _check_same_words(document: Document, other: Document, path: str) -> None:
    where = f"{path}, document {document.id}"
    for index, (own, theirs) in enumerate(zip(document.words, other.words, strict=False)):
        if own != theirs:
            raise InputError(
                f"{where}: word {index} is {theirs!r} there, and {own!r} in the corpus"
            )
    if len(other.words) != len(document.words):
        raise InputError(f"{where}: it has {len(other.words)} words, and not {len(document.words)}")
