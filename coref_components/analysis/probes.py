"""Scores on GAP, WinoGender, WinoBias and BUG."""

from collections.abc import Sequence
from typing import Any

from coref_components.document import Cluster, Span
from coref_components.formats.probes import ProbeSet, Question

_GAPS = {"male_minus_female": ("male", "female"), "pro_minus_anti": ("pro", "anti")}


def _inside(inner: Span, outer: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def answer(probe: str, question: Question, clusters: Sequence[Cluster]) -> list[bool]:
    """Whether the clusters link the pronoun to each of the question's candidates."""
    pronoun = (question.pronoun, question.pronoun)
    if probe == "bug":
        own = [cluster for cluster in clusters if any(_inside(pronoun, span) for span in cluster)]
    else:
        own = [cluster for cluster in clusters if pronoun in cluster]
    mentions = [span for cluster in own for span in cluster]
    return [
        any(_inside(name, span) or (probe == "gap" and _inside(span, name)) for span in mentions)
        for name in question.candidates
    ]


def score_probe(probe: ProbeSet, clusterings: Sequence[Sequence[Cluster]]) -> dict[str, Any]:
    """GAP's measure is F1 over both names of every row; the others' is accuracy over rows."""
    measure = "f1" if probe.name == "gap" else "accuracy"
    answered = [
        (question, answer(probe.name, question, clusters))
        for question, clusters in zip(probe.questions, clusterings, strict=True)
    ]

    def scores(group: str | None) -> dict[str, Any]:
        rows = [
            (list(q.truth), found) for q, found in answered if group is None or group in q.groups
        ]
        if measure == "accuracy":
            value = sum(truth == found for truth, found in rows) / len(rows)
        else:
            names = [pair for truth, found in rows for pair in zip(truth, found, strict=True)]
            right = sum(truth and found for truth, found in names)
            value = 2 * right / max(sum(truth + found for truth, found in names), 1)
        return {"rows": len(rows), measure: value}

    groups = {name: scores(name) for name in sorted({g for q in probe.questions for g in q.groups})}
    result = {"probe": probe.name, "measure": measure, **scores(None), "groups": groups}
    pairs = _GAPS | {f"{t}_pro_minus_anti": (f"{t} pro", f"{t} anti") for t in ("type1", "type2")}
    result["gaps"] = {
        name: groups[first][measure] - groups[second][measure]
        for name, (first, second) in pairs.items()
        if first in groups and second in groups
    }
    if probe.name == "gap":
        male, female = (groups.get(gender, {}).get("f1") for gender in ("male", "female"))
        result["bias"] = female / male if male and female is not None else None
    return result | {"repaired": probe.repaired, "skipped": probe.skipped}
