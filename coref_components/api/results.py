"""What the Python interface returns."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from coref_components.common.errors import InputError
from coref_components.document import Document, Span, as_lists
from coref_components.prediction import Prediction
from coref_components.text.detokenize import with_text
from coref_components.text.rewrite import Replacement, apply_replacements, find_replacements


@dataclass(frozen=True, repr=False)
class Mention:
    """`text` stands at `start` up to `end`, in characters. `entity` is its cluster's index.

    `probability` is the model's belief that it belongs with the earlier mentions of its cluster.
    It is None for a first mention, and where a book's recurring name overruled the model.
    """

    text: str
    start: int
    end: int
    entity: int
    probability: float | None = None

    def __repr__(self) -> str:
        return f"Mention({self.text!r}, {self.start}, {self.end})"

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, repr=False)
class Result:
    """A text's clusters. `document` has the same clusters in words, for `write_documents`."""

    text: str
    clusters: list[list[Mention]]
    document: Document = field(compare=False)

    @property
    def char_clusters(self) -> list[list[Span]]:
        return [[(mention.start, mention.end) for mention in cluster] for cluster in self.clusters]

    @cached_property
    def replacements(self) -> list[Replacement]:
        """What `resolved_text` changes."""
        spans = [[(a, b) for a, b in cluster if a < b] for cluster in self.char_clusters]
        return find_replacements(self.text, spans)

    @property
    def resolved_text(self) -> str:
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
        }

    def to_html(self, gold: Document | Iterable[Iterable[Sequence[int]]] | None = None) -> str:
        """A page that needs no other file. `gold` is a `Document`, or clusters in characters."""
        from coref_components.reports import viewer

        return viewer.page([viewer.view(self.document, self._gold_spans(gold))], self.document.id)

    def _repr_html_(self) -> str:
        from coref_components.reports import viewer

        return viewer.fragment([viewer.view(self.document)])

    def __repr__(self) -> str:
        return f"Result({[[mention.text for mention in cluster] for cluster in self.clusters]})"

    def _gold_spans(self, gold: Any) -> Any:
        if not isinstance(gold, Document):
            return gold
        if gold.words != self.document.words or gold.clusters is None:
            raise InputError(f"the gold document {gold.id} needs clusters, and the same words")
        return [list(map(self.document.char_span, cluster)) for cluster in gold.clusters]


def result_of(prediction: Prediction) -> Result:
    document = replace(with_text(prediction.document), clusters=prediction.clusters)
    text = document.text or ""
    probabilities = {d.span: d.probability for d in prediction.decisions if d.antecedent}
    clusters = []
    for entity, cluster in enumerate(prediction.clusters):
        ranges = zip(map(document.char_span, cluster), map(probabilities.get, cluster), strict=True)
        clusters.append([Mention(text[a:b], a, b, entity, chance) for (a, b), chance in ranges])
    return Result(text, clusters, document)
