"""Lays out a study as the papers' tables."""

from collections.abc import Iterator
from typing import Any

from coref_components.reports.elements import Plot, Point, Report, Section, Table, percent
from coref_components.reports.scores import (
    METRIC_NAMES,
    RATIOS,
    difference_cells,
    difference_point,
    spread,
)


def _ratios(scores: dict[str, float]) -> str:
    return " / ".join(f"{100 * scores[name]:.1f}" for name in RATIOS)


def _sections(result: dict[str, Any]) -> Iterator[Section]:
    systems = result["systems"]
    keys = ("muc", "b_cubed", "ceaf_e", "lea")
    rows = [
        [name, *(_ratios(system["overall"][key]) for key in keys), spread(system["conll_f1"])]
        for name, system in systems.items()
    ]
    seeds = len(result["seeds"])
    others = "".join(
        f" {name} has {len(system['seeds'])}."
        for name, system in systems.items()
        if len(system["seeds"]) != seeds
    )
    yield Section(
        "Scores",
        Table(["system", *(METRIC_NAMES[key] for key in keys), "CoNLL F1"], rows),
        f"Mean precision / recall / F1 of {seeds} seed(s) on {result['test_data']}.{others}",
    )

    if tests := {
        name: s["against_baseline"] for name, s in systems.items() if s["against_baseline"]
    }:
        rows = [[name, *difference_cells(test)] for name, test in tests.items()]
        points = [difference_point(name, test) for name, test in tests.items()]
        yield Section(
            f"Against {result['baseline']}",
            Table(["system", "CoNLL F1", "95% interval", "p"], rows),
            "The interval resamples documents and seeds. p is not corrected for multiple tests.",
            Plot("difference in CoNLL F1, with its 95% interval", points),
        )

    if with_hoi := {name: system for name, system in systems.items() if system["hoi_drop"]}:
        rows = [
            [
                name,
                spread(system["hoi_drop"]),
                *(f"{n:.1f}" for n in system["link_changes"].values()),
            ]
            for name, system in with_hoi.items()
        ]
        points = [
            Point(f"{name} {change}", system["link_changes"][change])
            for name, system in with_hoi.items()
            for change in ("W2C", "C2W")
        ]
        yield Section(
            "Higher-order inference on against off",
            Table(["system", "drop", "W2C", "C2W", "C2C", "W2W"], rows),
            plot=Plot("gold mentions", points),
        )

    first = next(iter(systems.values()))
    rows = [[name, *(f"{n:.1f}" for n in s["pronouns"].values())] for name, s in systems.items()]
    yield Section("Pronouns", Table(["system", *first["pronouns"]], rows))

    rows = [[name, *map(_ratios, s["categories"].values())] for name, s in systems.items()]
    points = [
        Point(f"{category}: {name}", float(percent(system["categories"][category]["f1"])))
        for category in first["categories"]
        for name, system in systems.items()
    ]
    yield Section(
        "Pairs by category",
        Table(["system", *first["categories"]], rows),
        "Pairwise precision / recall / F1.",
        Plot("pairwise F1", points),
    )


def study_report(title: str, result: dict[str, Any]) -> Report:
    return Report(title, list(_sections(result)))
