"""The dataset reader."""

import logging
import os
from collections.abc import Iterator, Sequence
from typing import Any, Optional

import numpy as np
from allennlp import _compat
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader, Instance
from allennlp.data.fields import MetadataField
from transformers import AutoTokenizer

from coref_components.common.errors import InputError
from coref_components.data.corpora import with_gold_mentions
from coref_components.data.fields import GenreField, PackedField, SpansField
from coref_components.data.pieces import PieceTokenizer
from coref_components.data.segmenter import Segmenter
from coref_components.document import Document, merge_overlapping
from coref_components.formats import read_documents, zeros
from coref_components.formats.arguments import as_flag, as_names
from coref_components.storage import pretrained

logger = logging.getLogger(__name__)


@DatasetReader.register("coref_documents")
class CorefReader(DatasetReader):
    """Reads CoNLL-2012, CoNLL-U and jsonlines. Registered as `coref_documents`.

    An instance has `pieces`, `word`, `speaker`, `reach` and `can_end` for each piece; `genre`;
    `gold`, with a row (start, end, cluster) for each mention; `given`, the spans of known mentions;
    and `metadata`, which holds the `Document`.

    Args:
        model_name: Gives the tokenizer: a hub name, a folder or a model archive.
        segmenter: How a document is cut for the encoder.
        serialization_dir: The run's folder, which gets a copy of the tokenizer.
        max_instances: Reads only that many documents.
        gold_mentions: The mentions of a document's clusters are given, and the model only links
            them. A document that lists `mentions` of its own keeps those.
        empty_nodes: Reads CoNLL-U's empty nodes as words, so that zero mentions are linked too.
        link_labels: The labels or layers that mean coreference in an annotation tool's export.
        annotators: Whose annotation of an export is read, in order of preference.
        skip_faulty_spans: Leaves out an export's blank and misplaced spans, naming each.
        zeros_on_verbs: In place of `empty_nodes`, a zero mention moves to the word that it depends
            on, and gets its relation as the attribute `zero`. So raw text can have zeros.
        languages: For a model of several languages, the genre of each, by spaCy's code.

    Examples:
        >>> from allennlp.models import load_archive
        >>> from coref_components import CorefReader, Document, write_documents
        >>> reader = load_archive("fast").dataset_reader
        >>> isinstance(reader, CorefReader)
        True
        >>> write_documents([Document("note", ["Orla", "left"], [0], clusters=[])], "notes.jsonl")
        >>> (instance,) = reader.read("notes.jsonl")
        >>> "pieces" in instance.fields
        True
    """

    def __init__(
        self,
        model_name: str,
        segmenter: Optional[Lazy[Segmenter]] = None,
        serialization_dir: Optional[str] = None,
        max_instances: Optional[int] = None,
        gold_mentions: bool = False,
        empty_nodes: bool = False,
        link_labels: str | Sequence[str] | None = None,
        annotators: str | Sequence[str] | None = None,
        skip_faulty_spans: bool = False,
        zeros_on_verbs: bool = False,
        languages: Optional[dict[str, str]] = None,
    ) -> None:
        super().__init__(max_instances=max_instances, serialization_dir=serialization_dir)
        self.gold_mentions = as_flag("gold_mentions", gold_mentions)
        self.empty_nodes = as_flag("empty_nodes", empty_nodes)
        self.zeros_on_verbs = as_flag("zeros_on_verbs", zeros_on_verbs)
        if empty_nodes and zeros_on_verbs:
            raise ConfigurationError("a reader takes empty_nodes or zeros_on_verbs, not both")
        self.languages = dict(languages or {})
        self.export_options: dict[str, Any] = {
            "link_labels": as_names("link_labels", link_labels),
            "annotators": as_names("annotators", annotators),
            "skip_faulty_spans": as_flag("skip_faulty_spans", skip_faulty_spans),
        }
        folder = pretrained.TOKENIZER_FOLDER
        if serialization_dir and os.path.isdir(os.path.join(serialization_dir, folder)):
            model_name = os.path.join(serialization_dir, folder)
        elif _compat.reads_archive():
            raise InputError("the archive has no tokenizer folder")
        tokenizer = pretrained.load(AutoTokenizer, model_name, folder)
        pretrained.keep_copy(tokenizer, serialization_dir, folder)
        pieces = PieceTokenizer(tokenizer)
        self.segmenter = segmenter.construct(tokenizer=pieces) if segmenter else Segmenter(pieces)

    def _read(self, file_path: str) -> Iterator[Instance]:
        return map(self.text_to_instance, self.documents(file_path))

    def documents(self, source: str) -> Iterator[Document]:
        """The documents of a file, folder or glob, with the words that this reader takes."""
        has_nodes = self.empty_nodes or self.zeros_on_verbs
        documents = read_documents(source, empty_nodes=has_nodes, **self.export_options)
        return _with_zeros_on_verbs(documents, source) if self.zeros_on_verbs else documents

    def text_to_instance(self, document: Document, language: str | None = None) -> Instance:
        """The fields of one `document`. Its `language` gives a genre, if it has no known one."""
        if self.gold_mentions and document.mentions is None:
            document = with_gold_mentions(document)
        segmentation = self.segmenter(document)
        clusters = merge_overlapping(document.clusters or ())
        spans = segmentation.to_pieces(span for cluster in clusters for span in cluster)
        cluster_ids = np.repeat(np.arange(len(clusters)), [len(cluster) for cluster in clusters])
        given = segmentation.to_pieces(document.mentions or ())
        return Instance(
            {
                "genre": GenreField(document.genre, self.languages.get(language or "")),
                "pieces": PackedField(segmentation.pieces),
                "word": PackedField(segmentation.word),
                "speaker": PackedField(segmentation.speaker),
                "reach": PackedField(segmentation.reach),
                "can_end": PackedField(segmentation.can_end),
                "gold": SpansField(np.column_stack([spans, cluster_ids]), len(segmentation)),
                "given": SpansField(given, len(segmentation)),
                "metadata": MetadataField(segmentation),
            }
        )


def _with_zeros_on_verbs(documents: Iterator[Document], source: str) -> Iterator[Document]:
    total = 0
    for document, lost in map(zeros.onto_verbs, documents):
        total += lost
        yield document
    if total:
        message = "%s: left out %d zero mention(s) that have no verb, or one that is a mention"
        logger.warning(message, source, total)
