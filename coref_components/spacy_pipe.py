"""The spaCy component. spaCy imports this module for every pipeline, so it must stay light."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Optional

_ARCHIVE = "model.tar.gz"
_KEY = re.compile(r"coref_clusters_(\d+)")


class CorefPipe:
    """Fills `doc.spans["coref_clusters_1"]` and so on, from the pipeline's own tokens."""

    def __init__(
        self, model: str, device: str | None, threshold: float | None, batch_size: int
    ) -> None:
        from spacy.tokens import Doc

        self._model, self._device = model, device
        self._threshold, self._batch_size = threshold, batch_size
        # Both are computed from the spans, so they survive wherever those do.
        Doc.set_extension("coref_clusters", getter=clusters_of, force=True)
        Doc.set_extension("resolved_text", getter=resolved_text_of, force=True)

    @cached_property
    def _resolver(self) -> Any:
        """Loaded at first use, since `from_disk` may yet name another archive."""
        from coref_components.api.resolver import load

        return load(self._model, device=self._device)

    def __call__(self, doc: Any) -> Any:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Any], batch_size: int | None = None) -> Iterator[Any]:
        docs = iter(stream)
        while batch := list(islice(docs, min(batch_size or self._batch_size, self._batch_size))):
            words = [[token for token in doc if not token.is_space] for doc in batch]
            documents = map(_document, batch, words)
            results = self._resolver.predict(documents, threshold=self._threshold, progress=False)
            for doc, tokens, result in zip(batch, words, results, strict=True):
                for key in list(filter(_KEY.fullmatch, doc.spans)):
                    del doc.spans[key]
                for number, cluster in enumerate(result.document.clusters, 1):
                    spans = [doc[tokens[a].i : tokens[b].i + 1] for a, b in cluster]
                    for span in spans:
                        span.label_ = str(number)
                    doc.spans[f"coref_clusters_{number}"] = spans
                yield doc

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        from coref_components.archives.sources import copy_archive

        Path(path).mkdir(parents=True, exist_ok=True)
        copy_archive(self._model, Path(path, _ARCHIVE))

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> "CorefPipe":
        self._model = str(Path(path, _ARCHIVE).resolve())
        vars(self).pop("_resolver", None)
        return self


def clusters_of(doc: Any) -> list[list[Any]]:
    keys = sorted((int(match[1]), key) for key in doc.spans if (match := _KEY.fullmatch(key)))
    return [list(doc.spans[key]) for _, key in keys]


def resolved_text_of(doc: Any) -> str:
    from coref_components.text.rewrite import resolve_text

    clusters = [[(span.start_char, span.end_char) for span in own] for own in clusters_of(doc)]
    return resolve_text(doc.text, clusters, tags={t.idx: t.tag_ for t in doc if t.tag_})


def _document(doc: Any, tokens: list[Any]) -> Any:
    from coref_components.document import Document
    from coref_components.text.tokenize import sentence_starts

    words = tuple(token.text for token in tokens)
    if doc.has_annotation("SENT_START"):
        sentence = {token.i: number for number, own in enumerate(doc.sents) for token in own}
        numbers = [None, *(sentence[token.i] for token in tokens)]
        starts = [index for index in range(len(tokens)) if numbers[index + 1] != numbers[index]]
    else:
        starts = sentence_starts(words)
    offsets = tuple((token.idx, token.idx + len(token)) for token in tokens)
    return Document("doc", words, tuple(starts), text=doc.text, offsets=offsets)


@cache
def _register() -> Any:
    from spacy.language import Language

    defaults = {"model": "default", "device": None, "threshold": None, "batch_size": 256}

    @Language.factory("coref_components", assigns=["doc.spans"], default_config=defaults)
    def make_coref_components(
        nlp: Language,
        name: str,
        model: str,
        device: Optional[str],
        threshold: Optional[float],
        batch_size: int,
    ) -> CorefPipe:
        if batch_size < 1:
            raise ValueError(f"batch_size must be above 0, not {batch_size}")
        return CorefPipe(model, device, threshold, batch_size)

    return make_coref_components


def __getattr__(name: str) -> Any:
    """The entry point asks for `factory`. Until then, spaCy is not imported."""
    if name != "factory":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _register()
