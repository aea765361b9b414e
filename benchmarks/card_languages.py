"""The measurements of a model of several languages, on each corpus's test set."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from coref_components import Resolver
from coref_components.document import zeros_on_verbs
from coref_components.formats.corefud import AnnotatedDocument
from coref_components.formats.empty_nodes import with_empty_nodes
from coref_components.formats.zeros import onto_verbs
from coref_components.metrics.counts import ALL_METRICS, summarize
from coref_components.metrics.pairing import Side, plain
from coref_components.metrics.setting import MetricSetting
from coref_components.metrics.sides import as_side, read_key, response_of
from coref_components.prediction import Prediction

# By code, the language's name and its test set.
LANGUAGES = {
    "no": ("Norwegian", "multilingual/no-narc/test.*"),
    "es": ("Spanish", "multilingual/es-ancora/test.*"),
    "nl": ("Dutch", "multilingual/nl-openboek/test.*"),
    "fr": ("French", "multilingual/fr-litbank/test.*"),
    "de": ("German", "multilingual/de-gerdracor/test.*"),
    "en": ("English", "ontogum/test"),
}
EXACT = MetricSetting("exact", drop_singletons=True, zeros="drop")
SHARED_TASK = MetricSetting("head", drop_singletons=True, zeros="dependent")
_NYNORSK_SOURCES = ("dot", "firdann", "kknn", "mom", "vtbnn")


def read(path: Path) -> list[Side]:
    """The key at `path`."""
    return read_key(str(path))


def take(language: str, key: list[Side], model: Resolver) -> dict[str, Any]:
    """In percent: the exact scores, and those of the shared task where it has this corpus."""
    predictions = model._predictor.predict_documents(list(map(plain, key)), language=language)
    found = _scores(EXACT, key, predictions)
    if language == "es":
        found |= {"shared_task": {"Spanish": _scores(SHARED_TASK, key, predictions)["conll"]}}
        found |= _zeros(key, predictions)
    if language == "no":
        parts: dict[str, list[tuple[Side, Prediction]]] = {}
        for side, prediction in zip(key, predictions, strict=True):
            is_nynorsk = plain(side).id.startswith(_NYNORSK_SOURCES)
            pair = _without_heads(side), prediction
            parts.setdefault("Nynorsk" if is_nynorsk else "Bokmål", []).append(pair)
        found["shared_task"] = {
            name: _scores(SHARED_TASK, *zip(*pairs, strict=True))["conll"]
            for name, pairs in parts.items()
        }
    return found


def _scores(
    setting: MetricSetting, key: Sequence[Side], predictions: Sequence[Prediction]
) -> dict[str, Any]:
    response = [as_side(response_of(prediction)) for prediction in predictions]
    found = summarize(setting.count(setting.pair(key, response)).sum(dim=0), ALL_METRICS)
    scores = {name: found[name]["f1"] for name in ("muc", "b_cubed", "ceaf_e")}
    return {
        name: round(100 * own, 1) for name, own in (scores | {"conll": found["conll_f1"]}).items()
    }


def _without_heads(side: Side) -> Side:
    """NARC calls every mention's first word its head, so the heads must come from its trees."""
    if not isinstance(side, AnnotatedDocument):
        return side
    entities = [[replace(mention, head=None) for mention in own] for own in side.entities]
    return replace(side, entities=entities)


def _zeros(key: Sequence[Side], predictions: Sequence[Prediction]) -> dict[str, float]:
    """Precision and recall of the verbs whose dropped subjects are in a cluster."""
    wanted, found = set(), set()
    for index, (side, prediction) in enumerate(zip(key, predictions, strict=True)):
        gold = with_empty_nodes(side) if isinstance(side, AnnotatedDocument) else side
        wanted |= {(index, verb) for verb in zeros_on_verbs(onto_verbs(gold)[0])}
        found |= {(index, verb) for verb in zeros_on_verbs(prediction.annotated())}
    sides = {"zero_precision": found, "zero_recall": wanted}
    return {n: round(100 * len(wanted & found) / max(len(own), 1), 1) for n, own in sides.items()}
