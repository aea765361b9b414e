import json
import logging
import os
import socket
import subprocess
import sys
from unittest import mock

import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.training import Checkpointer, TrainerCallback
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from allennlp.training.optimizers import Optimizer
from allennlp.training.trainer import TrainerCheckpoint

from coref_components import Document, write_documents
from coref_components.archives.opening import load_predictor
from coref_components.storage.weights import read_weights
from coref_components.training import CorefAdamW, CorefLinear
from tests.support import CONFIGS, LOOPBACK, TINY, random_document, train


def two_parameters(**options):
    encoder, head = (torch.nn.Parameter(torch.zeros(1, 1)) for _ in range(2))
    return (
        encoder,
        head,
        CorefAdamW([("encoder.transformer.w", encoder), ("scorer.w", head)], **options),
    )


def test_encoder_and_head_are_clipped_apart():
    encoder, head, optimizer = two_parameters(max_norm=1)
    encoder.grad, head.grad = torch.full((1, 1), 50.0), torch.full((1, 1), 0.5)
    optimizer.step()
    assert (encoder.grad.item(), head.grad.item()) == pytest.approx((1, 0.5))


def test_each_group_has_its_own_warm_up():
    *_, optimizer = two_parameters(lr=1, encoder_lr=1)
    scheduler = CorefLinear(optimizer, 2, 2, warmup=0, encoder_warmup=0.5)
    rates = []
    for _ in range(2):
        for _ in range(2):
            scheduler.step_batch()
            rates += [group["lr"] for group in optimizer.param_groups]
        scheduler.step()
    assert rates == pytest.approx([0.25, 0.875, 0.75, 0.625, 0.75, 0.375, 0.25, 0.125])


def test_a_recovered_schedule_follows_a_changed_number_of_epochs():
    *_, optimizer = two_parameters(lr=1, encoder_lr=1)
    short, long = (CorefLinear(optimizer, epochs, 1, warmup=0) for epochs in (1, 4))
    short.step_batch()
    short.step()
    long.load_state_dict(short.state_dict())
    long.step_batch()
    assert long.get_values() == pytest.approx([0.625, 0.625])


@TrainerCallback.register("interrupt")
class Interrupt(TrainerCallback):
    at_epoch = None

    def on_batch(self, trainer, inputs, outputs, metrics, epoch, *args, **kwargs):
        if epoch == self.at_epoch:
            raise RuntimeError("interrupted")


