import json
import random

import pytest
import torch
import torch.distributed as dist
from allennlp.common.checks import ConfigurationError

from coref_components import CorefScores, Document, InputError
from coref_components.metrics.contingency import mention_table
from coref_components.metrics.corpus_scores import count_clusters
from coref_components.metrics.counts import ALL_METRICS, summarize
from tests.reference import metrics as plain
from tests.support import LOOPBACK, cases


def random_clusters(rng):
    clusters = [set() for _ in range(rng.randint(1, 5))]
    for start in rng.sample(range(14), rng.randint(0, 14)):
        rng.choice(clusters).add((start // 2, start // 2 + start % 2))
    return [cluster for cluster in clusters if cluster]


def random_corpus(seed, size=40):
    rng = random.Random(seed)
    return [[random_clusters(rng) for _ in range(size)] for _ in ("key", "response")]


@pytest.mark.parametrize("drop_singletons", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_counts_equal_the_definitions(seed, drop_singletons):
    key, response = random_corpus(seed)
    found = count_clusters(key, response, drop_singletons)
    for document, sides in enumerate(zip(key, response, strict=True)):
        k, r = ([c for c in side if len(c) > drop_singletons] for side in sides)
        for index, name in enumerate(ALL_METRICS):
            expected = [*getattr(plain, name)(k, r), *getattr(plain, name)(r, k)]
            assert found[document, index].tolist() == pytest.approx(expected), name


def test_order_of_clusters_plays_no_part():
    key, response = random_corpus(0)
    reordered = count_clusters([c[::-1] for c in key], [c[1:] + c[:1] for c in response])
    torch.testing.assert_close(reordered, count_clusters(key, response))


def test_nothing_on_either_side_scores_zero():
    scores = summarize(count_clusters([[]], [[]]).sum(dim=0), ALL_METRICS)
    assert scores["conll_f1"] == 0 and scores["blanc"] == {"recall": 0, "precision": 0, "f1": 0}


@pytest.mark.parametrize("case", cases("score"))
def test_user_cases(case):
    counts = count_clusters([case["key"]], [case["response"]])[0]
    scores = summarize(counts, ALL_METRICS)
    for name, expected in case["expected"].items():
        assert counts[ALL_METRICS.index(name)].tolist() == pytest.approx(expected["counts"])
        for ratio in ("recall", "precision"):
            assert scores[name][ratio] == pytest.approx(expected[ratio], abs=1e-6)


def scored(key, response, device="cpu", step=3):
    metric = CorefScores()
    for first in range(0, len(key), step):
        metric(*(mention_table(side[first : first + step]).to(device) for side in (response, key)))
    return metric


def test_the_metric_sums_over_batches_and_resets():
    key, response = random_corpus(1)
    expected = summarize(count_clusters(key, response).sum(dim=0), ALL_METRICS)
    metric = scored(key, response)
    found = metric.get_metric(reset=True)
    assert found["conll_f1"] == pytest.approx(expected["conll_f1"])
    assert found["lea_precision"] == pytest.approx(expected["lea"]["precision"])
    assert found["mentions_recall"] == pytest.approx(expected["mentions"]["recall"])
    assert metric.get_metric()["conll_f1"] == 0


def _worker(rank, folder):
    dist.init_process_group("gloo", f"file://{folder}/rendezvous", rank=rank, world_size=3)
    share = [slice(0, 31), slice(31, 40), slice(0, 0)][rank]
    metric = scored(*(side[share] for side in random_corpus(2)))
    for _ in range(rank):  # as after each batch, of which workers have unequal numbers
        metric.get_metric()
    (folder / f"{rank}.json").write_text(json.dumps(metric.get_metric(reset=True)))
    dist.barrier()  # the group ends with the process; on torch 2.6, destroying it can hang


def test_workers_with_unequal_shares_get_the_whole_score(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", LOOPBACK)
    torch.multiprocessing.start_processes(_worker, (tmp_path,), nprocs=3, start_method="fork")
    expected = scored(*random_corpus(2)).get_metric()
    for rank in range(3):
        assert json.loads((tmp_path / f"{rank}.json").read_text()) == pytest.approx(expected)


def test_the_metric_reports_the_scores_that_it_is_asked_for():
    key, response = random_corpus(1)
    expected = summarize(count_clusters(key, response).sum(dim=0), ALL_METRICS)
    metric = CorefScores(scores=["blanc", "ceaf_m"])
    metric(mention_table(response), mention_table(key))
    assert metric.get_metric() == pytest.approx(
        {"conll_f1": expected["conll_f1"]}
        | {f"{s}_{name}": value for s in ("blanc", "ceaf_m") for name, value in expected[s].items()}
    )
    with pytest.raises(ConfigurationError, match="one of muc, .*blanc, not 'bleu'"):
        CorefScores(scores=["bleu"])


@pytest.mark.parametrize(
    ("span", "matches"),
    [((0, 2), {"exact", "head", "partial"}), ((1, 2), {"head", "partial"}), ((0, 1), set())],
)
def test_the_metric_matches_by_the_heads_in_the_tree(span, matches):
    words, parents = ["The", "old", "goat", "said", "it", "left"], [2, 2, 3, -1, 5, 3]
    gold = Document("d", words, [0], clusters=[[(0, 2), (4, 4)]], columns={"head": parents})
    for match in ("exact", "head", "partial"):
        metric = CorefScores(match=match)
        metric.add_documents([gold], [[(span, (4, 4))]])
        assert metric.get_metric()["muc_f1"] == (match in matches)


def test_head_matching_needs_heads():
    gold, metric = Document("d", ["a", "b"], [0], clusters=[[(0, 1)]]), CorefScores(match="head")
    with pytest.raises(InputError, match="document d: head matching needs the heads"):
        metric.add_documents([gold], [[]])
    with pytest.raises(ConfigurationError, match="call add_documents"):
        metric(mention_table([[]]), mention_table([gold.clusters]))


def test_tables_on_apple_s_gpu_are_counted_on_the_cpu():
    class OnMps(torch.Tensor):
        device = torch.device("mps")

        def cpu(self):
            with torch._C.DisableTorchFunctionSubclass():
                return self.clone()

        def double(self):
            raise TypeError("MPS has no float64")

    key, response = random_corpus(1)
    metric = CorefScores()
    metric(*(mention_table(side).as_subclass(OnMps) for side in (response, key)))
    assert metric.get_metric() == pytest.approx(scored(key, response).get_metric())


@pytest.mark.gpu
def test_gpu_equals_cpu():
    corpus = random_corpus(3)
    metric = scored(*corpus, device="cuda")
    assert metric._counts.is_cuda
    assert metric.get_metric() == pytest.approx(scored(*corpus).get_metric())


@pytest.mark.gpu
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_counts_pass_through_nccl_wherever_they_were_made(device, tmp_path, monkeypatch):
    corpus = random_corpus(3)
    expected = scored(*corpus).get_metric()
    monkeypatch.setenv("NCCL_SOCKET_IFNAME", LOOPBACK)
    dist.init_process_group("nccl", f"file://{tmp_path}/rendezvous", rank=0, world_size=1)
    try:
        assert scored(*corpus, device=device).get_metric(reset=True) == pytest.approx(expected)
    finally:
        dist.destroy_process_group()
