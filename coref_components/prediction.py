"""What a model says about a document, in words."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from coref_components.document import Cluster, Document, Span


@dataclass(frozen=True)
class Decision:
    """One kept span's choice."""

    span: Span
    antecedent: Span | None
    probability: float  # of the chosen antecedent, or of having none


@dataclass(frozen=True)
class Prediction:
    document: Document
    clusters: tuple[Cluster, ...]
    decisions: tuple[Decision, ...]

    @classmethod
    def from_links(
        cls,
        document: Document,
        spans: list[Span | None],
        links: list[int],
        probabilities: list[float],
        stands_alone: list[bool],
    ) -> "Prediction":
        """`links` index `spans`. None is a span that holds no word at one of its ends.

        Of several spans with the same words, the first one in a cluster is kept.
        """
        roots: list[int] = []
        for index, link in enumerate(links):
            roots.append(index if link == index else roots[link])
        linked = {member for pair in enumerate(links) if pair[0] != pair[1] for member in pair}
        chosen: dict[Span, int] = {}
        for index in sorted(range(len(spans)), key=lambda index: index not in linked):
            if (span := spans[index]) is not None:
                chosen.setdefault(span, index)

        members = defaultdict(list)
        decisions = []
        for span, index in sorted(chosen.items()):
            members[roots[index]].append(span)
            antecedent = None if links[index] == index else spans[links[index]]
            decisions.append(Decision(span, antecedent, probabilities[index]))
        clusters = tuple(
            tuple(cluster)
            for cluster in members.values()
            if len(cluster) > 1 or stands_alone[chosen[cluster[0]]]
        )
        return cls(document, clusters, tuple(decisions))

    def to_json(self) -> dict[str, Any]:
        """A jsonlines record, which the readers and `coref-score` take back."""
        document = self.document
        record = {
            "doc_key": document.id,
            "document": list(document.words),
            "sentences": document.sentences,
            "clusters": [[list(span) for span in cluster] for cluster in self.clusters],
        }
        if document.text is not None:
            record["char_clusters"] = [
                [list(document.char_span(span)) for span in cluster] for cluster in self.clusters
            ]
        return record
