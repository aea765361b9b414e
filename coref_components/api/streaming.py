"""Coreference in a dialogue, a turn at a time."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from coref_components.api import stream_state
from coref_components.api.entities import Listing, checked_entries
from coref_components.api.results import Mention, Result
from coref_components.common import arguments
from coref_components.document import Span
from coref_components.formats import chat
from coref_components.inference.dialogue import Dialogue, DialogueReader
from coref_components.inference.dialogue_entities import Member
from coref_components.inference.text_language import TextLanguage
from coref_components.predictor import CorefPredictor
from coref_components.text.tokenize import join_turns, tokenize

# An entity's name is sought among its first mentions, so that a long history costs nothing.
_NAMING_MENTIONS = 8


@dataclass(frozen=True)
class Turn:
    """What `Stream.add` found in one turn.

    Attributes:
        text: The turn, as it was given.
        speaker: Who said it, if that is known.
        mentions: Those that belong to an entity so far. Their offsets count within `text`.
        resolved_text: `text` with its pronouns replaced, also by names from earlier turns.

    Examples:
        >>> from coref_components import load
        >>> stream = load("fast").stream()
        >>> turn = stream.add("I met Sarah yesterday.", speaker="Bram")
        >>> turn = stream.add("How is she?", speaker="Ilka")
        >>> turn.speaker, turn.mentions, turn.resolved_text
        ('Ilka', [Mention('she', 7, 10)], 'How is Sarah?')
    """

    text: str
    speaker: str | None
    mentions: list[Mention]
    resolved_text: str

    def to_json(self) -> dict[str, Any]:
        """For `json.dumps`."""
        return vars(self) | {"mentions": [mention.to_json() for mention in self.mentions]}


class Stream:
    """A dialogue that grows. An entity's id never changes, and no link is taken back.

    `Resolver.stream` makes it from its `predictor` and `language`, and explains `context_turns`,
    `threshold`, `state` and `entities`.

    Attributes:
        entities: By id, an entity's mentions so far, each with offsets into its own turn.

    Examples:
        >>> from coref_components import load
        >>> stream = load("fast").stream()
        >>> turn = stream.add("I met Sarah yesterday.", speaker="Bram")
        >>> turn = stream.add("How is she?", speaker="Ilka")
        >>> stream.entities
        [[Mention('Sarah', 6, 11), Mention('she', 7, 10)]]
    """

    def __init__(
        self,
        predictor: CorefPredictor,
        context_turns: int,
        threshold: float | None,
        language: str | TextLanguage,
        state: bytes | bytearray | memoryview | None = None,
        entities: Listing = None,
    ) -> None:
        model, reader = predictor.model, predictor.reader
        if isinstance(language, str):
            language = TextLanguage(language, model.language, reader.languages)
        self._reader = DialogueReader(model, reader, context_turns, threshold, language.code)
        self._language = language
        entries = checked_entries(entities, model.language)
        if state is None:
            self._dialogue = Dialogue(self._reader.names(entries))
        else:
            self._dialogue = stream_state.from_bytes(state, self._reader, entries)
        self.entities: list[list[Mention]] = []
        self._publish(0)

    def add(self, text: object, speaker: str | None = None) -> Turn:
        """Links a turn's mentions to the entities so far.

        Args:
            text: What was said, or a pair or a chat message, as in the `turns` of `predict`.
            speaker: Who said it. A message's speaker is its `name`, or else its role.

        Examples:
            >>> from coref_components import load
            >>> stream = load("fast").stream()
            >>> turn = stream.add("I met Sarah yesterday.", speaker="user")
            >>> stream.add({"role": "assistant", "content": "How is she?"}).resolved_text
            'How is Sarah?'
        """
        if not isinstance(speaker, str | None):
            raise arguments.wrong_type("a turn's speaker", "a string", speaker)
        if not isinstance(text, str):
            role, text = chat.turn_of(text, "a turn that is no string")
            speaker = speaker or role or None
        number, known = len(self._dialogue.turns), self._dialogue.entities
        before = len(known.entity_of)
        document = tokenize(f"turn-{number + 1}", text, self._language.code)
        self._language.check(document)
        self._reader.add(self._dialogue, speaker or "", document)
        self._publish(before)
        own = known.by_turn[number]
        return Turn(text, speaker, list(map(self._mention, own)), self._resolved(own))

    def result(self) -> Result:
        """The whole dialogue, with a line break between turns. `clusters[id]` is an entity.

        Examples:
            >>> from coref_components import load
            >>> stream = load("fast").stream()
            >>> turn = stream.add("I met Sarah yesterday.", speaker="Bram")
            >>> turn = stream.add("How is she?", speaker="Ilka")
            >>> print(stream.result().resolved_text)
            I met Sarah yesterday.
            How is Sarah?
        """
        return self._result_of(range(len(self._dialogue.turns)))

    def save(self) -> bytes:
        """The stream's state without the model. `model.stream(state=…)` goes on from it.

        Examples:
            >>> from coref_components import load
            >>> model = load("fast")
            >>> stream = model.stream()
            >>> turn = stream.add("I met Sarah yesterday.", speaker="Bram")
            >>> later = model.stream(state=stream.save())
            >>> later.add("How is she?", speaker="Ilka").resolved_text
            'How is Sarah?'
        """
        return stream_state.to_bytes(self._dialogue, self._reader.model)

    def _publish(self, count: int) -> None:
        """Brings `entities` up to date, which holds `count` mentions."""
        known = self._dialogue.entities
        self.entities += [[] for _ in known.members[len(self.entities) :]]
        for said in known.added_since(count):
            members = known.members[entity := known.entity_of[said]]
            place = bisect_left(members, said, key=lambda member: member.said)
            self.entities[entity].insert(place, self._mention(members[place]))

    def _mention(self, member: Member) -> Mention:
        turn, span = self._dialogue.place(member.said)
        start, end = turn.char_span(span)
        entity = self._dialogue.entities.entity_of[member.said]
        text = (turn.text or "")[start:end]
        return Mention(text, start, end, entity, member.probability, member.attributes)

    def _resolved(self, own: list[Member]) -> str:
        """The last turn, resolved within the recent turns and those that name its entities."""
        turns, known = self._dialogue.turns, self._dialogue.entities
        chosen = set(range(len(turns))[-1 - self._reader.context_turns :])
        for entity in {known.entity_of[member.said] for member in own}:
            chosen.update(first.said.turn for first in known.members[entity][:_NAMING_MENTIONS])
        result = self._result_of(sorted(chosen))
        return result.resolve(result.turn_starts[-1]).text

    def _result_of(self, numbers: Sequence[int]) -> Result:
        """Those turns as one text, with the entities that they mention, by id."""
        turns, known = [self._dialogue.turns[n] for n in numbers], self._dialogue.entities
        document = join_turns("dialogue", turns)
        first_words = accumulate((len(turn.words) for _, turn in turns), initial=0)
        found: dict[int, dict[Span, Mention]] = defaultdict(dict)
        attributes: dict[str, dict[Span, Any]] = defaultdict(dict)
        for number, first in zip(numbers, first_words, strict=False):
            for member in known.by_turn[number]:
                span = first + member.said.start, first + member.said.end
                mention, (start, end) = self._mention(member), document.char_span(span)
                labels = dict(member.attributes or {})
                if "head" in labels:
                    labels["head"] += first
                moved = replace(mention, start=start, end=end, attributes=labels or None)
                found[mention.entity][span] = moved
                for name, label in labels.items():
                    attributes[name][span] = label
        entities = [found[entity] for entity in sorted(found)]
        document = replace(document, clusters=tuple(map(tuple, entities)), attributes=attributes)
        starts = accumulate((len(turn.text or "") + 1 for _, turn in turns), initial=0)
        clusters = [list(own.values()) for own in entities]
        language = self._language.of(document).code
        listed = tuple(map(self._dialogue.names.roster.listed_as, sorted(found)))
        return Result(
            document.text or "", clusters, document, tuple(starts)[:-1], language, listed=listed
        )
