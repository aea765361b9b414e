"""The data loader: excerpts for training, batches by length, and equal shares for workers."""

import logging
import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice, pairwise
from typing import Optional

import torch
import torch.distributed as dist
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_distributed
from allennlp.data import DataLoader, DatasetReader, Instance, TensorDict, Vocabulary
from allennlp.data.data_loaders import allennlp_collate
from allennlp.nn.util import move_to_device

from coref_components.common.errors import InputError
from coref_components.common.options import one_of, positive
from coref_components.data.reader import CorefReader
from coref_components.document import Document
from coref_components.formats import read_documents

logger = logging.getLogger(__name__)

_LINKING_GENRE = "linking"


def fill_batches(
    order: Sequence[int], length: Callable[[int], int], max_pieces: int | None, size: int | None
) -> list[list[int]]:
    """Runs of `order` within both limits. An item over `max_pieces` is a batch by itself."""
    batches: list[list[int]] = []
    pieces = 0
    for index in order:
        pieces += length(index)
        if not batches or len(batches[-1]) == size or (max_pieces and pieces > max_pieces):
            batches.append([])
            pieces = length(index)
        batches[-1].append(index)
    return batches


@DataLoader.register("coref_batches")
class CorefLoader(DataLoader):
    """Registered as `coref_batches`. Each epoch follows from the seed and its number alone.

    A batch holds at most `batch_size` documents and `max_pieces` pieces; by default, one document.
    A document longer than `excerpt_segments` segments is cut. With `excerpts: all` every part is
    used and the cuts move in each epoch; with `one`, a single random part is, drawn once.
    `genre_dropout` and `speaker_dropout` are the shares of excerpts shown without them.

    Documents of the `skip_genres` are left out. `linking_data_path` adds a corpus whose scheme
    marks other mentions: it teaches only which of its own mentions corefer, under a genre of its
    own. Each epoch takes the next `linking_share` of its documents.
    """

    def __init__(
        self,
        reader: DatasetReader,
        data_path: str,
        *,
        batch_size: Optional[int] = None,
        max_pieces: Optional[int] = None,
        shuffle: bool = False,
        excerpt_segments: Optional[int] = None,
        excerpts: str = "all",
        genre_dropout: float = 0.0,
        speaker_dropout: float = 0.0,
        skip_genres: Optional[list[str]] = None,
        linking_data_path: Optional[str] = None,
        linking_share: float = 1.0,
    ) -> None:
        if not isinstance(reader, CorefReader):
            raise ConfigurationError("the loader coref_batches needs the reader coref_documents")
        positive(batch_size=batch_size, max_pieces=max_pieces, excerpt_segments=excerpt_segments)
        positive(linking_share=linking_share)
        self._reader = reader
        self._batch_size = batch_size or (None if max_pieces else 1)
        self._max_pieces = max_pieces
        self._shuffle = shuffle
        self._excerpt_segments = excerpt_segments
        self._genre_dropout = genre_dropout
        self._speaker_dropout = speaker_dropout
        self._seed = torch.initial_seed()
        self._vocab: Vocabulary | None = None
        self._device: torch.device | None = None

        self._documents = _annotated_documents(data_path, reader.max_instances)
        if skip_genres:
            self._documents = _without_genres(self._documents, skip_genres, data_path)
        self._choose_excerpts(one_of("excerpts", excerpts, "all", "one"), data_path)
        self._linking = _linking_documents(linking_data_path) if linking_data_path else []
        random.Random(self._seed).shuffle(self._linking)
        self._linking_count = math.ceil(min(linking_share, 1) * len(self._linking))
        self._epoch = 0
        self._upcoming: list[list[Instance]] | None = None
        self._length = 0

    def __len__(self) -> int:
        """The batches in the epoch under way, or else in the first."""
        if not self._length:
            self._upcoming = self._plan_epoch()
            self._length = len(self._upcoming)
        return self._length

    def __iter__(self) -> Iterator[TensorDict]:
        batches = self._upcoming or self._plan_epoch()
        self._upcoming, self._length = None, len(batches)
        self._epoch += 1
        return map(self._collate, batches)

    def iter_instances(self) -> Iterator[Instance]:
        return map(self._reader.text_to_instance, self._documents + self._linking)

    def index_with(self, vocab: Vocabulary) -> None:
        self._vocab = vocab

    def set_target_device(self, device: torch.device) -> None:
        self._device = device

    def _collate(self, instances: list[Instance]) -> TensorDict:
        for instance in instances:
            instance.index_fields(self._vocab)
        batch = allennlp_collate(instances)
        return batch if self._device is None else move_to_device(batch, self._device)

    def _choose_excerpts(self, mode: str, data_path: str) -> None:
        size = self._excerpt_segments
        if size is None:
            return
        rng = random.Random(self._seed)
        long = unused = 0
        for index, document in enumerate(self._documents):
            cuts = self._reader.segmenter.cuts(document)
            if len(cuts) - 1 > size:
                long += 1
                if mode == "one":
                    first = rng.randrange(len(cuts) - size)
                    self._documents[index] = document.excerpt(cuts[first], cuts[first + size])
                    unused += len(document.words) - len(self._documents[index].words)
        if mode == "one":
            self._excerpt_segments = None
        message = "%s: %d of %d documents are cut to excerpts of %d segments; %d words go unused"
        logger.info(message, data_path, long, len(self._documents), size, unused)

    def _excerpts(self, document: Document, rng: random.Random) -> list[Document]:
        size, segmenter = self._excerpt_segments, self._reader.segmenter
        if size is None or len(segmenter.cuts(document)) - 1 <= size:
            return [document]
        cuts = segmenter.cuts(document, first_share=rng.random())
        bounds = [*cuts[:-1:size], cuts[-1]]
        return [document.excerpt(start, stop) for start, stop in pairwise(bounds)]

    def _with_dropout(self, document: Document, rng: random.Random) -> Document:
        if rng.random() < self._genre_dropout:
            document = replace(document, genre=None)
        if rng.random() < self._speaker_dropout:
            document = replace(document, speakers=None)
        return document

    def _plan_epoch(self) -> list[list[Instance]]:
        rng = random.Random(f"{self._seed} {self._epoch}")
        first = self._epoch * self._linking_count
        linking = islice(cycle(self._linking), first, first + self._linking_count)
        instances = [
            self._reader.text_to_instance(self._with_dropout(excerpt, rng))
            for document in (*self._documents, *linking)
            for excerpt in self._excerpts(document, rng)
        ]
        order = list(range(len(instances)))
        if self._shuffle:
            rng.shuffle(order)
        groups = fill_batches(
            order, lambda i: len(instances[i]["pieces"]), self._max_pieces, self._batch_size
        )
        batches = [[instances[index] for index in group] for group in groups]
        if not is_distributed():
            return batches
        # AllenNLP stops every worker when the first runs out, so the shares must be equal.
        filler = [self._reader.text_to_instance(Document("filler", (), (), clusters=()))]
        batches += [filler] * (-len(batches) % dist.get_world_size())
        return batches[dist.get_rank() :: dist.get_world_size()]


def _annotated_documents(data_path: str, limit: int | None) -> list[Document]:
    documents = list(islice(read_documents(data_path), limit))
    if not documents:
        raise InputError(f"{data_path}: there are no documents")
    for document in documents:
        if document.clusters is None:
            raise InputError(
                f'{data_path}, document {document.id}: it has no "clusters" to train or '
                "evaluate on; write [] if nothing corefers"
            )
    return documents


def _without_genres(documents: list[Document], genres: list[str], data_path: str) -> list[Document]:
    kept = [document for document in documents if document.genre not in genres]
    if not kept:
        raise InputError(f"{data_path}: skip_genres leaves no documents")
    logger.info("%s: skip_genres leaves %d of %d documents", data_path, len(kept), len(documents))
    return kept


def _linking_documents(data_path: str) -> list[Document]:
    return [
        replace(
            document,
            genre=_LINKING_GENRE,
            mentions=tuple(sorted({span for spans in document.clusters or () for span in spans})),
        )
        for document in _annotated_documents(data_path, None)
    ]
