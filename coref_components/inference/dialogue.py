"""Links a dialogue as it grows, at a cost that does not grow with it.

What is a mention often shows only in what is said next. So the recent turns are read again with
each new one, and their mentions enter the entity store only when they are recent no more.
"""

import logging
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor

from coref_components.data.batch import Batch
from coref_components.data.reader import CorefReader
from coref_components.document import Document
from coref_components.inference.candidates import Options, belief
from coref_components.inference.cast import Entry
from coref_components.inference.dialogue_entities import DialogueEntities, Member, Said
from coref_components.inference.dialogue_names import DialogueNames
from coref_components.inference.entity_store import EntityStore, carried_tensors, single_document
from coref_components.inference.roster import Roster
from coref_components.inference.windows import Window, extend_columns
from coref_components.languages import Language
from coref_components.pipeline.steps import Pipeline
from coref_components.prediction import Link
from coref_components.structures import Place
from coref_components.text.tokenize import join_turns

logger = logging.getLogger(__name__)


class Candidate(NamedTuple):
    """A kept span that later mentions may link to, and the words that the model has for it."""

    member: Member
    words: tuple[str, ...]


@dataclass
class Dialogue:
    """All that is known of one dialogue. It holds no model."""

    names: DialogueNames
    turns: list[tuple[str, Document]] = field(default_factory=list)  # each with its speaker
    speakers: dict[str, int] = field(default_factory=dict)
    store: EntityStore = field(default_factory=EntityStore)
    stored: dict[int, Member] = field(default_factory=dict)  # by the store's numbers
    recent: list[Candidate] = field(default_factory=list)  # of the latest reading
    recent_tensors: dict[str, Tensor] = field(default_factory=dict)  # a row for each of those
    pieces_read: int = 0

    @property
    def entities(self) -> DialogueEntities:
        """The entities so far."""
        return self.names.entities

    def place(self, said: Said) -> Place:
        """Where `said` stands in its own turn."""
        return Place(self.turns[said.turn][1], (said.start, said.end))

    def store_older_than(self, first: Said, genre: Tensor, language: Language) -> None:
        """Moves the recent candidates that start before `first` into the store."""
        count = bisect_left(self.recent, first, key=lambda candidate: candidate.member.said)
        if not count:
            return
        older = [candidate.member for candidate in self.recent[:count]]
        mentions = single_document(
            {name: tensor[:count] for name, tensor in self.recent_tensors.items()},
            genre,
            [candidate.words for candidate in self.recent[:count]],
            [self.place(member.said) for member in older],
            language,
        )
        first_rows: dict[int | Said, int] = {}
        links = [
            first_rows.setdefault(self.entities.entity_of.get(member.said, member.said), row)
            for row, member in enumerate([*self.stored.values(), *older])
        ]
        numbered = self.stored | dict(enumerate(older, self.store.mentions_seen))
        self.store.update(self.store.prepend(mentions), links[-count:])
        self.stored = {number: numbered[number] for number in self.store.numbers}
        self.recent = self.recent[count:]
        self.recent_tensors = {name: own[count:] for name, own in self.recent_tensors.items()}


