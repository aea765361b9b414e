"""No command writes over its input, reads its own output, or spoils an old output by failing."""

import json
import os
import shlex
import shutil
import stat
import sys
import threading
from pathlib import Path

import pytest

from tests.support import CONFIGS, TINY, read_jsonl


@pytest.fixture
def run(allennlp, archive, encoder, tmp_path, monkeypatch):
    """Runs a command line in a folder with a corpus, links to it, a model and an old output."""
    monkeypatch.chdir(tmp_path)
    for folder in ("data", "run", "probe"):
        Path(folder).mkdir()
    for name in ("t.jsonl", "data/a.jsonl", "data/b.jsonl", "run/own.jsonl"):
        shutil.copy(TINY, name)
    for name in ("old", "a.txt", "run/best.th", "probe/gap-test.tsv"):
        Path(name).write_text("mine\n")
    shutil.copy(archive, "m.tar.gz")
    shutil.copy(archive, "run/model.tar.gz")
    Path("soft.jsonl").symlink_to("t.jsonl")
    Path("hard.jsonl").hardlink_to("t.jsonl")
    Path("run/config.json").write_text("{}")
    Path("c.jsonnet").write_text(f"import '{CONFIGS / 'c2f.jsonnet'}'")
    Path("s.jsonnet").write_text("{systems: [{name: 'a', config: import 'c.jsonnet'}]}")
    for name, value in {"ENCODER": encoder, "TRAIN": "data", "DEV": "t.jsonl"}.items():
        monkeypatch.setenv(f"COREF_{name}", str(value))
    return lambda line: allennlp(*shlex.split(line))


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def refused(run, line, message):
    before = snapshot()
    with pytest.raises(SystemExit, match=message):
        run(line)
    assert snapshot() == before


@pytest.mark.parametrize(
    "line",
    [
        "predict m.tar.gz t.jsonl --output-file t.jsonl",
        "predict m.tar.gz t.jsonl --output-file soft.jsonl",
        "predict m.tar.gz t.jsonl --output-file hard.jsonl",
        "predict m.tar.gz data --output-file data/a.jsonl",
        "predict m.tar.gz 'data/*.jsonl' --output-file data/../data/b.jsonl",
        "predict m.tar.gz t.jsonl --output-file m.tar.gz",
        "predict run t.jsonl --output-file run/best.th",
        "predict m.tar.gz t.jsonl --weights-file old --output-file old",
        "evaluate m.tar.gz t.jsonl --output-file t.jsonl",
        "evaluate m.tar.gz data,t.jsonl --predictions-output-file t.jsonl,new",
        'build-vocab c.jsonnet m.tar.gz --force -o \'{"model.initial_weights": "m.tar.gz"}\'',
        "coref-convert t.jsonl t.jsonl",
        "coref-analyze m.tar.gz t.jsonl --html t.jsonl",
        "coref-benchmark m.tar.gz --data a.txt --html a.txt",
        "coref-check t.jsonl --config c.jsonnet --html c.jsonnet",
        "coref-compare t.jsonl t.jsonl data/a.jsonl,data/b.jsonl --html data/b.jsonl",
        "coref-import m.tar.gz m.tar.gz",
        "coref-probe m.tar.gz gap probe --html probe/gap-test.tsv",
        "coref-resolve a.txt --output a.txt",
        "coref-resolve a.txt --model m.tar.gz --output m.tar.gz",
        "coref-score t.jsonl data --html data/a.jsonl",
        "coref-study s.jsonnet --html data/a.jsonl",
        "predict m.tar.gz t.jsonl --output-file absent/../t.jsonl",
        "predict m.tar.gz t.jsonl --output-file old/../t.jsonl",
        "evaluate m.tar.gz t.jsonl --output-file absent/../t.jsonl",
        "coref-convert t.jsonl absent/../t.jsonl",
        "coref-convert t.jsonl absent/deeper/../../soft.jsonl",
        "coref-convert t.jsonl roundabout.jsonl",
        "coref-fetch m.tar.gz absent/../m.tar.gz",
        "coref-import m.tar.gz absent/../m.tar.gz",
        "coref-resolve a.txt --output absent/../a.txt",
        "coref-score t.jsonl t.jsonl --html absent/../t.jsonl",
    ],
)
def test_an_input_is_no_output(line, run):
    Path("roundabout.jsonl").symlink_to("absent/../t.jsonl")
    refused(run, line, "is one of the input files")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("predict m.tar.gz data --output-file data/new.jsonl", "would be read as part of"),
        ("coref-convert 'data/*.jsonl' data/all.jsonl", "would be read as part of"),
        ("coref-batch m.tar.gz data data/out", "data/out would be read as part of"),
        ("coref-batch m.tar.gz data/a.jsonl data", "data holds the input data/a.jsonl"),
        ("train c.jsonnet -s data --force", "data holds the input data/a.jsonl"),
        ("train run/config.json -s run --force", "run holds the input run/config.json"),
        ("find-lr c.jsonnet -s . --force", "holds the input"),
        ("evaluate m.tar.gz t.jsonl --output-file x --predictions-output-file ./x", "two outputs"),
        ("evaluate m.tar.gz t.jsonl --output-file x,y", r"2 file\(s\) for 1 input"),
        ("coref-convert 'data/*.jsonl' run/../data/all.jsonl", "would be read as part of"),
        ("coref-fetch m.tar.gz absent/../old", "old exists"),
        ("coref-import m.tar.gz absent/../old", "old exists"),
        ("build-vocab c.jsonnet absent/../m.tar.gz", "m.tar.gz exists"),
        ("train c.jsonnet -s absent/../run", "already exists and is not empty"),
        ("coref-score t.jsonl t.jsonl --html absent/../data", "it is a folder"),
        ("coref-score t.jsonl t.jsonl --html data", "it is a folder"),
        ("coref-score t.jsonl t.jsonl --html old/page.html", "old is not a folder"),
    ],
)
def test_other_clashes(line, message, run):
    refused(run, line, message)


