"""The Python interface: `load`, then `predict` or `stream`."""

import math
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, overload

import torch

from coref_components.api import queries
from coref_components.api.entities import Listing, checked_entries
from coref_components.api.markup import with_markup, without_markup
from coref_components.api.results import Result, result_of
from coref_components.api.streaming import Stream
from coref_components.archives.opening import load_predictor
from coref_components.common import arguments
from coref_components.common.errors import InputError, located
from coref_components.common.paths import SHIPPED_MODELS, find_archive
from coref_components.document import Document
from coref_components.formats import chat, jsonlines
from coref_components.inference.span_scores import SpanScores, span_scores
from coref_components.inference.text_language import TextLanguage
from coref_components.predictor import CorefPredictor
from coref_components.text.markup.reading import checked_format

Input = str | dict[str, Any] | Document


def load(
    model: str | os.PathLike = "default",
    *,
    device: str | int | torch.device | None = None,
    language: str = "en",
    overrides: str | dict[str, Any] | None = "",
) -> "Resolver":
    """Loads a `model`: a shipped one's name, an archive, a run folder, a hub name, or fastcoref's.

    `device` is by default a CUDA GPU if there is one. `language` is spaCy's code for that of the
    texts: it chooses the tokenizer, and tells the model `multilingual` what to expect. `overrides`
    change the archive's config, as in `{"model.int8": False}`.

    Examples:
        >>> from coref_components import load
        >>> model = load("fast", device="cpu")
        >>> model.predict("Sarah opened the window because she was hot.")
        Result([['Sarah', 'she']])
    """
    if not isinstance(model, str | os.PathLike):
        raise arguments.wrong_type("model", "a name or a path", model)
    if not isinstance(language, str):
        raise arguments.wrong_type("language", "a code such as 'en'", language)
    if not isinstance(overrides or "", str | dict):
        raise arguments.wrong_type("overrides", "a dict, or a string of JSON", overrides)
    name = os.fspath(model)
    predictor = load_predictor(name, device, overrides or "")
    return Resolver(predictor, language, Path(find_archive(name)).parent == SHIPPED_MODELS)


