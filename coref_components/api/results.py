"""What the Python interface returns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from coref_components.common.errors import InputError
from coref_components.document import Columns, Document, Span, as_lists
from coref_components.formats.jsonlines_labels import label_keys
from coref_components.prediction import Prediction
from coref_components.text.detokenize import with_text
from coref_components.text.rewrite import Replacement, apply_replacements, find_replacements

_CharClusters = Iterable[Iterable[Sequence[int]]]


@dataclass(frozen=True, repr=False)
class Mention:
    """`text` stands at `start` up to `end`, in characters. `entity` is its cluster's index.

    `probability` is the model's belief that it belongs with the earlier mentions of its cluster.
    It is None for a first mention, and where a book's recurring name overruled the model.
    `attributes` holds what the model's mention classifiers say, such as `entity_type`.
    """

    text: str
    start: int
    end: int
    entity: int
    probability: float | None = None
    attributes: Mapping[str, str] | None = field(default=None, hash=False)

    def __repr__(self) -> str:
        return f"Mention({self.text!r}, {self.start}, {self.end})"

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> dict[str, Any]:
        """For `json.dumps`. Each attribute is a key beside the fields."""
        record = asdict(self)
        attributes = record.pop("attributes") or {}
        return attributes | record


@dataclass(frozen=True, repr=False)
class Result:
    """What a model found in one text.

    Attributes:
        text: The input, or its words joined if it came as words.
        clusters: The mentions of each entity, in the order of the text.
        document: The same in words, with the predicted labels, for `write_documents`.
    """

    text: str
    clusters: list[list[Mention]]
    document: Document = field(compare=False)

    @property
    def columns(self) -> Columns:
        """By name, a value for each of `document.words`: the input's own, and the model's tags."""
        return self.document.columns or {}

    @property
    def char_clusters(self) -> list[list[Span]]:
        """The clusters as half-open ranges of `text`."""
        return [[(mention.start, mention.end) for mention in cluster] for cluster in self.clusters]

    @cached_property
    def replacements(self) -> list[Replacement]:
        """What `resolved_text` changes."""
        spans = [[(a, b) for a, b in cluster if a < b] for cluster in self.char_clusters]
        return find_replacements(self.text, spans)

    @property
    def resolved_text(self) -> str:
        """`text` with pronouns replaced by what they stand for."""
        return apply_replacements(self.text, self.replacements)

    def to_json(self) -> dict[str, Any]:
        """For `json.dumps`. As a jsonlines record, the readers and `coref-score` take it back."""
        return {
            "doc_key": self.document.id,
            "text": self.text,
            "resolved_text": self.resolved_text,
            "entities": [[mention.to_json() for mention in cluster] for cluster in self.clusters],
            "char_clusters": as_lists(self.char_clusters),
            "sentences": self.document.sentences,
            "clusters": as_lists(self.document.clusters or ()),
            **label_keys(self.document),
        }

    def to_html(self, gold: Document | _CharClusters | None = None) -> str:
        """A page that needs no other file. `gold` is a `Document`, or clusters in characters."""
        from coref_components.reports import viewer

        return viewer.page([viewer.view(self.document, self._gold_spans(gold))], self.document.id)

    def _repr_html_(self) -> str:
        from coref_components.reports import viewer

        return viewer.fragment([viewer.view(self.document)])

    def __repr__(self) -> str:
        return f"Result({[[mention.text for mention in cluster] for cluster in self.clusters]})"

    def _gold_spans(self, gold: Document | _CharClusters | None) -> _CharClusters | None:
        if not isinstance(gold, Document):
            return gold
        if gold.words != self.document.words or gold.clusters is None:
            raise InputError(f"the gold document {gold.id} needs clusters, and the same words")
        return [list(map(self.document.char_span, cluster)) for cluster in gold.clusters]


def result_of(prediction: Prediction) -> Result:
    """The `prediction` in characters."""
    document = with_text(prediction.annotated())
    text, attributes = document.text or "", prediction.attributes or {}
    probabilities = {d.span: d.probability for d in prediction.decisions if d.antecedent}

    def mention(span: Span, entity: int) -> Mention:
        start, end = document.char_span(span)
        labels = {name: values[span] for name, values in attributes.items()}
        return Mention(text[start:end], start, end, entity, probabilities.get(span), labels or None)

    clusters = [[mention(span, i) for span in own] for i, own in enumerate(prediction.clusters)]
    return Result(text, clusters, document)
