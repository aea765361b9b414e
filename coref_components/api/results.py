"""What the Python interface returns."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from typing import Any

from coref_components.api import result_json
from coref_components.api.entities import Entity, entities_of
from coref_components.common.errors import InputError
from coref_components.document import Columns, Document, Span, as_lists
from coref_components.formats.jsonlines_labels import label_keys, speaker_keys
from coref_components.languages import Language
from coref_components.prediction import Prediction
from coref_components.rewriting.clustered_text import CharClusters, ClusteredText, checked_clusters
from coref_components.rewriting.entity_names import with_listed_names
from coref_components.rewriting.options import Names, Protect, WishChecker
from coref_components.rewriting.replacements import (
    Replacement,
    ResolvedText,
    apply_replacements,
    checked_range,
)
from coref_components.rewriting.rewriter import Rewriter
from coref_components.text.detokenize import with_text


@dataclass(frozen=True, repr=False)
class Mention:
    """`text` stands at `start` up to `end`, in characters. `entity` is its cluster's index.

    `probability` is the model's belief that it belongs with the earlier mentions of its cluster.
    It is None for a first mention, and where a listed or recurring name overruled the model.
    `attributes` holds what the model's mention classifiers say, such as `entity_type`.

    Examples:
        >>> from coref_components import load
        >>> result = load("fast").predict("Orla said she was late.")
        >>> first, second = result.clusters[0]
        >>> second.text, result.text[second.start : second.end], second.entity
        ('she', 'she', 0)
        >>> first.probability is None, second.probability > 0.5
        (True, True)
    """

    text: str
    start: int
    end: int
    entity: int
    probability: float | None = None
    attributes: Mapping[str, Any] | None = field(default=None, hash=False)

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
        turn_starts: Where each turn begins in `text`, if the input was turns.
        language: The name of the `Language` by whose rules the text is resolved; `xx` has none.
        listed: By cluster, the name and the aliases that `predict` was given for it, if any.

    Examples:
        >>> from coref_components import load
        >>> result = load("fast").predict("Sarah opened the window because she was hot.")
        >>> result.clusters
        [[Mention('Sarah', 0, 5), Mention('she', 32, 35)]]
        >>> result.entity_names, result.entity_types
        (['Sarah'], ['person'])
        >>> result.resolved_text
        'Sarah opened the window because Sarah was hot.'
    """

    text: str
    clusters: list[list[Mention]]
    document: Document = field(compare=False)
    turn_starts: tuple[int, ...] = field(default=(), compare=False)
    language: str = field(default="en", compare=False)
    listed: tuple[tuple[str, ...], ...] = field(default=(), compare=False)

    @property
    def columns(self) -> Columns:
        """By name, a value for each of `document.words`: the input's own, and the model's tags."""
        return self.document.columns or {}

    @property
    def char_clusters(self) -> list[list[Span]]:
        """The clusters as half-open ranges of `text`."""
        return [[(mention.start, mention.end) for mention in cluster] for cluster in self.clusters]

    @cached_property
    def entities(self) -> list[Entity]:
        """Each cluster with its name, type and aliases. `predict` takes these for the next text."""
        return entities_of(self._clustered, self.clusters, self.listed)

    @cached_property
    def entity_names(self) -> list[str]:
        """A short name for each cluster, fit for a node of a graph."""
        return [entity.name for entity in self.entities]

    @property
    def entity_types(self) -> list[str | None]:
        """Each cluster's type, such as "person". None with a model that predicts no types."""
        return [entity.type for entity in self._clustered.entities]

    @cached_property
    def replacements(self) -> list[Replacement]:
        """What `resolved_text` changes."""
        return self.resolve().replacements

    @property
    def resolved_text(self) -> str:
        """`text` with pronouns replaced by what they stand for; outside English, followed by it."""
        return apply_replacements(self.text, self.replacements)

    def resolve(
        self,
        start: int | None = 0,
        end: int | None = None,
        *,
        once: bool = False,
        pronouns_only: bool = True,
        min_probability: float | None = None,
        protect: Protect = (),
        names: Names = None,
        speakers: bool = False,
        style: str | None = None,
    ) -> ResolvedText:
        """Any range of `text`, resolved with what the whole text says of its entities.

        Args:
            start: The range's first character.
            end: The character after its last. None is the end of the text.
            once: Replaces an entity's mentions only until the range has named it.
            pronouns_only: False also replaces noun phrases that only point back.
            min_probability: A mention stays if the name for it is less probable. None leaves out
                the doubtful ones, and 0 keeps all.
            protect: Half-open character spans of `text` in which nothing changes.
            names: By a cluster's index, what to call it in place of the text's own phrase. A
                list has a name or None for each cluster.
            speakers: Also replaces "I" and "you", by the names of a dialogue's speakers.
            style: "annotate" keeps each mention, and adds the name after it in brackets. The
                default is "replace" in English, and "annotate" in other languages.

        Examples:
            A chunk that can be read without the text before it:

            >>> from coref_components import load
            >>> result = load("fast").predict("Sarah came home. She said that she was tired.")
            >>> result.resolve(17, once=True).text
            'Sarah said that she was tired.'
            >>> result.resolve(17, once=True, names={0: "Dr Lund"}).text
            'Dr Lund said that she was tired.'
            >>> result.resolve(17, once=True, style="annotate").text
            'She [Sarah] said that she was tired.'
        """
        whole = (0, len(self.text))
        start, end = checked_range((start or 0, whole[1] if end is None else end), whole)
        wishes = self._checker.wishes(
            pronouns_only=pronouns_only,
            once=once,
            protect=protect,
            min_probability=min_probability,
            names=names,
            speakers=speakers,
            style=style,
        )
        wishes = with_listed_names(wishes, self.listed)
        found = Rewriter(self._clustered, wishes).replacements(start, end)
        return ResolvedText(apply_replacements(self.text, found, start, end), start, end, found)

    def to_json(self) -> dict[str, Any]:
        """For `json.dumps`. As a jsonlines record, the readers and `coref-score` take it back.

        Examples:
            >>> import json
            >>> from coref_components import load
            >>> record = load("fast").predict("Orla said she was late.").to_json()
            >>> json.dumps(record["char_clusters"])
            '[[[0, 4], [10, 13]]]'
            >>> record["resolved_text"]
            'Orla said Orla was late.'
        """
        return {
            "doc_key": self.document.id,
            "text": self.text,
            "resolved_text": self.resolved_text,
            "entities": [[mention.to_json() for mention in cluster] for cluster in self.clusters],
            "entity_names": self.entity_names,
            "entity_types": self.entity_types,
            "replacements": list(map(asdict, self.replacements)),
            "char_clusters": as_lists(self.char_clusters),
            "sentences": self.document.sentences,
            "clusters": as_lists(self.document.clusters or ()),
            **speaker_keys(self.document),
            **label_keys(self.document),
            **result_json.setting_keys(self.document, self.turn_starts, self.language),
            **result_json.listed_keys(self.listed, self.char_clusters),
        }

    @classmethod
    def from_json(cls, record: Mapping[str, Any] | str) -> "Result":
        """The result whose `to_json` is `record`, a dict or its JSON. It needs no model.

        To correct it, edit `char_clusters` or `clusters`. Names and replacements then follow.

        Examples:
            >>> from coref_components import Result, load
            >>> record = load("fast").predict("Orla met Ilka. She waved.").to_json()
            >>> record["char_clusters"] = [[[9, 13], [15, 18]]]
            >>> Result.from_json(record).resolved_text
            'Orla met Ilka. Ilka waved.'
        """
        from coref_components.api.markup import restored  # which extends this class

        stored = result_json.read(record)
        clusters = [[Mention(**own) for own in cluster] for cluster in stored.clusters]
        plain = Result(
            stored.text,
            clusters,
            stored.document,
            stored.turn_starts,
            stored.language,
            stored.listed,
        )
        return restored(plain, stored.format)

    def to_html(self, gold: Document | CharClusters | None = None) -> str:
        """A page that needs no other file. `gold` is a `Document`, or clusters in characters.

        Examples:
            >>> from pathlib import Path
            >>> from coref_components import load
            >>> result = load("fast").predict("Orla said she was late.")
            >>> page = result.to_html(gold=[[(0, 4), (10, 13)]])
            >>> size = Path("orla.html").write_text(page, encoding="utf-8")
        """
        from coref_components.reports import viewer

        view = viewer.view(self.document, self._gold_spans(gold), language=self.language)
        return viewer.page([view], self.document.id)

    def _repr_html_(self) -> str:
        from coref_components.reports import viewer

        return viewer.fragment([viewer.view(self.document, language=self.language)])

    def __repr__(self) -> str:
        return f"Result({[[mention.text for mention in cluster] for cluster in self.clusters]})"

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds nothing that can be worked out again."""
        return {own.name: getattr(self, own.name) for own in fields(self)}

    @cached_property
    def _clustered(self) -> ClusteredText:
        beliefs = {(m.start, m.end): m.probability for cluster in self.clusters for m in cluster}
        language, clusters = Language.named(self.language), self.char_clusters
        if self.document.text != self.text:
            passage = language.passage_class(self.text)
            return ClusteredText(passage, clusters, None, beliefs, language)
        return ClusteredText.of(self.document, clusters, beliefs, self.turn_starts, language)

    @cached_property
    def _checker(self) -> WishChecker:
        return WishChecker(self._clustered)

    def _gold_spans(self, gold: Document | CharClusters | None) -> CharClusters | None:
        if not isinstance(gold, Document):
            return None if gold is None else checked_clusters("gold", gold)
        if gold.words != self.document.words or gold.clusters is None:
            raise InputError(f"the gold document {gold.id} needs clusters, and the same words")
        return [list(map(self.document.char_span, cluster)) for cluster in gold.clusters]


def result_of(
    prediction: Prediction, turn_starts: tuple[int, ...] = (), language: str = "en"
) -> Result:
    """The `prediction` in characters, with a dialogue's `turn_starts` and the `language`."""
    document = with_text(prediction.annotated())
    text, attributes = document.text or "", prediction.attributes or {}
    probabilities = {d.span: d.probability for d in prediction.decisions if d.antecedent}

    def mention(span: Span, entity: int) -> Mention:
        start, end = document.char_span(span)
        labels = {name: values[span] for name, values in attributes.items() if span in values}
        return Mention(text[start:end], start, end, entity, probabilities.get(span), labels or None)

    clusters = [[mention(span, i) for span in own] for i, own in enumerate(prediction.clusters)]
    return Result(text, clusters, document, turn_starts, language, listed=prediction.listed)
