"""Decides, mention by mention, whether something takes its place, and what."""

import math

from coref_components.document import Span
from coref_components.languages.entity import NO_ENTITY, Entity, Mention, Phrase, outermost_first
from coref_components.languages.replacing import Edit, ReplacementRules, Wording
from coref_components.languages.tagged import NoteRules
from coref_components.rewriting.clustered_text import ClusteredText
from coref_components.rewriting.options import DOUBTFUL, Wishes
from coref_components.rewriting.replacements import Replacement, apply_replacements

_MAX_NESTING = 8
# In characters. A phrase with two pronouns in it could otherwise double at each level of nesting.
_LONGEST_PHRASE = 200


class Rewriter:
    """Finds the replacements in a `clustered` text that follow the caller's `wishes`.

    In a language that has no rules for them, they only add notes.
    """

    def __init__(self, clustered: ClusteredText, wishes: Wishes) -> None:
        self._clustered, self._passage, self._wishes = clustered, clustered.passage, wishes
        self._wordings: dict[Phrase, Wording | None] = {}
        self._inner: dict[tuple[Span, int], list[Replacement]] = {}

    def replacements(self, start: int, end: int, within: tuple[int, ...] = ()) -> list[Replacement]:
        """The changes from `start` up to `end`, in order and never overlapping.

        `within` are the entities whose phrase this range is a part of.
        """
        found: list[Replacement] = []
        named: set[int] = set()
        rules = self._clustered.language.replacement_rules or NoteRules()
        for mention in self._mentions(rules, start, end):
            free = found[-1].end if found else start
            if mention.start < free or mention.entity in within or mention.entity in named:
                continue
            changes = self._changes(rules, mention, within)
            if changes and not (free <= changes[0].start and changes[-1].end <= end):
                changes = []
            found += changes
            if self._wishes.once and not within and self._is_named(mention, bool(changes)):
                named.add(mention.entity)
        return found

    def written(self, span: Span, number: int, within: tuple[int, ...] = ()) -> str:
        """The words at `span` as they would stand inside a sentence, their pronouns resolved."""
        inner = self._inside(span, number, within)
        text = apply_replacements(self._passage.text, inner, *span)
        keeps_first_word = not inner or inner[0].start > span[0]
        return self._clustered.entities[number].in_a_sentence(text, span, keeps_first_word)

    def _mentions(self, rules: ReplacementRules, start: int, end: int) -> list[Mention]:
        """Those in the range that may change, or may name their entity."""
        mentions = self._clustered.mentions_in(start, end)
        if self._wishes.is_query:
            mentions = [rules.as_pronoun(self._passage, mention) for mention in mentions]
        if self._wishes.pronouns_only and not self._wishes.once:
            mentions = [mention for mention in mentions if mention.pronoun]
        if not self._wishes.speakers:
            return mentions
        taken = {mention.start for mention in mentions if mention.pronoun}
        mentions += rules.spoken_pronouns(self._passage, start, end, taken)
        return sorted(mentions, key=outermost_first)

    def _is_named(self, mention: Mention, was_replaced: bool) -> bool:
        """Whether a reader knows the entity from this mention on."""
        if mention.entity == NO_ENTITY or was_replaced:
            return mention.entity != NO_ENTITY
        entity = self._clustered.entities[mention.entity]
        if name := self._wishes.name_of(mention.entity):
            return name in self._passage.text[mention.start : mention.end]
        phrase, source = entity.phrases.get(mention), entity.representative
        return bool(phrase and source and (phrase.is_name or not source.is_name))

    def _changes(
        self, rules: ReplacementRules, mention: Mention, within: tuple[int, ...]
    ) -> list[Replacement]:
        passage = self._passage
        entity = None if mention.entity == NO_ENTITY else self._clustered.entities[mention.entity]
        person, probability = rules.person(mention), None
        if person in (1, 2) and self._wishes.speakers:
            new = self._for_speaker(rules, mention, entity)
        elif entity and (person == 3 or self._wants_nouns(mention, within)):
            new, probability = self._for_mention(rules, mention, entity, within)
        else:
            return []
        if new is None or rules.stays(passage, mention, entity):
            return []
        annotates = self._wishes.style == "annotate" or isinstance(rules, NoteRules)
        if annotates and not within:
            end = rules.end_of_word(passage, mention)
            edits = [Edit(mention.start, end, f"{passage.text[mention.start : end]} [{new.text}]")]
        else:
            edits = rules.edits(passage, mention, new, entity, capitals=not within)
        kept = [passage.code] if within else [passage.code, self._wishes.protect]
        if any(ranges.touching(edit.start, edit.end) for ranges in kept for edit in edits):
            return []
        number = mention.entity if entity else None
        return [
            Replacement(start, end, passage.text[start:end], words, number, probability)
            for start, end, words in edits
            if passage.text[start:end] != words
        ]

    def _wants_nouns(self, mention: Mention, within: tuple[int, ...]) -> bool:
        return mention.pronoun is None and not self._wishes.pronouns_only and not within

    def _for_speaker(
        self, rules: ReplacementRules, mention: Mention, entity: Entity | None
    ) -> Wording | None:
        """The speaker or the one spoken to. None in a quotation, and in doubt."""
        speaker, quotation = self._passage.voice(mention.start)
        if quotation or speaker not in self._passage.speakers:
            return None
        meant: str | None = speaker
        if rules.person(mention) == 2:
            meant = self._passage.addressee(speaker) or (entity.speaker if entity else None)
            if meant == speaker:
                return None
        if meant is None:
            return None
        name = self._wishes.name_of(mention.entity) if entity else None
        return Wording(name or rules.speaker_in_a_sentence(meant), True, False)

    def _for_mention(
        self, rules: ReplacementRules, mention: Mention, entity: Entity, within: tuple[int, ...]
    ) -> tuple[Wording | None, float | None]:
        """What to write, if anything, and the probability that it is right."""
        passage, name = self._passage, self._wishes.name_of(mention.entity)
        if mention.pronoun and entity.is_stray(mention.pronoun):
            return None, None
        source, probability = self._source(rules, mention, entity, is_named=bool(name))
        if source and probability is not None and not name:
            probability *= self._belief_inside(source, within)
        # What is inside a phrase counts in its probability, and so reads the same at any minimum.
        least = min(self._wishes.min_probability, DOUBTFUL if within else 1)
        if probability is not None and probability < least:
            return None, None
        if name:
            new: Wording | None = rules.wording(passage, name, None)
        elif source is None or (mention.start < source.end and source.start < mention.end):
            return None, None
        else:
            new = self._wording(rules, source, within)
            new = new and rules.fitted(passage, mention, entity, new, source)
        if new and not mention.pronoun and not rules.loses_nothing(passage, mention, entity, new):
            return None, None
        return new, probability

    def _source(
        self, rules: ReplacementRules, mention: Mention, entity: Entity, is_named: bool
    ) -> tuple[Phrase | None, float | None]:
        """The phrase to write, and the probability that it is right."""
        chain, best = self._clustered.chain(mention.entity), entity.representative
        if not chain.has_probabilities:
            return best, None
        may_change = bool(mention.pronoun) and not is_named
        # In a query, "the firm" would need the earlier messages as much as "it" does.
        needs_name = self._wishes.is_query and best is not None and best.is_name
        choice = chain.choice(rules, mention, may_change, may_change and not needs_name)
        if choice is None:
            return None, chain.between(mention, entity.mentions[0])
        return choice.source, choice.probability

    def _belief_inside(self, source: Phrase, within: tuple[int, ...]) -> float:
        """That of the names in the phrase, such as "Orla" in "Orla's van" for "her van"."""
        inner = self._inside((source.start, source.end), source.mention.entity, within)
        return math.prod({own.entity: own.probability or 1 for own in inner}.values())

    def _inside(self, span: Span, number: int, within: tuple[int, ...]) -> list[Replacement]:
        if (span, number) not in self._inner:
            is_deep = len(within) > _MAX_NESTING
            self._inner[span, number] = (
                [] if is_deep else self.replacements(*span, (*within, number))
            )
        return self._inner[span, number]

    def _still_points(
        self, rules: ReplacementRules, source: Phrase, within: tuple[int, ...]
    ) -> bool:
        """Whether a query would get "its cost" for "it", and so be no clearer."""
        if not self._wishes.is_query:
            return False
        inner = self._inside((source.start, source.end), source.mention.entity, within)
        pointers = rules.pointers(self._passage, source.start, source.end)
        return bool({own.start for own in pointers} - {own.start for own in inner})

    def _wording(
        self, rules: ReplacementRules, source: Phrase, within: tuple[int, ...]
    ) -> Wording | None:
        """None for a phrase that is too long to be said again."""
        if source not in self._wordings:
            number, wording = source.mention.entity, None
            text = self.written((source.start, source.end), number, within)
            if len(text) <= _LONGEST_PHRASE and not self._still_points(rules, source, within):
                wording = rules.wording(self._passage, text, source)
            if wording and source.bare_end and source.bare_end < source.end:
                bare = self.written((source.start, source.bare_end), number, within)
                wording = wording._replace(bare=bare)
            self._wordings[source] = wording
        return self._wordings[source]
