"""Label Studio's JSON export: tasks whose results are labelled spans and relations."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from coref_components.common.errors import InputError, located
from coref_components.document import Document
from coref_components.formats.annotation_tools import standoff
from coref_components.formats.annotation_tools.fields import objects, optional, required
from coref_components.formats.annotation_tools.links import Export, Link, means_identity
from coref_components.formats.annotation_tools.standoff import Mark
from coref_components.text.tokenize import tokenize

_VALUE_START = re.compile(r"[^\s\ufeff]")


def is_task(record: object) -> bool:
    """Whether parsed JSON has the keys of an exported task."""
    return isinstance(record, dict) and "data" in record and "annotations" in record


def read(lines: Sequence[str], path: Path, language: str = "en") -> Iterator[Document]:
    """A document for each annotated task at `path`. `language` is spaCy's code for their text."""
    export = Export(path)
    documents = []
    for number, task in enumerate(_tasks("\n".join(lines), path), 1):
        with located(f"{path}, task {number}"):
            if not is_task(task):
                raise InputError(
                    "records must stand one on each line, with no list around them, unless they "
                    'are Label Studio tasks, with "data" and "annotations" (JSON, not JSON-MIN)'
                )
            if annotation := _chosen(objects(task, "annotations"), export):
                id = f"task-{task.get('id', number)}"
                documents.append(_document(id, task, annotation, language, export))
    export.finish()
    yield from documents


def _tasks(text: str, path: Path) -> Iterator[Any]:
    """An export is one list. Cloud storage keeps each task by itself."""
    place = 0
    while start := _VALUE_START.search(text, place):
        try:
            value, place = json.JSONDecoder().raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno}: not JSON ({error.msg})") from None
        except (ValueError, RecursionError):
            raise InputError(f"{path}: not JSON (too deep or too large)") from None
        yield from value if isinstance(value, list) else [value]


def _chosen(annotations: list[dict[str, Any]], export: Export) -> dict[str, Any] | None:
    done = [own for own in annotations if not own.get("was_cancelled")]
    best = [own for own in done if own.get("ground_truth")] or done
    if not best:
        export.note("left out {} task(s) that were skipped or have no annotation")
    elif len(best) > 1:
        export.note("read only the first annotation of {} task(s) that have several")
    return best[0] if best else None


def _document(
    id: str, task: dict[str, Any], annotation: dict[str, Any], language: str, export: Export
) -> Document:
    marks, links, targets = [], [], set()
    for place, result in enumerate(objects(annotation, "result")):
        if result.get("type") == "relation":
            ends = (required(result, "from_id", str), required(result, "to_id", str))
            labels = list(map(str, optional(result, "labels", list) or ()))
            links.append(Link(ends, next(filter(means_identity, labels), ", ".join(labels))))
        elif result.get("type") == "labels":
            marks.append(_mark(optional(result, "id", str) or f"#{place + 1}", result))
            targets.add(str(result.get("to_name")))
        elif str(result.get("type")).endswith("labels"):
            raise InputError(f"its regions are {result['type']}; only spans of a <Text> are read")
    if len(targets) > 1:
        raise InputError(f"its spans lie in several texts: {', '.join(sorted(targets))}")
    text = _text(required(task, "data", dict), targets, marks)
    return standoff.annotate(tokenize(id, text, language), marks, links, export)


def _mark(id: str, result: dict[str, Any]) -> Mark:
    value = required(result, "value", dict)
    span = (required(value, "start", int), required(value, "end", int))
    labels = optional(value, "labels", list)
    return Mark(id, (span,), optional(value, "text", str), str(labels[0]) if labels else None)


def _text(data: dict[str, Any], targets: set[str], marks: list[Mark]) -> str:
    """Which field was shown is in the project's settings, which an export lacks."""
    texts = {key: value for key, value in data.items() if isinstance(value, str)}
    named = [texts[key] for key in (*targets, "text") if key in texts]
    others = [text for text in texts.values() if text not in named]
    fitting = [text for text in (*named, *others) if _holds(text, marks)]
    if len(fitting) == 1 or (fitting and fitting[0] in named):
        return fitting[0]
    if not fitting and (named or len(others) == 1):
        return (named or others)[0]  # its spans will be refused by name
    raise InputError(
        f'it is not clear which of {sorted(data)} was labelled; call that field "text"'
    )


def _holds(text: str, marks: list[Mark]) -> bool:
    try:
        standoff.placed(marks, text)
    except InputError:
        return False
    return True
