"""The predictor behind `allennlp predict`."""

from collections.abc import Iterator, Sequence

from allennlp.common.util import JsonDict
from allennlp.data import DatasetReader, Instance
from allennlp.models import Model
from allennlp.predictors import Predictor
from tqdm.auto import tqdm

from coref_components.common.errors import InputError, located
from coref_components.common.files import standard_input
from coref_components.data.loader import fill_batches
from coref_components.data.reader import CorefReader
from coref_components.document import Document
from coref_components.formats import jsonlines
from coref_components.formats.annotation_tools.options import ExportOptions
from coref_components.formats.corpus import open_corpus, read_with
from coref_components.inference.text_language import TextLanguage
from coref_components.model.coref_model import CorefModel
from coref_components.prediction import Prediction
from coref_components.rewriting.clustered_text import ClusteredText
from coref_components.rewriting.options import Wishes
from coref_components.rewriting.replacements import apply_replacements
from coref_components.rewriting.rewriter import Rewriter
from coref_components.storage import archive_format


class _Parsed(dict):
    """An input record that has already been checked."""

    document: Document


@Predictor.register("coref_clusters")
class CorefPredictor(Predictor):
    """Registered as `coref_clusters`. docs/prediction.md describes the input and the output.

    Args:
        model: A `CorefModel`.
        dataset_reader: The `CorefReader` that it was trained with.
        frozen: Puts the model in evaluation mode.
        language: spaCy's code for that of the texts, as in `load`.
        max_pieces: Documents are batched by length, up to this many pieces.

    Examples:
        >>> from allennlp.models import load_archive
        >>> from coref_components import CorefPredictor
        >>> predictor = CorefPredictor.from_archive(load_archive("fast"))
        >>> predictor.predict("Orla said she was late.")["clusters"]
        [[[0, 0], [2, 2]]]
    """

    def __init__(
        self,
        model: Model,
        dataset_reader: DatasetReader,
        frozen: bool = True,
        language: str = "en",
        max_pieces: int = 4096,
    ) -> None:
        super().__init__(model, dataset_reader, frozen)
        self._language = language
        self._max_pieces = max_pieces
        self._text_language = TextLanguage(
            language, model.language, dataset_reader.languages, archive_format.USE.get().is_shipped
        )

    @property
    def model(self) -> CorefModel:
        """The model, for its lower-level steps such as `score` and `decode`."""
        return self._model

    @property
    def reader(self) -> CorefReader:
        """The reader, which turns a `Document` into the model's input."""
        return self._dataset_reader

    def predict_documents(
        self,
        documents: Sequence[Document],
        threshold: float | None = None,
        progress: bool = True,
        entries: Sequence[tuple[str, ...]] = (),
        language: str | None = None,
    ) -> list[Prediction]:
        """One prediction for each of `documents`, in order.

        `threshold` replaces `link_threshold`. With `progress`, a terminal shows a bar. Each of
        `entries` is one entity's name, and then its aliases. A model of several languages may be
        told the `language`.
        """
        instances = [self.reader.text_to_instance(document, language) for document in documents]
        return self._predict(instances, threshold, progress, entries)

    def predict(self, document: str) -> JsonDict:
        """The output record for the raw text `document`."""
        return self.predict_json({"text": document})

    def predict_tokenized(self, tokenized_document: Sequence[str]) -> JsonDict:
        """The output record for the words of `tokenized_document`, which stay as they are."""
        if isinstance(tokenized_document, str):
            raise InputError("predict_tokenized takes a list of words; a text goes to predict")
        return self.predict_json({"tokens": list(tokenized_document)})

    def coref_resolved(self, document: str) -> str:
        """The raw text `document`, with its pronouns replaced as in `Result.resolved_text`."""
        (prediction,) = self._predict([self._json_to_instance({"text": document})])
        found = prediction.annotated()
        clusters = [list(map(found.char_span, cluster)) for cluster in prediction.clusters]
        linked = (decision for decision in prediction.decisions if decision.antecedent)
        beliefs = {found.char_span(own.span): own.probability for own in linked}
        clustered = ClusteredText.of(
            found, clusters, beliefs, language=self._text_language.of(found)
        )
        rewriter = Rewriter(clustered, Wishes())
        return apply_replacements(document, rewriter.replacements(0, len(document)))

    def load_file(self, path: str) -> Iterator[JsonDict]:
        """The records of standard input (`-`), or of a corpus in any format."""
        if path == "-":
            yield from self._parse_all(jsonlines.records(standard_input(), "standard input"))
            return
        options = ExportOptions(**self.reader.export_options)
        for file, lines, reader in open_corpus(path, options):
            if reader is jsonlines:
                yield from self._parse_all(jsonlines.records(lines, str(file)))
            else:
                documents = read_with(
                    reader, lines, file, self._language, self.reader.empty_nodes, options
                )
                yield from map(jsonlines.to_record, documents)
        options.check_names(path)

    def _parse_all(self, records: Iterator[tuple[str, JsonDict]]) -> Iterator[JsonDict]:
        for index, (where, record) in enumerate(jsonlines.by_part(records)):
            parsed = _Parsed(record)
            with located(where):
                parsed.document = self._to_document(record, jsonlines.default_id(index))
            yield parsed

    def _to_document(self, record: JsonDict, default_id: str = "document") -> Document:
        if isinstance(record, _Parsed):
            return record.document
        annotated = self.reader.gold_mentions  # the clusters are then part of the input
        return jsonlines.to_document(record, default_id, self._language, annotated=annotated)

    def _json_to_instance(self, json_dict: JsonDict) -> Instance:
        document = self._to_document(json_dict)
        self._text_language.check(document)
        return self.reader.text_to_instance(document, self._language)

    def predict_instance(self, instance: Instance) -> JsonDict:
        """The output record for one of the reader's instances."""
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        """An output record for each of the reader's `instances`, in order."""
        return [prediction.to_json() for prediction in self._predict(instances)]

    def _predict(
        self,
        instances: Sequence[Instance],
        threshold: float | None = None,
        progress: bool = True,
        entries: Sequence[tuple[str, ...]] = (),
    ) -> list[Prediction]:
        lengths = [len(instance["pieces"]) for instance in instances]
        order = sorted(range(len(instances)), key=lengths.__getitem__)
        predictions: dict[int, Prediction] = {}
        groups = fill_batches(order, lengths.__getitem__, self._max_pieces, None)
        # Progress shows only on a terminal, and only once the work has taken a while.
        hidden = None if progress else True
        with tqdm(total=sum(lengths), unit="piece", disable=hidden, leave=False, delay=5) as bar:
            for group in groups:
                batch = [instances[index] for index in group]
                found = self._model.predict(batch, threshold, bar.update, entries)
                predictions.update(zip(group, found, strict=True))
        return [predictions[index] for index in range(len(instances))]
