"""The spaCy component. spaCy imports this module for every pipeline, so it must stay light."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Optional

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

    from coref_components.api.resolver import Resolver
    from coref_components.api.results import Result
    from coref_components.document import Columns, Document

_Key = tuple[str, str, int, None]

_ARCHIVE = "model.tar.gz"
_TAGS = {"lemma": "lemma_", "upos": "pos_", "xpos": "tag_", "feats": "morph", "deprel": "dep_"}
_KEY = re.compile(r"coref_clusters_(\d+)")
# `Doc.from_docs` joins groups of one name, and drops their `attrs`, but keeps each span's id. So
# that holds the entity's type and the span's first character, which shows how far it has moved.
_SPAN_ID = re.compile(r"(.*)@(\d+)")
# A key shaped like that of a token's extension is the only user data that `Doc.from_docs` keeps.
# It adds the text's offset to the third item.
_MODEL_TAGS = ("._.", "coref_components_tags", 0, None)
_PROBABILITIES = ("._.", "coref_components_probabilities", 0, None)
_PARSED_WORDS = ("._.", "coref_components_words", 0, None)
_HEADS = ("._.", "coref_components_heads", 0, None)
_LANGUAGE = ("._.", "coref_components_language", 0, None)  # a Doc without it is English
_UNMOVED_TAGS = "coref_components.tags"  # the key in some stored Docs


class _Cluster(NamedTuple):
    """Only the characters of `spans` are sure: retokenizing leaves their tokens stale."""

    spans: list["Span"]
    type: str | None


class CorefPipe:
    """Fills `doc.spans["coref_clusters_1"]` and so on, from the pipeline's own tokens.

    Each group's `attrs` has its entity's "name" and "type".
    Tags and a parse from earlier components reach the model as the document's columns.

    Args:
        model: What `load` takes: an archive, a run folder or a name.
        device: Such as "cpu" or "cuda". None takes a GPU if there is one.
        threshold: From 0 to 1; higher gives fewer, surer links. None keeps the model's own.
        batch_size: The most documents that are predicted together.
        language: That of the pipeline.
    """

    _language = "en"  # older pickles lack it

    def __init__(
        self,
        model: str,
        device: str | None,
        threshold: float | None,
        batch_size: int,
        language: str = "en",
    ) -> None:
        self._model, self._device, self._language = model, device, language
        self._threshold, self._batch_size = threshold, batch_size
        _set_extensions()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A process that unpickles the pipeline has neither the extensions nor the factory."""
        vars(self).update(state)
        _register()
        _set_extensions()

    @cached_property
    def _resolver(self) -> "Resolver":
        """Loaded at first use, since `from_disk` may yet name another archive."""
        from coref_components.api.resolver import load

        return load(self._model, device=self._device, language=self._language)

    def __call__(self, doc: "Doc") -> "Doc":
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable["Doc"], batch_size: int | None = None) -> Iterator["Doc"]:
        """Each document of `stream`, in order. `batch_size` can only lower the component's own."""
        docs = iter(stream)
        while batch := list(islice(docs, min(batch_size or self._batch_size, self._batch_size))):
            words = [[token for token in doc if not token.is_space] for doc in batch]
            documents = map(_document, batch, words)
            results = self._resolver.predict(documents, threshold=self._threshold, progress=False)
            for doc, tokens, result in zip(batch, words, results, strict=True):
                _annotate(doc, tokens, result)
                yield doc

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        """Copies the archive into the folder `path`. spaCy passes `exclude`, which is not used."""
        from coref_components.archives.sources import copy_archive

        Path(path).mkdir(parents=True, exist_ok=True)
        copy_archive(self._model, Path(path, _ARCHIVE))

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> "CorefPipe":
        """Switches to the archive that `to_disk` put in the folder `path`."""
        self._model = str(Path(path, _ARCHIVE).resolve())
        vars(self).pop("_resolver", None)
        return self


def _set_extensions() -> None:
    from spacy.tokens import Doc

    # Both are computed from the spans, so they survive wherever those do.
    Doc.set_extension("coref_clusters", getter=clusters_of, force=True)
    Doc.set_extension("resolved_text", getter=resolved_text_of, force=True)


def clusters_of(doc: "Doc") -> list[list["Span"]]:
    """The value of `doc._.coref_clusters`: each cluster's spans, in the tokens as they are now."""

    def aligned(span: "Span") -> "Span":
        labels = {"label": span.label, "kb_id": span.kb_id, "span_id": span.id}
        return doc.char_span(span.start_char, span.end_char, alignment_mode="expand", **labels)

    return [list(map(aligned, cluster.spans)) for cluster in _clusters(doc)]


def resolved_text_of(doc: "Doc") -> str:
    """The value of `doc._.resolved_text`: the text with its pronouns replaced."""
    from coref_components.languages import Language
    from coref_components.rewriting.clustered_text import ClusteredText
    from coref_components.rewriting.options import Wishes
    from coref_components.rewriting.replacements import apply_replacements
    from coref_components.rewriting.rewriter import Rewriter
    from coref_components.text.parse import Parse, ParsedWord

    found = _clusters(doc)
    clusters = [[(span.start_char, span.end_char) for span in own.spans] for own in found]
    types = {
        span: own.type
        for own, cluster in zip(found, clusters, strict=True)
        if own.type
        for span in cluster
    }
    text, language = doc.text, Language.named(doc.user_data.get(_LANGUAGE, "en"))
    attribute = _TAGS[language.passage_class.tag_column]
    tags = _model_tags(doc) or {token.idx: getattr(token, attribute) for token in doc}
    words = [ParsedWord(*word) for word in _stored(doc, _PARSED_WORDS, offsets=2)]
    heads = {(start, end): head for start, end, head in _stored(doc, _HEADS, offsets=3)}
    beliefs = {(start, end): own for start, end, own in _stored(doc, _PROBABILITIES, offsets=2)}
    passage = language.passage_class(text, tags, parse=Parse(words, heads) if words else None)
    rewriter = Rewriter(ClusteredText(passage, clusters, types, beliefs, language), Wishes())
    return apply_replacements(text, rewriter.replacements(0, len(text)))


