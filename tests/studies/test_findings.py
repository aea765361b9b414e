"""Verdicts, from runs whose counts are made up here."""

from xml.etree import ElementTree

import pytest

from coref_components import InputError
from coref_components.reports import page, plain
from coref_components.reports.elements import Report
from coref_components.reports.study import _findings
from coref_components.studies.claims import Finding
from coref_components.studies.study import Study
from tests.analysis.test_significance import system
from tests.support import CONFIGS


def run(seed, error_rate, spoiled=0):
    counts = system(seed, 30, error_rate)[0].tolist()
    tally = {"W2C": 1, "C2W": spoiled, "C2C": 9 - spoiled, "x true_positives": 3}
    return {
        "counts": counts,
        "hoi_counts": [counts, counts] if spoiled else None,
        "link_changes": bool(spoiled),
        "categories": ["x", "y"],
        "tallies": [tally | {"x false_negatives": 2 * spoiled}] * 30,
    }


RUNS = {
    "good": [run(seed, 0.05) for seed in range(3)],
    "poor": [run(seed, 0.6, spoiled=3) for seed in range(3, 6)],
    "erratic": [run(6, 0.0), run(7, 0.6), run(8, 0.6)],
    "<once>": [run(9, 0.0)],
}


@pytest.mark.parametrize(
    ("systems", "against", "claimed", "verdict"),
    [
        (["good"], ["poor"], {"above": 0}, "confirmed"),
        (["poor"], ["good"], {"above": 0}, "contradicted"),
        (["good"], ["poor"], {"above": -1, "below": 1}, "contradicted"),
        (["poor"], ["good"], {"below": 1}, "confirmed"),
        # No significant difference is no proof that there is none.
        (["erratic"], ["poor"], {"above": -1, "below": 1}, "unsettled"),
        (["erratic"], ["poor"], {"above": 0}, "unsettled"),
        (["<once>"], ["poor"], {"above": 0}, "unsettled"),
        (["good", "erratic"], ["poor"], {"above": 0}, "unsettled"),
        (["good", "erratic"], ["poor"], {"below": 0}, "contradicted"),
        (["poor"], [], {"measure": "hoi_drop", "above": -1, "below": 1}, "confirmed"),
        (["good"], [], {"measure": "hoi_drop", "above": -1}, "unsettled"),
    ],
)
def test_verdicts(systems, against, claimed, verdict):
    assert Finding("it is so", systems, against, **claimed).judge(RUNS)["verdict"] == verdict


def test_the_report_has_each_comparison_and_a_chart():
    findings = [
        Finding("experts help", ["good"], ["poor"], "categories", above=0),
        Finding("links even out", ["poor", "good"], measure="link_balance", above=-1, below=1),
        Finding("once will do", ["<once>"], ["poor"], above=0),
    ]
    verdicts, comparisons = _findings([own.judge(RUNS) for own in findings])
    assert [row[-1] for row in verdicts.table.rows] == ["unsettled", "contradicted", "unsettled"]
    assert [row[:3] for row in comparisons.table.rows[:4]] == [
        ["1. good - poor: x", "above 0", "+50.00"],
        ["1. good - poor: y", "above 0", "+0.00"],
        ["2. poor: W2C - C2W", "above -1, below 1", "-20.00"],
        ["2. good", "above -1, below 1", "not measured"],
    ]
    chart = ElementTree.fromstring(page.chart(comparisons.plot))
    assert len(chart.findall("{*}circle")) == 4 and "3. <once> - poor" in chart.itertext()
    report = Report("A study", [comparisons])
    assert "](findings.svg)" in plain.render(report, "markdown")
    assert page.render(report).count("<circle") == 4


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"against": ["god"]}, "'god' is not among the systems"),
        ({"against": "poor"}, "expected a list"),
        ({"above": None}, "it needs a number"),
        ({"above": "0"}, "it needs a number"),
        ({"below": -1}, "it needs a number"),
        ({"measure": "f1"}, "measure must be one of"),
        ({"over": 1}, "it has no key 'over'"),
    ],
)
def test_a_faulty_finding_is_named(change, message):
    with pytest.raises(InputError, match=f"finding 1: {message}"):
        Finding.parse_all([{"claim": "so", "systems": ["good"], "above": 0} | change], RUNS)


def test_the_published_study_has_three_seeds_of_both_papers_systems():
    study = Study.from_file(str(CONFIGS / "studies" / "ontogum.jsonnet"))
    thrice = [name for name in study.systems if study.seeds_of(name) == [1, 2, 3]]
    assert thrice == [
        *("c2f", "aa", "ee", "sc", "cm", "s2e", "lingmess", "lingmess_random"),
        *("lingmess_no_task_loss", "c2f_distilroberta"),
    ]
    assert set(thrice) == {name for own in study.findings for name in (*own.systems, *own.against)}
    assert len(study.findings) == 10
