"""The predictor behind `allennlp predict`."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

from allennlp.common.util import JsonDict
from allennlp.data import DatasetReader, Instance
from allennlp.models import Model
from allennlp.predictors import Predictor
from tqdm import tqdm

from coref_components.data.loader import fill_batches
from coref_components.document import Document
from coref_components.errors import located
from coref_components.formats import jsonlines
from coref_components.formats.corpus import open_corpus
from coref_components.prediction import Prediction


class _Parsed(dict):
    """An input record that has already been checked."""

    document: Document


@Predictor.register("coref_clusters")
class CorefPredictor(Predictor):
    """Registered as `coref_clusters`. docs/prediction.md describes the input and the output.

    `language` is spaCy's code for the tokenizer of raw text. Documents are batched by length, up
    to `max_pieces` pieces.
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

    @property
    def model(self) -> Any:
        return self._model

    @property
    def reader(self) -> Any:
        return self._dataset_reader

    def predict_documents(self, documents: Sequence[Document]) -> list[Prediction]:
        """One prediction for each document, in order."""
        return self._predict([self._dataset_reader.text_to_instance(d) for d in documents])

    def load_file(self, path: str) -> Iterator[JsonDict]:
        """The records of standard input (`-`), or of a corpus in any format."""
        if path == "-":
            yield from self._parse_all(jsonlines.records(sys.stdin, "standard input"))
            return
        for file, lines, reader in open_corpus(path):
            if reader is jsonlines:
                yield from self._parse_all(jsonlines.records(lines, str(file)))
            else:
                yield from map(jsonlines.to_record, reader.read(lines, file))

    def _parse_all(self, records: Iterator[tuple[str, JsonDict]]) -> Iterator[JsonDict]:
        for index, (where, record) in enumerate(records):
            parsed = _Parsed(record)
            with located(where):
                parsed.document = self._to_document(record, jsonlines.default_id(index))
            yield parsed

    def _to_document(self, record: JsonDict, default_id: str = "document") -> Document:
        if isinstance(record, _Parsed):
            return record.document
        unannotated = {key: value for key, value in record.items() if key != "clusters"}
        return jsonlines.to_document(unannotated, default_id, self._language)

    def _json_to_instance(self, json_dict: JsonDict) -> Instance:
        return self._dataset_reader.text_to_instance(self._to_document(json_dict))

    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        return [prediction.to_json() for prediction in self._predict(instances)]

    def _predict(self, instances: Sequence[Instance]) -> list[Prediction]:
        lengths = [len(instance["pieces"]) for instance in instances]
        order = sorted(range(len(instances)), key=lengths.__getitem__)
        predictions: dict[int, Any] = {}
        groups = fill_batches(order, lengths.__getitem__, self._max_pieces, None)
        # Progress shows only on a terminal, and only once the work has taken a while.
        for group in tqdm(groups, unit="batch", disable=None, leave=False, delay=5):
            found = self._model.predict([instances[index] for index in group])
            predictions.update(zip(group, found, strict=True))
        return [predictions[index] for index in range(len(instances))]
