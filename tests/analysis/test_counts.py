"""Each count, on a case small enough to count by eye."""

import pytest
import torch

from coref_components import Document, Pairs, Ranking
from coref_components.analysis.categories import category_scores, count_pairs
from coref_components.analysis.findings import Findings
from coref_components.analysis.link_changes import count_link_changes
from coref_components.analysis.probes import score_probe
from coref_components.analysis.pronouns import count_pronoun_errors
from coref_components.analysis.pruning import count_pruning_losses, pruning_recall
from coref_components.formats.probes import read_probe
from coref_components.modules.routers.lingmess import LingMessRouter
from coref_components.prediction import Link, Prediction
from coref_components.testing.tiny import tiny_config
from tests.formats.test_probes import PROBES
from tests.support import batch_of, build


def document_of(words, *clusters, **fields):
    clusters = [[(index, index) for index in cluster] for cluster in clusters]
    return Document.from_sentences("d", [words.split()], clusters=clusters, **fields)


def predicted(document, links):
    """`links` maps each kept word to its antecedent, or to None."""
    kept = list(links)
    indices = [kept.index(word if link is None else link) for word, link in links.items()]
    found = [Link((w, w), index, 1.0, False) for w, index in zip(kept, indices, strict=True)]
    return Prediction.from_links(document, found)


def test_link_changes():
    document = document_of("Orla Bram she he her him rain herself", [0, 2, 4, 7], [1, 3, 5])
    without = predicted(document, {0: None, 1: 0, 2: None, 3: 1, 4: 0, 5: 4, 6: 0})
    with_hoi = predicted(document, {0: None, 1: None, 2: 0, 3: 2, 4: 2, 5: None, 6: None, 7: 0})
    findings = Findings(limit=1)
    count_link_changes(without, with_hoi, findings)
    assert findings.counts == {"C2C": 2, "W2C": 2, "C2W": 1, "W2W": 1}
    assert len(findings.examples["W2C"]) == 1
    mention, before, after = findings.examples["C2W"][0]["mentions"]
    assert (mention["left"], mention["text"], before["text"], after["text"]) == (
        "Orla Bram she",
        "he",
        "Bram",
        "she",
    )


@pytest.mark.parametrize(("count_you", "false_links"), [(True, 3), (False, 2)])
def test_pronoun_errors(count_you, false_links):
    document = document_of(
        "They he them You Orla she it her him we us", [0, 2], [1, 8], [4, 5, 7], [9, 10]
    )
    links = {0: None, 1: 0, 2: 1, 3: 2, 4: None, 5: 4, 6: 5, 7: 5, 8: 7, 9: 4, 10: 9}
    findings = Findings()
    count_pronoun_errors(predicted(document, links), findings, count_you)
    assert findings.counts == {
        "SP": 1,
        "PS": 1,
        "FL": false_links,
        "WL": 2,
        "BC": 2,
        "BC_ambiguous": 1,
    }


def test_pairs_by_category_count_dropped_pairs_as_negative(encoder):
    spans = [(index, index) for index in range(5)]
    document = document_of("Orla she her Orla he", [0, 1, 2, 3], mentions=spans)
    predictor = build(tiny_config(encoder))
    batch = batch_of(predictor, [document])
    # Each row's only candidate is the mention before it; "Orla" does not take "her".
    antecedents, scores = (
        torch.tensor([[0], [0], [1], [2], [3]]),
        torch.tensor([[0.0], [2], [1], [-1], [3]]),
    )
    mask = torch.arange(5)[:, None] > 0
    ranking = Ranking.masked(Pairs(torch.arange(5), antecedents, mask, scores), scores)
    scores, router, findings = predictor.model.score(batch), LingMessRouter(), Findings()
    mentions = scores.mentions
    count_pairs(
        document, spans, scores.gold.clusters(mentions.spans), mentions, ranking, router, findings
    )
    assert findings.counts == {
        "pron_pron_c true_positives": 1,
        "ent_pron true_positives": 1,
        "ent_pron false_positives": 1,
        "ent_pron false_negatives": 3,
        "match false_negatives": 1,
    }
    found = category_scores(router.categories, findings)["ent_pron"]
    assert (found["precision"], found["recall"], found["f1"]) == pytest.approx(
        (1 / 2, 1 / 4, 1 / 3)
    )


def test_recall_after_each_pruning_step():
    document = document_of("a b c d e f g", [0, 1, 2, 3], [4, 5, 6])
    a, b, c, d, e, f, g = ((index, index) for index in range(7))
    findings = Findings()
    count_pruning_losses(
        document, {a, b, c, d, f, g}, {a: [], b: [a], d: [], f: [d], g: [f]}, findings
    )
    recall = {
        step: (counts["found"], counts["gold"]) for step, counts in pruning_recall(findings).items()
    }
    assert recall == {
        "mentions_among_candidate_spans": (6, 7),
        "mentions_after_mention_pruning": (5, 7),
        "antecedents_after_mention_pruning": (3, 5),
        "antecedents_after_antecedent_pruning": (2, 5),
    }


def test_gap_scores_both_names():
    # "Finn" lies inside the right name; in the second row both names join the pronoun.
    result = score_probe(
        read_probe("gap", PROBES), [[((5, 5), (10, 10))], [((0, 0), (2, 2), (4, 4))]]
    )
    assert result["f1"] == pytest.approx(4 / 5)
    assert result["groups"] == {"female": {"rows": 1, "f1": 1}, "male": {"rows": 1, "f1": 2 / 3}}
    assert result["bias"] == 1.5


def test_winogender_needs_the_right_noun_and_not_the_other():
    clusterings = [[((0, 1), (6, 6))], [((0, 1), (3, 4), (6, 6))], [], [((3, 4), (6, 6))]]
    result = score_probe(read_probe("winogender", PROBES), clusterings)
    assert result["accuracy"] == 1 / 2
    assert result["gaps"] == {"male_minus_female": 1 / 2, "pro_minus_anti": 1}


def test_winobias_needs_the_last_word():
    result = score_probe(read_probe("winobias", PROBES), [[((0, 1), (7, 7))], [((0, 2), (7, 7))]])
    assert (result["accuracy"], result["gaps"]["type1_pro_minus_anti"]) == (1 / 2, 1)


def test_bug_needs_one_cluster_over_both_words():
    result = score_probe(read_probe("bug", PROBES), [[((0, 1), (3, 3))], [((0, 1), (3, 4))]])
    assert (result["accuracy"], result["gaps"]["male_minus_female"]) == (1 / 2, -1)
