"""Lays out mentions as nested elements. Only jinja2 and `escape` turn text into markup."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup, escape

from coref_components.document import Document, Span
from coref_components.text.rewrite import entity_names
from coref_components.text.tokenize import without_surrogates

Clusters = Sequence[Sequence[Span]]


class _Mark(NamedTuple):
    start: int
    end: int
    entity: int
    fault: str  # "", or how it differs from the other side


class _Entity(NamedTuple):
    number: int
    name: str
    counts: list[int]  # its mentions on each side


class View(NamedTuple):
    title: str
    entities: list[_Entity]
    rows: list[list[Markup]]  # one cell, or gold and prediction side by side
    faults: Counter[str] | None


def view(document: Document, gold: Iterable[Iterable[Sequence[int]]] | None = None) -> View:
    """`document` has text and the predicted clusters. `gold` counts characters."""
    text = document.text or ""
    predicted = [list(map(document.char_span, cluster)) for cluster in document.clusters or ()]
    sides: list[Clusters] = [predicted]
    if gold is not None:
        wanted: Any = [list(map(tuple, cluster)) for cluster in gold]
        sides = [wanted, _aligned(predicted, wanted)]
    names = [entity_names(text, [[s for s in c if s[0] != s[1]] for c in side]) for side in sides]
    entities = [
        _Entity(
            number + 1,
            next((own[number] for own in names if own[number:] and own[number]), ""),
            [len(clusters[number]) if clusters[number:] else 0 for clusters in sides],
        )
        for number in range(max(map(len, sides)))
    ]
    if gold is None:
        return View(document.id, entities, [[_markup(text, 0, len(text), _marks(predicted))]], None)

    marks = [_marks(sides[0], sides[1], "missed"), _marks(sides[1], sides[0], "spurious")]
    starts = [[mark.start for mark in own] for own in marks]
    rows = [
        [
            _markup(text, start, end, own[bisect_left(places, start) : bisect_left(places, end)])
            for own, places in zip(marks, starts, strict=True)
        ]
        for start, end in pairwise(_row_starts(document, [*marks[0], *marks[1]]))
    ]
    faults = Counter(m.fault for m in marks[1]) + Counter(
        m.fault for m in marks[0] if m.fault == "missed"
    )
    return View(document.id, entities, rows, faults)


def fragment(views: Sequence[View]) -> str:
    """For a notebook. Its styles reach nothing outside it."""
    return _render(views=views, title=None)


def page(views: Sequence[View], title: str) -> str:
    return _render(views=views, title=title)


def _render(**values: Any) -> str:
    source = Path(__file__).with_name("viewer.html").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return without_surrogates(environment.from_string(source).render(hue=_hue, **values))


def _hue(number: int) -> int:
    """Steps of the golden angle keep neighbours far apart."""
    return round(72.5 + 137.5 * number) % 360


def _aligned(predicted: Clusters, gold: Clusters) -> Clusters:
    """The predicted clusters, each at the index of the gold one that it overlaps most."""
    owner = {span: number for number, cluster in enumerate(gold) for span in cluster}
    overlaps = Counter(
        (own, owner[span]) for own, spans in enumerate(predicted) for span in spans if span in owner
    )
    aligned: list[Sequence[Span]] = [()] * len(gold)
    placed = set()
    for (own, number), _ in overlaps.most_common():
        if own not in placed and not aligned[number]:
            aligned[number] = predicted[own]
            placed.add(own)
    return aligned + [cluster for own, cluster in enumerate(predicted) if own not in placed]


def _marks(clusters: Clusters, others: Clusters | None = None, absent: str = "") -> list[_Mark]:
    pairs = {(span, number) for number, cluster in enumerate(others or ()) for span in cluster}
    spans = {span for span, _ in pairs}
    marks = [
        _Mark(
            *span,
            number + 1,
            "" if (span, number) in pairs else "other" if span in spans else absent,
        )
        for number, cluster in enumerate(clusters)
        for span in cluster
        if span[0] < span[1]
    ]
    return sorted(marks, key=lambda mark: (mark.start, -mark.end))


def _row_starts(document: Document, marks: list[_Mark]) -> list[int]:
    """Sentence starts that no mention runs across, then the text's end."""
    offsets = document.offsets or ()
    waiting = sorted(marks, reverse=True)
    starts, reach = [0], 0
    for place in (offsets[word][0] for word in document.sentence_starts[1:] if word < len(offsets)):
        while waiting and waiting[-1].start < place:
            reach = max(reach, waiting.pop().end)
        if reach <= place > starts[-1]:
            starts.append(place)
    return [*starts, len(document.text or "")]


def _markup(text: str, start: int, end: int, marks: list[_Mark]) -> Markup:
    """Of two mentions that cross, the later one is closed and opened again."""
    parts: list[str] = []
    stack: list[_Mark] = []
    waiting = marks[::-1]
    places = sorted({start, end, *(place for mark in marks for place in mark[:2])})
    for place, following in zip(places, [*places[1:], end], strict=True):
        interrupted = []
        while any(mark.end == place for mark in stack):
            parts.append("</span>")
            if (mark := stack.pop()).end > place:
                interrupted.append(mark)
        while waiting and waiting[-1].start == place:
            interrupted.append(waiting.pop())
        for mark in sorted(interrupted, key=lambda mark: -mark.end):
            stack.append(mark)
            parts.append(
                f'<span class="{f"mention {mark.fault}".strip()}" data-entity="{mark.entity}" '
                f'style="--hue:{_hue(mark.entity)}" tabindex="0">'
            )
        # A parser would drop a bare carriage return or a NUL.
        parts.append(
            str(escape(text[place:following])).replace("\r", "&#13;").replace("\0", "\ufffd")
        )
    return Markup("".join(parts))