def _clusters(doc: "Doc") -> list[_Cluster]:
    """In order. A group has several if `doc` was joined from several."""
    found: dict[tuple[int, int], _Cluster] = {}
    for key, group in doc.spans.items():
        if not (numbered := _KEY.fullmatch(key)):
            continue
        moved, entity_type = 0, None  # a span that a user added goes with the one before it
        for span in group:
            if span.id in doc.vocab.strings and (origin := _SPAN_ID.fullmatch(span.id_)):
                moved, entity_type = span.start_char - int(origin[2]), origin[1]
            new = _Cluster([], group.attrs.get("type", entity_type))
            found.setdefault((moved, int(numbered[1])), new).spans.append(span)
    return [found[place] for place in sorted(found)]


def _model_tags(doc: "Doc") -> dict[int, str]:
    return dict([*doc.user_data.get(_UNMOVED_TAGS, ()), *_stored(doc, _MODEL_TAGS, offsets=1)])


def _stored(doc: "Doc", key: _Key, offsets: int) -> list[tuple[Any, ...]]:
    """The rows under `key`, whose first `offsets` items move along when texts are joined."""
    return [
        (*(own[2] + place for place in row[:offsets]), *row[offsets:])
        for own in _keys_like(doc, key)
        for row in doc.user_data[own]
    ]


def _keys_like(doc: "Doc", key: _Key) -> list[_Key]:
    return sorted(own for own in doc.user_data if isinstance(own, tuple) and own[:2] == key[:2])


def _annotate(doc: "Doc", tokens: list["Token"], result: "Result") -> None:
    from spacy.tokens import Span, SpanGroup

    for key in list(filter(_KEY.fullmatch, doc.spans)):
        del doc.spans[key]
    clusters = result.document.clusters or ()
    entities = zip(clusters, result.entity_names, result.entity_types, strict=True)
    for number, (cluster, name, entity_type) in enumerate(entities, 1):
        key = f"coref_clusters_{number}"
        spans = []
        for first, last in ((tokens[a], tokens[b]) for a, b in cluster):
            origin = f"{entity_type or ''}@{first.idx}"
            spans.append(Span(doc, first.i, last.i + 1, str(number), span_id=origin))
        attributes = {"name": name, "type": entity_type}
        doc.spans[key] = SpanGroup(doc, name=key, attrs=attributes, spans=spans)
    doc.user_data.pop(_UNMOVED_TAGS, None)
    doc.user_data[_LANGUAGE] = result.language
    for kind, rows in _findings(tokens, result).items():
        for stale in _keys_like(doc, kind):
            del doc.user_data[stale]
        if rows:
            doc.user_data[kind] = rows


def _findings(tokens: list["Token"], result: "Result") -> dict[_Key, list[tuple[Any, ...]]]:
    """What resolved text needs. A later tagger would take `token.tag_` for settled."""
    from coref_components.languages import Language
    from coref_components.text.parse import Parse

    passage_class = Language.named(result.language).passage_class
    tagged = zip(tokens, passage_class.tags_of(result.document), strict=False)
    mentions = (mention for cluster in result.clusters for mention in cluster)
    parse = Parse.of(result.document, passage_class.tag_column) or Parse((), {})
    return {
        _MODEL_TAGS: [(token.idx, tag) for token, tag in tagged if tag],
        _PROBABILITIES: [(own.start, own.end, own.probability) for own in mentions],
        _PARSED_WORDS: list(map(tuple, parse.words)),
        _HEADS: [(*span, head) for span, head in parse.heads.items()],
    }


def _document(doc: "Doc", tokens: list["Token"]) -> "Document":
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
    columns = _columns(tokens)
    return Document("doc", words, tuple(starts), text=doc.text, offsets=offsets, columns=columns)


def _columns(tokens: list["Token"]) -> "Columns":
    """What earlier components have set. A head that is whitespace counts as unlabelled."""
    from coref_components.document import ROOT

    places = {token.i: place for place, token in enumerate(tokens)}

    def head(token: "Token") -> int | None:
        if not token.has_head():
            return None
        return ROOT if token.head.i == token.i else places.get(token.head.i)

    columns: dict[str, tuple[Any, ...]] = {
        name: tuple(str(getattr(token, attribute)) or None for token in tokens)
        for name, attribute in _TAGS.items()
    }
    columns["head"] = tuple(map(head, tokens))
    return {name: own for name, own in columns.items() if any(v is not None for v in own)}


@cache
def _register() -> Callable[..., CorefPipe]:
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
        """Builds the component. spaCy passes `nlp` and `name`; `CorefPipe` explains the rest."""
        if batch_size < 1:
            raise ValueError(f"batch_size must be above 0, not {batch_size}")
        return CorefPipe(model, device, threshold, batch_size, nlp.lang)

    return make_coref_components


def __getattr__(name: str) -> Callable[..., CorefPipe]:
    """The entry point asks for `factory`. Until then, spaCy is not imported."""
    if name != "factory":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _register()
