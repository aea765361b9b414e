"""Coreference in a dialogue, a turn at a time."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import torch

from coref_components.api.results import Mention, Result
from coref_components.common.errors import InputError
from coref_components.document import Document, Span
from coref_components.model.entity_store import EntityStore
from coref_components.model.windows import Inference
from coref_components.prediction import Link
from coref_components.predictor import CorefPredictor
from coref_components.text.rewrite import apply_replacements, find_replacements
from coref_components.text.tokenize import join_turns, tokenize

# An entity's name is sought among its first mentions, so that a long history costs nothing.
_NAMING_MENTIONS = 8


@dataclass(frozen=True)
class Turn:
    """`mentions` are those that belong to an entity so far. Their offsets count within `text`."""

    text: str
    speaker: str | None
    mentions: list[Mention]
    resolved_text: str

    def to_json(self) -> dict[str, Any]:
        """For `json.dumps`."""
        return vars(self) | {"mentions": [mention.to_json() for mention in self.mentions]}


@dataclass
class _Candidate:
    turn: int
    span: Span | None  # in the turn's words
    probability: float | None
    entity: int | None = None


class Stream:
    """Made by `Resolver.stream`. An entity's id never changes, and no link is taken back.

    `entities[id]` lists an entity's mentions so far, each with offsets into its own turn.
    """

    def __init__(
        self, predictor: CorefPredictor, context_turns: int, threshold: float | None, language: str
    ) -> None:
        self.entities: list[list[Mention]] = []
        self._predictor, self._threshold, self._language = predictor, threshold, language
        self._context_turns = context_turns
        self._store = EntityStore()
        self._turns: list[tuple[str, Document]] = []
        self._speakers: dict[str, int] = {}
        self._candidates: list[_Candidate] = []
        self._members: list[list[_Candidate]] = []
        self._pieces = 0

    def add(self, text: str, speaker: str | None = None) -> Turn:
        """Links the turn's mentions to the entities so far."""
        if not isinstance(text, str) or not isinstance(speaker, str | None):
            raise InputError("a turn is a string, and so is its speaker")
        document = tokenize(f"turn-{len(self._turns) + 1}", text, self._language)
        links = self._link(speaker or "", document) if document.words else []
        self._turns.append((speaker or "", document))
        first = len(self._candidates)
        for link in links:
            self._take(link)
        own = [c for c in self._candidates[first:] if c.entity is not None and c.span]
        return Turn(text, speaker, list(map(self._mention, own)), self._resolved(own))

    def result(self) -> Result:
        """The whole dialogue, with a line break between turns. `clusters[id]` is an entity."""
        document = join_turns("dialogue", self._turns)
        firsts = list(accumulate((len(turn.words) for _, turn in self._turns), initial=0))
        spans, clusters = [], []
        for members, mentions in zip(self._members, self.entities, strict=True):
            own = [tuple(firsts[c.turn] + end for end in c.span or ()) for c in members]
            ranges = zip(mentions, (document.char_span((a, b)) for a, b in own), strict=True)
            clusters.append([replace(mention, start=a, end=b) for mention, (a, b) in ranges])
            spans.append(own)
        annotation: dict[str, Any] = {"clusters": list(filter(None, spans))}
        return Result(document.text or "", clusters, replace(document, **annotation))

    @torch.no_grad()
    def _link(self, speaker: str, turn: Document) -> list[Link]:
        model, reader = self._predictor.model, self._predictor.reader
        document = self._with_context(speaker, turn)
        batch = model.collate([reader.text_to_instance(document)])
        (segmentation,) = batch.metadata
        with model.autocast(batch.pieces.device):
            vectors = model.encoder(batch, model.max_span_width).vectors
        context = len(document.words) - len(turn.words)
        first = int(segmentation.word_pieces[context, 0])
        number = self._speakers.setdefault(speaker, len(self._speakers) + 1)
        inference = Inference(model, model.threshold(self._threshold))
        links = []
        for start, stop in segmentation.window_bounds(model.max_window or len(segmentation)):
            if (start := max(start, first)) < stop:
                window = batch.window(0, start, stop)
                place = replace(
                    window.metadata[0],
                    first_piece=self._pieces,
                    first_segment=self._pieces // reader.segmenter.max_length,
                    first_word=window.metadata[0].first_word - context,
                )
                window = replace(window, speaker=number * (window.speaker > 0), metadata=[place])
                reading, _ = inference.link_window(window, self._store, vectors[start:stop])
                links += reading.links
                self._pieces += stop - start
        return links

    def _with_context(self, speaker: str, turn: Document) -> Document:
        """The turn after as much of the last few as shares a segment with it."""
        earlier = self._turns[max(len(self._turns) - self._context_turns, 0) :]
        document = join_turns(turn.id, [*earlier, (speaker, turn)])
        segmenter, size = self._predictor.reader.segmenter, len(document.words)
        # A word has at least one piece, so nothing further back can fit.
        starts = [
            start
            for start in document.sentence_starts
            if size - segmenter.max_length <= start < size - len(turn.words)
        ]
        fits = bisect_left(
            starts, True, key=lambda start: len(segmenter.cuts(document.excerpt(start, size))) <= 2
        )
        return document.excerpt([*starts, size - len(turn.words)][fits], size)

    def _take(self, link: Link) -> None:
        candidate = _Candidate(len(self._turns) - 1, link.span, None)
        self._candidates.append(candidate)
        antecedent = self._candidates[link.antecedent]
        if antecedent is not candidate:
            candidate.probability = link.probability
            if antecedent.entity is None:
                self._join(antecedent, len(self.entities))
            self._join(candidate, antecedent.entity or 0)
        elif link.stands_alone:
            self._join(candidate, len(self.entities))

    def _join(self, candidate: _Candidate, entity: int) -> None:
        if entity == len(self.entities):
            self.entities.append([])
            self._members.append([])
        candidate.entity = entity
        members = self._members[entity]
        # A model that works on any piece may find spans that hold no word, or the same words twice.
        if members and (members[-1].turn, members[-1].span) == (candidate.turn, candidate.span):
            candidate.span = None
        if candidate.span is not None:
            members.append(candidate)
            self.entities[entity].append(self._mention(candidate))

    def _mention(self, candidate: _Candidate) -> Mention:
        turn = self._turns[candidate.turn][1]
        start, end = turn.char_span(candidate.span or (0, 0))
        text = (turn.text or "")[start:end]
        return Mention(text, start, end, candidate.entity or 0, candidate.probability)

    def _resolved(self, own: list[_Candidate]) -> str:
        """The last turn, resolved within the few turns that name its entities."""
        last = len(self._turns) - 1
        clusters = {
            entity: [c for c in self._members[entity or 0][:_NAMING_MENTIONS] if c.turn < last]
            for entity in {candidate.entity for candidate in own}
        }
        for candidate in own:
            clusters[candidate.entity].append(candidate)
        turns = sorted({last, *(c.turn for cluster in clusters.values() for c in cluster)})
        texts = [self._turns[turn][1].text or "" for turn in turns]
        place = dict(zip(turns, accumulate((len(t) + 1 for t in texts), initial=0), strict=False))
        spans = [
            [
                (place[c.turn] + (m := self._mention(c)).start, place[c.turn] + m.end)
                for c in cluster
            ]
            for cluster in clusters.values()
        ]
        text = "\n".join(texts)
        changes = [found for found in find_replacements(text, spans) if found.start >= place[last]]
        return apply_replacements(text, changes, place[last])