@dataclass(frozen=True)
class DialogueReader:
    """Reads each turn after as many as `context_turns` earlier ones. `threshold` is a score."""

    model: Pipeline
    reader: CorefReader
    context_turns: int
    threshold: float | None
    language: str | None = None

    def names(self, entries: Sequence[Entry] = ()) -> DialogueNames:
        """For a dialogue that has not begun, with a caller's `entries`."""
        model = self.model
        return DialogueNames(Roster(model.language, entries, model.decoder.keeps_names_apart))

    @torch.no_grad()
    def add(self, dialogue: Dialogue, speaker: str, turn: Document) -> None:
        """Adds `turn`, with its predicted columns, and the links that it brings."""
        if not turn.words:
            dialogue.turns.append((speaker, turn))
            dialogue.names.catch_up(dialogue.turns)
            return
        document, words = self._with_context(dialogue, speaker, turn)
        batch = self._collate(document, dialogue.speakers)
        (segmentation,) = batch.metadata
        dialogue.turns.append((speaker, turn))
        dialogue.names.catch_up(dialogue.turns)
        columns: dict[str, list[str]] = {}
        for bounds in segmentation.window_bounds(self.model.max_window or len(segmentation)):
            window = batch.window(0, *bounds)
            labels = self._read(dialogue, window, words)
            extend_columns(columns, labels, window.metadata[0].first_word)
        own = {name: tuple(labels[-len(turn.words) :]) for name, labels in columns.items()}
        dialogue.turns[-1] = speaker, replace(turn, columns=own)

    def read_again(self, dialogue: Dialogue) -> Dialogue:
        """`dialogue` with this model's vectors. Its entities keep their ids and mentions."""
        renewed = Dialogue(dialogue.names)
        for speaker, turn in dialogue.turns:
            self.add(renewed, speaker, turn)
        return renewed

    def _with_context(
        self, dialogue: Dialogue, speaker: str, turn: Document
    ) -> tuple[Document, list[Said]]:
        """The turn after as much of the last few as shares a segment with it, and its words."""
        first_turn = max(len(dialogue.turns) - self.context_turns, 0)
        turns = [*dialogue.turns[first_turn:], (speaker, turn)]
        document = replace(join_turns(turn.id, turns), columns=None)
        words = [
            Said(number, index, index)
            for number, (_, own) in enumerate(turns, first_turn)
            for index in range(len(own.words))
        ]
        segmenter, size = self.reader.segmenter, len(words)
        turn_start = size - len(turn.words)
        # A word has at least one piece, so nothing further back can fit.
        earliest = size - segmenter.max_length
        if dialogue.stored:  # a stream that was saved with less context has stored more
            newest = max(member.said for member in dialogue.stored.values())
            earliest = max(earliest, bisect_left(words, Said(newest.turn, newest.start + 1, 0)))
        starts = [start for start in document.sentence_starts if earliest <= start < turn_start]
        fitting = bisect_left(
            starts, True, key=lambda start: len(segmenter.cuts(document.excerpt(start, size))) <= 2
        )
        first = [*starts, turn_start][fitting]
        return document.excerpt(first, size), words[first:]

    def _collate(self, document: Document, speakers: dict[str, int]) -> Batch:
        """With the speakers numbered as in the whole dialogue."""
        batch = self.model.collate([self.reader.text_to_instance(document, self.language)])
        names = dict.fromkeys(document.speakers or [""])
        numbers = [0, *(speakers.setdefault(name, len(speakers) + 1) for name in names)]
        return replace(batch, speaker=batch.speaker.new_tensor(numbers)[batch.speaker])

    def _read(self, dialogue: Dialogue, window: Batch, words: list[Said]) -> dict[str, list[str]]:
        """Links one window, whose mentions become the recent ones. Gives its predicted columns."""
        (segmentation,) = window.metadata
        dialogue.store_older_than(words[segmentation.first_word], window.genre, self.model.language)
        # Each reading counts its pieces after all earlier ones, so that no two spans seem nested.
        placed = replace(
            segmentation,
            first_piece=dialogue.pieces_read,
            first_segment=dialogue.pieces_read // (self.reader.segmenter.max_length * self._reads),
        )
        dialogue.pieces_read += len(segmentation)
        threshold = self.model.threshold(self.threshold)
        linked = Window(self.model, replace(window, metadata=[placed]), dialogue.store, threshold)
        reading = linked.read()
        if any(link.relations for link in reading.links):
            _warn_of_relations()

        so_far = words[: segmentation.origin[1][1] + 1]
        members = _take_links(dialogue, reading.links, linked.options, so_far, self.model)
        rows = sorted(members, key=lambda row: members[row].said)
        dialogue.recent = [Candidate(members[row], linked.joint.words[row]) for row in rows]
        dialogue.recent_tensors = carried_tensors(linked.joint, rows)
        return reading.columns

    @property
    def _reads(self) -> int:
        """How often a turn is read."""
        return self.context_turns + 1


@cache
def _warn_of_relations() -> None:
    logger.warning("a stream keeps no relations; `predict(turns=…)` gives them")


def _take_links(
    dialogue: Dialogue,
    links: list[Link],
    options: list[Options],
    words: list[Said],
    model: Pipeline,
) -> dict[int, Member]:
    """Passes `links` on to the entities. Gives the mentions by row, which count after the store's.

    A model that works on any piece may find spans that hold no word, or the same words twice.
    """
    targets: list[Member | None] = list(dialogue.stored.values())  # what a link to a row means
    members: dict[Said, tuple[int, Member]] = {}
    kept: list[tuple[Member, float]] = []  # each with its mention score
    names = dialogue.names
    for row, (link, own) in enumerate(zip(links, options, strict=True), len(targets)):
        antecedent = None if link.antecedent == row else targets[link.antecedent]
        if link.span is None or words[link.span[0]].turn != words[link.span[1]].turn:
            targets.append(antecedent)
            continue
        labels = link.attributes
        if labels and "head" in labels:  # a member's words count within its turn
            labels = {**labels, "head": words[labels["head"]].start}
        member = Member(words[link.span[0]]._replace(end=words[link.span[1]].end), labels)
        targets.append(member)
        members.setdefault(member.said, (row, member))
        kept.append((member, own.score))
        if antecedent is not None and antecedent.said != member.said:
            others = filter(None, (targets[other] for other in own.after(link.antecedent)))
            if (chosen := names.choose(member, antecedent, others)) is not None:
                probability = link.probability
                if (names.roster.keeps_apart and model.has_ranking) or chosen is not antecedent:
                    agreeing = (
                        one
                        for one in own.candidates
                        if names.are_one(targets[one.antecedent], chosen)
                    )
                    probability = belief(agreeing, model.read_out.calibration)
                names.link(member._replace(probability=probability), chosen)
        elif link.stands_alone:
            names.add(member)
    names.add_listed(kept, words[-1])
    return dict(members.values())
