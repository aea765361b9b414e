"""AllenNLP's smaller commands."""

import json

import pytest

from coref_components.commands import find_lr
from tests.support import CONFIGS, TINY


def test_print_results_gives_every_key_unless_told_which(allennlp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, metrics in {"a": '{"f1": 0.5, "loss": 2}', "b": '{"f1": 0.75, "epoch": 3}'}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "metrics.json").write_text(metrics)
    assert allennlp("print-results", ".").splitlines() == [
        "model_run, f1, loss, epoch",
        "./a/metrics.json, 0.5, 2, N/A",
        "./b/metrics.json, 0.75, N/A, 3",
    ]
    assert allennlp("print-results", "b", "-k", "f1") == "model_run, f1\nb/metrics.json, 0.75\n"


def test_find_lr_asks_for_matplotlib_before_it_starts(allennlp, tmp_path, monkeypatch):
    monkeypatch.setattr(find_lr, "find_spec", lambda name: None)
    with pytest.raises(SystemExit, match="matplotlib"):
        allennlp("find-lr", CONFIGS / "c2f.jsonnet", "-s", tmp_path / "search")
    assert not (tmp_path / "search").exists()


def test_find_lr_hands_its_losses_to_the_plot(allennlp, encoder, tmp_path, monkeypatch):
    plots = []
    monkeypatch.setattr(find_lr, "find_spec", lambda name: name)
    monkeypatch.setattr(
        "allennlp.commands.find_learning_rate._save_plot", lambda *plot: plots.append(plot)
    )
    monkeypatch.setenv("COREF_ENCODER", encoder)
    options = ["--num-batches", 11, "--start-lr", 1e-5, "--end-lr", 1e-3]
    allennlp("find-lr", CONFIGS / "c2f.jsonnet", "-s", tmp_path, *options)
    ((rates, losses, _),) = plots
    assert (rates[0], rates[-1]) == pytest.approx((1e-5, 1e-3)) and len(losses) == 12


def test_build_vocab_follows_its_overrides(allennlp, encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("COREF_ENCODER", encoder)
    monkeypatch.setenv("COREF_TRAIN", "absent")
    overrides = f'{{"train_data_path": "{TINY}"}}'
    command = ["build-vocab", CONFIGS / "c2f.jsonnet", tmp_path / "v.tar.gz", "-o", overrides]
    assert "Vocab saved" in allennlp(*command)
    with pytest.raises(SystemExit, match="exists; --force replaces it"):
        allennlp(*command)


def test_the_wandb_callback_logs_offline(allennlp, encoder, tmp_path, monkeypatch):
    # No report of any kind leaves the machine, and nothing asks where the machine is.
    settings = {"MODE": "offline", "ERROR_REPORTING": "false", "CONSOLE": "off"}
    settings |= {"X_DISABLE_STATS": "true", "X_DISABLE_META": "true"}
    settings |= {f"{kind}_DIR": str(tmp_path / kind) for kind in ("CACHE", "CONFIG", "DATA")}
    for name, value in settings.items():
        monkeypatch.setenv(f"WANDB_{name}", value)
    wandb = pytest.importorskip("wandb")
    for name, value in {"ENCODER": encoder, "TRAIN": TINY, "DEV": TINY}.items():
        monkeypatch.setenv(f"COREF_{name}", str(value))
    logged, log = {}, wandb.Run.log

    def note(run, values, **options):
        logged.update(values)
        log(run, values, **options)

    monkeypatch.setattr(wandb.Run, "log", note)
    overrides = json.dumps({"trainer.num_epochs": 1, "trainer.callbacks": ["wandb"]})
    try:
        allennlp("train", CONFIGS / "c2f.jsonnet", "-s", tmp_path / "run", "-o", overrides)
    finally:
        wandb.teardown()
    metrics = json.loads((tmp_path / "run" / "metrics.json").read_text())
    assert logged["validation/conll_f1"] == metrics["validation_conll_f1"]
    assert list((tmp_path / "run" / "wandb").glob("offline-run-*/*.wandb"))