def test_finetuning_does_not_delete_its_parent(run, monkeypatch):
    monkeypatch.setenv("COREF_ARCHIVE", "run/model.tar.gz")
    refused(run, f"train {CONFIGS / 'finetune.jsonnet'} -s run --force", "holds the input")


def test_redirections_count(run, monkeypatch):
    with open("a.txt") as text, monkeypatch.context() as patch:
        patch.setattr(sys, "stdin", text)
        refused(run, "coref-resolve --output a.txt", "is one of the input files")
    with open("data/a.jsonl", "a") as log, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", log)
        refused(run, "predict m.tar.gz data", "standard output goes to the input data/a.jsonl")


@pytest.mark.parametrize(
    "line",
    [
        "predict m.tar.gz absent --output-file old",
        "predict m.tar.gz absent --output-file new",
        "predict m.tar.gz data --output-file old",
        "predict m.tar.gz data --output-file absent/../old",
        "evaluate m.tar.gz t.jsonl,data --output-file old,x --predictions-output-file a.txt,y",
        "coref-convert data hard.jsonl",
        "coref-resolve a.txt absent --output old",
        "train c.jsonnet -s run --force",
        "train c.jsonnet -s new",
    ],
)
def test_a_bad_input_leaves_every_output_as_it_was(line, run):
    Path("data/b.jsonl").write_text('{"sentences": 5}\n')
    refused(run, line, "absent|b.jsonl, line 1")


def test_an_output_keeps_its_link_and_its_mode_and_may_stand_beside_inputs(run):
    Path("old").chmod(0o600)
    Path("link").symlink_to("old")
    run("predict m.tar.gz t.jsonl --output-file link")
    assert len(read_jsonl("old")) == 3
    run("evaluate m.tar.gz data --predictions-output-file link --output-file data/scores.out")
    assert "conll_f1" in Path("data/scores.out").read_text()
    assert Path("link").is_symlink() and stat.S_IMODE(Path("old").stat().st_mode) == 0o600


def test_an_output_may_be_named_by_way_of_a_missing_folder(run):
    run("predict m.tar.gz t.jsonl --output-file absent/../new.jsonl")
    run("coref-convert t.jsonl absent/../copy.jsonl")
    assert len(read_jsonl("new.jsonl")) == len(read_jsonl("copy.jsonl")) == 3
    assert not Path("absent").exists()


def test_init_sees_an_edited_config_by_way_of_a_missing_folder(run):
    Path("training_config").mkdir()
    Path("training_config/cm.jsonnet").write_text("mine")
    refused(run, "coref-init absent/..", "exists and differs")


@pytest.mark.parametrize("command", ["predict", "evaluate"])
def test_a_pipe_stays_a_pipe(command, run):
    os.mkfifo("pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(Path("pipe").read_text()), daemon=True)
    reader.start()
    run(f"{command} m.tar.gz t.jsonl --output-file pipe")
    reader.join(60)
    assert Path("pipe").is_fifo() and received[0].startswith("{")


def test_evaluate_still_names_its_outputs_itself(run):
    run("evaluate m.tar.gz t.jsonl,data/a.jsonl --output-file unused --auto-names METRICS")
    assert Path("t.outputs").read_text() == Path("data/a.outputs").read_text() != ""


def test_recover_leaves_a_study_alone(run):
    Path("runs/c/a/seed-1").mkdir(parents=True)
    Path("runs/c/report.md").write_text("tables")
    refused(run, "train c.jsonnet --recover", "no run to recover in runs/c")
    refused(run, "train c.jsonnet --recover -s runs/c", "doesn't contain a config.json")


@pytest.mark.parametrize(
    "then", [{"type": "coref"}, {"type": "coref", "decoder": "greedy"}, {"type": "coref", "a": 1}]
)
def test_recover_with_a_changed_config_names_the_run_s_own(then, run):
    Path("now.json").write_text(json.dumps({"model": {"type": "coref", "decoder": "constrained"}}))
    Path("begun").mkdir()
    Path("begun/config.json").write_text(json.dumps({"model": then}))
    message = (
        r"such as model\.(a|decoder)\. .*: allennlp train begun/config.json -s begun --recover"
    )
    refused(run, "train now.json --recover -s begun", message)


def test_a_study_leaves_other_files_alone(run):
    Path("runs/s/a/seed-1").mkdir(parents=True)
    Path("runs/s/a/seed-1/notes").write_text("mine")
    refused(run, "coref-study s.jsonnet", "something other than a run")


def test_force_replaces_a_run_once_the_new_one_is_sound(run):
    run("train c.jsonnet -s run --force --device cpu -o '{\"trainer.num_epochs\": 1}'")
    assert not Path("run/own.jsonl").exists() and Path("run/metrics.json").exists()
    assert '"cuda_device": -1' in Path("run/config.json").read_text()


def test_a_dry_run_does_not_use_up_the_name(run):
    before = snapshot()
    run("train c.jsonnet --dry-run")
    assert snapshot() == before