@pytest.fixture(params=[-1, pytest.param(0, marks=pytest.mark.gpu)])
def repeatable_device(request, monkeypatch):
    """AllenNLP's number for a device on which sums come in a fixed order."""
    monkeypatch.setenv("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(request.param >= 0)
    yield request.param
    torch.use_deterministic_algorithms(False)


def test_recovery_repeats_an_unbroken_run(repeatable_device, encoder, tmp_path, monkeypatch):
    callbacks = [{"type": "coref_recovery"}, {"type": "interrupt"}]
    options = {
        "trainer.cuda_device": repeatable_device,
        "trainer.num_epochs": 3,
        "trainer.callbacks": callbacks,
        "dataset_reader.segmenter.max_length": 6,
    }
    # Cluster merging takes a maximum, whose gradient CUDA cannot add in a fixed order.
    config = "cm.jsonnet" if repeatable_device < 0 else "c2f.jsonnet"
    train(config, tmp_path / "whole", encoder, options, repeats=2)
    monkeypatch.setattr(Interrupt, "at_epoch", 2)
    with pytest.raises(RuntimeError, match="interrupted"):
        train(config, tmp_path / "broken", encoder, options, repeats=2)
    # What a kill leaves between a checkpoint's two files.
    (tmp_path / "broken" / "model_state_e2_b1.th").write_bytes(b"")
    monkeypatch.setattr(Interrupt, "at_epoch", None)
    train_model(
        Params.from_file(tmp_path / "broken" / "config.json"), tmp_path / "broken", recover=True
    )
    for name in ("model_state_e3_b0.th", "best.th"):
        whole, recovered = (read_weights(tmp_path / run / name) for run in ("whole", "broken"))
        torch.testing.assert_close(recovered, whole, rtol=0, atol=0)


@pytest.mark.parametrize("sharded", [False, True])
@pytest.mark.parametrize("later", [13, 120])
def test_removing_a_checkpoint_spares_the_next(later, sharded, tmp_path):
    checkpointer, trainer = Checkpointer(tmp_path, keep_most_recent_by_count=1), mock.Mock()
    checkpointer.state_is_sharded = sharded
    for batch in (12, later):
        progress = {"epochs_completed": 5, "batches_in_epoch_completed": batch}
        trainer.get_checkpoint_state.return_value = TrainerCheckpoint({"batch": batch}, progress)
        checkpointer.save_checkpoint(trainer)
    assert len(list(tmp_path.iterdir())) == 2
    assert checkpointer.load_checkpoint().model_state == {"batch": later}


def test_a_moved_run_recovers_with_its_own_best_weights(encoder, tmp_path):
    # Asking for the highest loss makes an earlier epoch the best.
    options = {"trainer.num_epochs": 3, "trainer.validation_metric": "+loss"}
    train("c2f.jsonnet", tmp_path / "run", encoder, options, repeats=2)
    moved = (tmp_path / "run").rename(tmp_path / "moved")
    best = read_weights(moved / "best.th")
    (moved / "model.tar.gz").unlink()
    model = train_model(Params.from_file(moved / "config.json"), moved, recover=True)
    assert (moved / "model.tar.gz").exists()
    torch.testing.assert_close(dict(model.cpu().state_dict()), dict(best), rtol=0, atol=0)


@pytest.mark.parametrize("config", ["cm.jsonnet", "lingmess.jsonnet"])
def test_odd_documents_train(config, encoder, tmp_path):
    documents = [
        Document.from_sentences("empty", [], clusters=[]),
        Document.from_sentences("no clusters", [["Rain", "fell"]], clusters=[]),
        Document.from_sentences("one word", [["Rain"]], clusters=[]),
        Document.from_sentences(
            "invisible", [["Orla", "\u200b", "she"]], clusters=[[(0, 1), (2, 2)]]
        ),
        random_document(0, 6000),
    ]
    write_documents(documents, tmp_path / "odd.jsonl")
    logging.getLogger().setLevel(logging.INFO)
    train(
        config,
        tmp_path / "run",
        encoder,
        {"data_loader.batch_size": 1},
        train_data=tmp_path / "odd.jsonl",
    )
    assert all(
        weight.isfinite().all() for weight in read_weights(tmp_path / "run" / "best.th").values()
    )
    assert "1 of 5 documents are cut" in (tmp_path / "run" / "out.log").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(("system", "nodes"), [("cm", 1), ("lingmess", 2)])
def test_two_processes_with_uneven_shares(system, nodes, encoder, tmp_path, allennlp):
    """45 documents for training and 3 for validation. Most experts see no pair in a step."""
    corpus, config = tmp_path / "corpus.jsonl", tmp_path / "config.jsonnet"
    corpus.write_text(TINY.read_text() * 15)
    config.write_text(
        f"(import '{CONFIGS}/{system}.jsonnet') + "
        f"{{distributed: (import '{CONFIGS}/distributed.jsonnet').distributed}}"
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    overrides = {
        "trainer.num_epochs": 2,
        "trainer.patience": 1,
        "trainer.optimizer.lr": 5e-3,
        "validation_data_loader.batch_size": 1,
    }
    environment = os.environ | {
        "COREF_TRAIN": str(corpus),
        "COREF_DEV": str(TINY),
        "COREF_ENCODER": encoder,
        "COREF_DEVICES": "-1,-1" if nodes == 1 else "-1",
        "COREF_NODES": str(nodes),
        "COREF_MASTER": f"127.0.0.1:{port}",
        "GLOO_SOCKET_IFNAME": LOOPBACK,
        "OMP_NUM_THREADS": "1",
    }
    command = [sys.executable, "-m", "allennlp", "train", config, "-o", json.dumps(overrides)]
    jobs = [
        subprocess.Popen([*command, "-s", rank, "--node-rank", rank], cwd=tmp_path, env=environment)
        for rank in map(str, range(nodes))
    ]
    try:
        assert [job.wait(timeout=300) for job in jobs] == [0] * nodes
    finally:
        for job in jobs:
            job.terminate()

    run = tmp_path / "0"
    allennlp("evaluate", run / "model.tar.gz", TINY, "--output-file", tmp_path / "alone.json")
    alone = json.loads((tmp_path / "alone.json").read_text())["conll_f1"]
    assert alone > 0
    assert json.loads((run / "metrics.json").read_text())[
        "best_validation_conll_f1"
    ] == pytest.approx(alone)


def test_finetuning_starts_from_the_archive_and_learns_new_genres(
    archive, allennlp, tmp_path, monkeypatch
):
    parent = tmp_path / "parent.tar.gz"
    parent.write_bytes(archive.read_bytes())
    corpus = tmp_path / "corpus.jsonl"
    corpus.write_text(TINY.read_text().replace('"news"', '"bulletin"'))
    monkeypatch.setenv("COREF_ARCHIVE", str(parent))
    monkeypatch.setenv("COREF_TRAIN", str(corpus))
    monkeypatch.setenv("COREF_DEV", str(corpus))
    allennlp("train", CONFIGS / "finetune.jsonnet", "-s", tmp_path / "run")
    parent.unlink()
    assert (
        json.loads((tmp_path / "run" / "metrics.json").read_text())["best_validation_conll_f1"]
        > 0.95
    )
    genres = load_predictor(
        str(tmp_path / "run" / "model.tar.gz")
    ).model.vocab.get_token_to_index_vocabulary("genres")
    assert {"news", "bulletin"} <= set(genres)


def test_allennlp_s_adafactor_and_schedules_work_though_they_import_late():
    weights = list(torch.nn.Linear(2, 2).named_parameters())
    options = {"type": "huggingface_adafactor", "lr": 0.5, "relative_step": False}
    optimizer = Optimizer.from_params(Params(options), model_parameters=weights)
    schedule = Params({"type": "constant_with_warmup", "num_warmup_steps": 4})
    LearningRateScheduler.from_params(schedule, optimizer=optimizer).step()
    assert optimizer.param_groups[0]["lr"] == 0.125
