import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks import card, card_languages, card_measures
from benchmarks.card_tables import MISSING, TABLES, filled
from coref_components.common.paths import shipped_models
from coref_components.formats.empty_nodes import with_empty_nodes
from coref_components.formats.zeros import onto_verbs
from coref_components.prediction import Prediction
from tests.formats.test_zeros import CONLLU
from tests.support import FIXTURES, TINY

PAGE = "# Card\n\n" + "".join(
    f"Before {name}.\n<!-- table: {name} -->\nold\n<!-- end of table -->\n" for name in TABLES
)


@pytest.fixture
def write(tmp_path, monkeypatch, capsys):
    """Runs the command for one model on tiny data, and returns what it prints."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("torch.set_flush_denormal", lambda _: None)
    for split in ("dev", "test"):
        Path("corpora/ontogum", split).mkdir(parents=True)
        shutil.copy(TINY, Path("corpora/ontogum", split))
    for probe in ("gap", "winogender", "winobias", "bug"):
        shutil.copytree(FIXTURES / "probes", Path("corpora", probe))
    Path("card.md").write_text(PAGE)

    def run(model, *options):
        capsys.readouterr()
        card.main(["--page", "card.md", "--figures", "kept.json", "--model", model, *options])
        return capsys.readouterr().out

    return run


def test_a_stopped_run_goes_on_and_its_tables_agree_with_the_commands(
    write, archive, allennlp, monkeypatch
):
    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(card_measures, "score_probe", stop)
        write(f"a={archive}")
    assert Path("card.md").read_text() == PAGE
    assert write(f"a={archive}").count("Measuring") == 4
    page = Path("card.md").read_text()
    assert "Measuring" not in write(f"a={archive}") and Path("card.md").read_text() == page

    assert MISSING not in page and "nan" not in page and page.count("Before ") == len(TABLES)
    scores = json.loads(allennlp("coref-analyze", archive, TINY, "--json"))
    assert f"| `a` | {100 * scores['overall']['muc']['f1']:.1f} |" in page
    assert f"**{100 * scores['overall']['conll_f1']:.1f}**" in page
    assert f"| news | {100 * scores['by_genre']['news']['conll_f1']:.1f} |" in page
    probe = json.loads(allennlp("coref-probe", archive, "winobias", "corpora/winobias", "--json"))
    assert f"| WinoBias test, accuracy | `a` | {100 * probe['accuracy']:.1f} |" in page


def test_new_weights_replace_one_model_s_figures_and_no_other_s(write):
    fast = card_measures.read_kept(card.FIGURES)["fast"]
    lacking = {key: value for key, value in fast.items() if key != "gap"}
    before = {"a": fast, "b": lacking, "fast": fast | {"weights": "earlier"}}
    Path("kept.json").write_text(json.dumps(before))
    rows = [row for row in filled(Path("card.md"), before).splitlines() if "| `b` |" in row]

    printed = write(f"a={FIXTURES / 'format_1_c2f.tar.gz'}", "--int8")
    assert printed.count("Measuring a") == 7
    assert "b still lacks gap" in printed and "fast are of other weights" in printed
    after, page = card_measures.read_kept(Path("kept.json")), Path("card.md").read_text()
    assert after | {"a": fast} == before and after["a"]["gap"]["computed_in"] == "8 bits"
    assert len(rows) == 7 and set(rows) <= set(page.splitlines()) and page.count(MISSING) == 1


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("corpora/bug/gold_BUG.csv", "a,b\n", "gold_BUG.csv"),
        ("card.md", PAGE.replace("<!-- end of table -->", "", 1), "has no `<!-- end of table"),
        ("card.md", PAGE.replace("table: genres", "table: speed"), "there is no table speed"),
        ("card.md", "# Card", "marks a place"),
        ("kept.json", "{", "kept.json: it is not JSON"),
        ("kept.json", "[]", "an object for each model"),
    ],
)
def test_a_fault_stops_it_before_anything_is_measured(file, text, message, write, archive):
    Path(file).write_text(text)
    before = {path: path.read_text() for path in Path().glob("*.*")}
    with pytest.raises(SystemExit, match=message):
        write(f"a={archive}")
    assert {path: path.read_text() for path in Path().glob("*.*")} == before


def test_the_card_has_the_kept_figures_of_the_weights_that_ship():
    """If not, run `python -m benchmarks.card`."""
    kept = card_measures.read_kept(card.FIGURES)
    assert all(filled(page, kept) == page.read_text(encoding="utf-8") for page in card.CARDS)
    shipped = {name: card_measures.identity(name)["weights"] for name in shipped_models()}
    assert {name: own["weights"] for name, own in kept.items()} == shipped


def test_a_missed_zero_counts_in_the_shared_task_s_measure_alone(tmp_path):
    (path := tmp_path / "test.conllu").write_text(CONLLU)
    (side,) = key = card_languages.read(path)
    (ana, boat) = onto_verbs(with_empty_nodes(side))[0].clusters
    zero = {"zero": {ana[1]: "nsubj"}}
    found = [Prediction(side.document, (ana[:2], boat), (), attributes=zero)]
    model = SimpleNamespace(_predictor=SimpleNamespace(predict_documents=lambda *_, **__: found))
    figures = card_languages.take("es", key, model)
    assert (figures["conll"], figures["zero_precision"], figures["zero_recall"]) == (100, 100, 50)
    assert 70 < figures["shared_task"]["Spanish"] < 100