class Resolver:
    """A loaded model. Made by `load`, from its `predictor` and the `language` of raw text.

    One that knows `english_only`, as three shipped ones do, warns of each text that is not.

    Examples:
        >>> from coref_components import load
        >>> model = load("fast", device="cpu")
        >>> model.predict(["Orla said she was late.", "The goat ate its hay."])
        [Result([['Orla', 'she']]), Result([['The goat', 'its']])]
    """

    def __init__(
        self, predictor: CorefPredictor, language: str, english_only: bool = False
    ) -> None:
        self._predictor, self._language = predictor, language
        self._text_language = TextLanguage(
            language, predictor.model.language, predictor.reader.languages, english_only
        )
        self._text_language.check_code()

    @property
    def device(self) -> torch.device:
        """Where the model runs."""
        return next(self._predictor.model.parameters()).device

    def __repr__(self) -> str:
        return f"Resolver(device={str(self.device)!r})"

    @overload
    def predict(  # type: ignore[overload-overlap]
        self,
        inputs: Input | None = None,
        *,
        tokens: Sequence[str] | Sequence[Sequence[str]] | None = None,
        turns: Iterable[object] | str | None = None,
        mentions: Sequence[tuple[int, int]] | None = None,
        format: str | None = "text",
        threshold: float | None = None,
        progress: bool = True,
        entities: Listing = None,
    ) -> Result: ...

    @overload
    def predict(
        self,
        inputs: Iterable[Input],
        *,
        format: str | None = "text",
        threshold: float | None = None,
        progress: bool = True,
        entities: Listing = None,
    ) -> list[Result]: ...

    def predict(
        self,
        inputs: Any = None,
        *,
        tokens: Any = None,
        turns: Any = None,
        mentions: Any = None,
        format: str | None = "text",
        threshold: float | None = None,
        progress: bool = True,
        entities: Listing = None,
    ) -> Result | list[Result]:
        """A `Result` for one input, or a list of them, in order, for several.

        An input is a text, a `Document`, or a jsonlines record as a dict. In its place, give
        `tokens` (words, or sentences of words) or `turns` (pairs of speaker and text, chat
        messages of OpenAI, Anthropic or LangChain, or a pasted "Name: text" transcript). With
        `mentions`, only those spans are linked: half-open in characters, or inclusive in `tokens`.

        `inputs` may also be a list of inputs. A higher `threshold`, between 0 and 1, gives fewer
        and surer links. With `progress`, a terminal shows a bar for long work.

        `entities` is a cast list or a glossary, of `{"name": …, "aliases": […]}`, plain names, or
        an earlier result's `entities`. Each is one entity under that name, apart from the others.

        With the `format` "markdown" or "html", the model reads a text's prose. Offsets count in
        the source, and resolved text keeps its markup.

        Examples:
            >>> from coref_components import load
            >>> model = load("fast")
            >>> model.predict("Orla said she was late.").char_clusters
            [[(0, 4), (10, 13)]]
            >>> model.predict(tokens=["The", "goat", "ate", "its", "hay", "."])
            Result([['The goat', 'its']])
            >>> model.predict(turns=[("Bram", "I met Sarah."), ("Ilka", "How is she?")])
            Result([['Sarah', 'she']])
        """
        score, progress = _score_of(threshold), arguments.flag("progress", progress)
        format = checked_format(format)
        given = {"text": inputs, "tokens": tokens, "turns": turns}
        record = {key: value for key, value in given.items() if value is not None}
        if len(record) != 1:
            raise InputError("give one of these: a text or several, `tokens`, or `turns`")
        if inputs is None or isinstance(inputs, str):
            inputs = record | {"mentions": mentions}
        elif mentions is not None:
            raise InputError('`mentions` go with one text; put them in each record, as "mentions"')
        alone = isinstance(inputs, Mapping | Document | bytes) or not isinstance(inputs, Iterable)
        documents, turn_starts, proses = [], [], []
        for index, item in enumerate([inputs] if alone else inputs):
            with located("the input" if alone else f"input {index}"):
                item, prose = without_markup(item, format)
                document, starts = self._read(item, jsonlines.default_id(index))
            documents.append(document)
            turn_starts.append(starts)
            proses.append(prose)
            self._text_language.check(document)
        entries = checked_entries(entities, self._predictor.model.language)
        predictions = self._predictor.predict_documents(
            documents, score, progress, entries, self._language
        )
        codes = [self._text_language.of(document).code for document in documents]
        results = [result_of(*own) for own in zip(predictions, turn_starts, codes, strict=True)]
        results = list(map(with_markup, results, proses))
        return results[0] if alone else results

    def scores(self, text: Input, spans: Sequence[tuple[int, int]] | None = None) -> SpanScores:
        """The mention scores, vectors and antecedent distributions of one input of `predict`.

        They are those of the spans that the model keeps in `text`, or else of `spans`: each a
        first and a last word. Those come back sorted, and each once.

        Examples:
            >>> from coref_components import load
            >>> scores = load("fast").scores("Orla said she was late.")
            >>> she = scores.spans.index((2, 2))
            >>> scores.spans[scores.distributions()[she].argmax()]
            (0, 0)
        """
        with located("the input"):
            document, _ = self._read(text, jsonlines.default_id(0))
        if spans is not None:
            given = arguments.several("spans", "a list of (first word, last word)", spans)
            document = replace(document, mentions=tuple(given))
        return span_scores(self._predictor.model, self._predictor.reader, document, self._language)

    def rewrite_query(
        self, messages: Iterable[object], *, min_probability: float | None = None
    ) -> queries.Query:
        """The last of the `messages`, with names for the words that point at the earlier ones.

        `messages` are as the `turns` of `predict`, and `min_probability` is by default 0.45.
        Words that were left out, as in "And the price?", are not filled in.

        Examples:
            >>> from coref_components import load
            >>> chat = [("user", "Tell me about the harbour levy."), ("user", "Who pays it?")]
            >>> query = load("fast").rewrite_query(chat)
            >>> query.text, query.unresolved
            ('Who pays the harbour levy?', [])
        """
        turns = chat.turns_of(list(arguments.several("messages", "a list of messages", messages)))
        return queries.rewrite(
            turns, lambda own: self.predict(turns=own, progress=False), min_probability
        )

    def stream(
        self,
        *,
        context_turns: int = 4,
        threshold: float | None = None,
        state: bytes | bytearray | memoryview | None = None,
        entities: Listing = None,
    ) -> Stream:
        """A dialogue to which turns are added one at a time.

        Args:
            context_turns: How many earlier turns are read again with each new one.
            threshold: As in `predict`.
            state: What `Stream.save` gave. The dialogue goes on from there.
            entities: As in `predict`. A `state` keeps its own, and gains these.

        Examples:
            >>> from coref_components import load
            >>> stream = load("fast").stream(context_turns=2)
            >>> turn = stream.add("I met Sarah yesterday.", speaker="Bram")
            >>> stream.add("How is she?", speaker="Ilka").resolved_text
            'How is Sarah?'
        """
        context_turns = arguments.whole_number("context_turns", context_turns)
        if context_turns < 0:
            raise InputError(f"context_turns must be 0 or more, not {context_turns}")
        score = _score_of(threshold)
        return Stream(self._predictor, context_turns, score, self._text_language, state, entities)

    def _read(self, item: object, name: str) -> tuple[Document, tuple[int, ...]]:
        """The input's document, and where its turns begin."""
        if isinstance(item, Document):
            return item, ()
        if not isinstance(item, str | Mapping):
            raise InputError(
                f"expected a text, a dict or a Document, not {item!r:.60}; "
                "words go in `tokens`, and messages in `turns`"
            )
        record = {"text": item} if isinstance(item, str) else item
        plain = {key: _as_lists(value) for key, value in record.items()}
        document = jsonlines.to_document(plain, name, self._language, annotated=False)
        return document, jsonlines.turn_starts(plain)


def _as_lists(value: object) -> object:
    if not isinstance(value, list | tuple | deque | Iterator):
        return value
    return list(map(_as_lists, value))


def _score_of(threshold: float | None) -> float | None:
    """A link's score is its log-odds against having no antecedent."""
    if threshold is None:
        return None
    if not 0 < (probability := arguments.number("threshold", threshold)) < 1:
        raise InputError(f"threshold must lie between 0 and 1, not {threshold}")
    return math.log(probability / (1 - probability))
