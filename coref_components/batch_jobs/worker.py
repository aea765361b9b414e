"""Turns one shard into its output lines and its error lines."""

import base64
import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from coref_components.api.markup import with_markup, without_markup
from coref_components.api.results import Result
from coref_components.batch_jobs.shards import Item, Shard
from coref_components.common.errors import InputError
from coref_components.document import Document, as_lists
from coref_components.formats import jsonlines
from coref_components.text.markup.prose import Prose
from coref_components.text.markup.reading import PLAIN
from coref_components.text.tokenize import tokenize

# Words predicted at once: enough to batch by length, and few enough to bound memory.
_WORDS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Settings:
    """The model, and the options of `coref-batch` that change its output."""

    model: str
    language: str
    overrides: str
    threshold: float | None
    text_field: str | None
    resolved_text: bool
    input_format: str = PLAIN


class Output(NamedTuple):
    """What a shard gives: a JSON line for each record, good or bad, and the count of words."""

    number: int
    lines: list[str]
    errors: list[str]
    words: int


class _Parsed(NamedTuple):
    record: dict[str, Any]
    document: Document
    prose: Prose | None


class Worker:
    """Holds a loaded model, and runs shards through it."""

    def __init__(self, settings: Settings, device: str | None) -> None:
        from coref_components.api.resolver import load

        self._settings = settings
        self._model = load(
            settings.model, device=device, language=settings.language, overrides=settings.overrides
        )
        # A bad option is no record's fault.
        self._model.predict([], threshold=settings.threshold)
        tokenize("options", "A word.", settings.language)

    def __call__(self, shard: Shard) -> Output:
        """A bad record becomes an error line, and the others go on."""
        lines: list[str] = []
        errors: list[str] = []
        waiting: list[_Parsed] = []
        words = waiting_words = 0
        for item in shard.items:
            try:
                waiting.append(self._parse(item))
            except InputError as error:
                errors.append(_error_line(item, error))
                continue
            waiting_words += len(waiting[-1].document.words)
            if waiting_words >= _WORDS_AT_ONCE:
                lines += self._predict(waiting)
                waiting, words, waiting_words = [], words + waiting_words, 0
        return Output(shard.number, lines + self._predict(waiting), errors, words + waiting_words)

    def _parse(self, item: Item) -> _Parsed:
        if isinstance(item.content, InputError):
            raise item.content
        record = item.content
        if isinstance(record, str):
            record = jsonlines.parse(record.lstrip("\ufeff"))
        field, content = self._settings.text_field, record
        if field is not None:
            if not isinstance(record.get(field), str):
                raise InputError(f'"{field}" must be a string; the keys are {sorted(record)}')
            content = {"text": record[field]}
        name = str(record.get("id", f"{item.file}:{item.line}"))
        content, prose = without_markup(content, self._settings.input_format)
        document = jsonlines.to_document(content, name, self._settings.language, annotated=False)
        return _Parsed(record, document, prose)

    def _predict(self, waiting: list[_Parsed]) -> list[str]:
        documents = [parsed.document for parsed in waiting]
        results = self._model.predict(documents, threshold=self._settings.threshold, progress=False)
        pairs = zip(waiting, results, strict=True)
        return [
            _line(self._joined(parsed, with_markup(own, parsed.prose))) for parsed, own in pairs
        ]

    def _joined(self, parsed: _Parsed, result: Result) -> dict[str, Any]:
        """A field of the record that has a new field's name stays, with `input_` before it."""
        record, given, prose = parsed
        new: dict[str, Any] = {
            "sentences": given.sentences,
            "clusters": as_lists(result.document.clusters or ()),
        }
        if given.text is not None:
            new["char_clusters"] = as_lists(result.char_clusters)
        if prose:
            new |= {"format": prose.format, "word_offsets": result.document.offsets}
        if self._settings.resolved_text:
            new["resolved_text"] = result.resolved_text
        joined = dict(record)
        for key in new:
            if key in record and (key != "sentences" or record[key] != new[key]):
                kept = key
                while kept in joined:
                    kept = f"input_{kept}"
                joined[kept] = record[key]
        return joined | new


def _error_line(item: Item, error: InputError) -> str:
    record = None if isinstance(item.content, InputError) else item.content
    if isinstance(record, str):
        record = record.rstrip("\n")
    return _line({"file": item.file, "line": item.line, "reason": str(error), "record": record})


def _line(record: dict[str, Any]) -> str:
    line = json.dumps(record, ensure_ascii=False, default=_as_text)
    return line.encode(errors="backslashreplace").decode()  # a lone surrogate becomes its escape


def _as_text(value: object) -> str:
    """For Parquet's types that JSON lacks."""
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
