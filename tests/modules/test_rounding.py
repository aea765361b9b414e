"""The options `int8` and `precision: auto` on the paths of every kind of processor."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import torch
from allennlp.common.checks import ConfigurationError
from transformers import BertConfig, DistilBertConfig, RobertaConfig

import coref_components
from coref_components import InputError
from coref_components.archives import load_predictor
from coref_components.common import processor
from coref_components.common.paths import shipped_models
from coref_components.model.precision import drop_float_weights
from coref_components.modules.encoders import compiled_bert
from coref_components.modules.encoders.rounding import Rounding
from coref_components.modules.encoders.transformer import TransformerEncoder
from coref_components.nn import int8_kernels
from coref_components.testing.tiny import tiny_config, write_encoder
from tests.support import TINY, batch_of, build, random_document

DOCUMENTS = [random_document(seed, words) for seed, words in enumerate([40, 7, 23])]
_BERT = {"hidden_size": 256, "intermediate_size": 512, "num_attention_heads": 4}
KINDS = {
    "bert": BertConfig(num_hidden_layers=2, **_BERT),
    "roberta": RobertaConfig(num_hidden_layers=2, **_BERT),
    "distilbert": DistilBertConfig(n_layers=2, dim=256, hidden_dim=512, n_heads=4),
}
ADAPTED = {"adapters": {"rank": 4}, "frozen_layers": 1}


@pytest.fixture(scope="module")
def encoders(tmp_path_factory):
    words = [word for document in DOCUMENTS for word in document.words]
    return {
        kind: write_encoder(tmp_path_factory.mktemp(kind), words, KINDS[kind]) for kind in KINDS
    }


@pytest.fixture(autouse=True)
def _any_processor_rounds(monkeypatch):
    kernel = int8_kernels.fastest_kernel() or int8_kernels.Kernel
    monkeypatch.setattr(int8_kernels, "fastest_kernel", lambda: kernel)


def built(encoder, options=None, **model):
    config = tiny_config(encoder, **model)
    config["model"]["encoder"] |= options or {}
    return build(config, std=0.1)


@torch.no_grad()
def vectors(predictor, documents=DOCUMENTS):
    return predictor.model.encoder(batch_of(predictor, documents), 5).vectors


def distance(found, expected):
    return float((found - expected).norm() / expected.norm())


@pytest.mark.parametrize(
    ("kind", "options", "packed"),
    [
        ("bert", {"capitalisation": True}, True),
        ("roberta", {}, True),
        ("roberta", ADAPTED, False),
        ("distilbert", {}, False),
    ],
)
def test_int8_is_near_the_transformer_and_the_same_in_any_batch(kind, options, packed, encoders):
    exact, rounded = (built(encoders[kind], options, int8=int8) for int8 in (False, True))
    with torch.no_grad():
        assert rounded.model.encoder.rounding.is_packed() == packed
    together = vectors(rounded)
    assert 1e-4 < distance(together, vectors(exact)) < 0.01
    assert rounded.model.state_dict().keys() == exact.model.state_dict().keys()
    if options != ADAPTED:  # adapters are merged on loading, and else multiply in float32
        assert torch.equal(together, torch.cat([vectors(rounded, [own]) for own in DOCUMENTS]))


def test_a_processor_with_no_kernel_stays_in_float32(encoders, monkeypatch):
    monkeypatch.setattr(int8_kernels, "fastest_kernel", lambda: None)
    exact, asked = (built(encoders["bert"], int8=int8) for int8 in (False, True))
    drop_float_weights(asked.model)
    assert torch.equal(vectors(asked), vectors(exact))


def test_int8_follows_the_weights_through_training(encoders):
    exact, rounded = (built(encoders["bert"], int8=int8) for int8 in (False, True))
    vectors(rounded)
    for predictor in (exact, rounded):
        predictor.model.train().encoder.transformer.encoder.layer[0].output.dense.weight.data *= -9
        predictor.model.eval()
    assert distance(vectors(rounded), vectors(exact)) < 0.01


def test_without_its_float_weights_a_model_predicts_the_same_and_refuses_the_rest(encoders):
    predictor = built(encoders["bert"], int8=True)
    before = vectors(predictor)
    drop_float_weights(predictor.model)
    assert not predictor.model.encoder.transformer.encoder.layer[1].output.dense.weight.numel()
    assert torch.equal(vectors(predictor), before)
    with pytest.raises(InputError, match='"model.int8": false'):
        predictor.model.state_dict()
    with pytest.raises(InputError, match='"model.int8": false'):
        predictor.model.train()(**vars(batch_of(predictor, DOCUMENTS)))


def gradient(predictor):
    """Of a fixed function of the encoder's output, with no dropout."""
    encoder = predictor.model.train().encoder
    for module in encoder.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    output = encoder(batch_of(predictor, DOCUMENTS), 5).vectors
    assert output.dtype == torch.float32
    output.backward(torch.randn(output.shape, generator=torch.Generator().manual_seed(0)))
    predictor.model.eval()
    return torch.cat([own.grad.flatten() for own in encoder.parameters() if own.grad is not None])


@pytest.mark.parametrize("has_bfloat16", [False, True])
@pytest.mark.parametrize("options", [ADAPTED, ADAPTED | {"gradient_checkpointing": True}, {}])
def test_auto_trains_with_nearly_the_true_gradient_and_predicts_exactly(
    options, has_bfloat16, encoders, monkeypatch
):
    monkeypatch.setattr(processor, "has_bfloat16", lambda: has_bfloat16)
    exact, auto = (built(encoders["roberta"], options, precision=p) for p in ("float32", "auto"))
    error = distance(gradient(auto), gradient(exact))
    assert 1e-4 < error < 0.03 if options or has_bfloat16 else error == 0
    assert torch.equal(vectors(auto), vectors(exact))


def test_auto_keeps_the_head_in_float32_and_dropout_where_something_learns(encoders, monkeypatch):
    monkeypatch.setattr(processor, "has_bfloat16", lambda: True)
    predictor, seen = built(encoders["bert"], {"frozen_layers": 1}, precision="auto"), {}
    model = predictor.model.train()
    frozen, learning = model.encoder.transformer.encoder.layer
    for name, layer in ("encoder", learning.output.dense), ("head", model.scorer.ffnn.left):
        layer.register_forward_hook(lambda _, __, output, key=name: seen.update({key: output}))
    assert model(**vars(batch_of(predictor, DOCUMENTS)))["loss"].isfinite()
    assert (seen["encoder"].dtype, seen["head"].dtype) == (torch.bfloat16, torch.float32)
    assert seen["encoder"].shape[1] == 32
    assert (frozen.output.dropout.p, learning.output.dropout.p) == (0, 0.1)


@pytest.mark.parametrize("precision", ["float32", "auto"])
def test_only_training_in_bfloat16_changes_the_kind_of_attention(precision, encoders, monkeypatch):
    monkeypatch.setattr(processor, "has_bfloat16", lambda: True)
    model = built(encoders["bert"], precision=precision).model
    config = model.encoder.transformer.config
    for chosen in ("sdpa", "eager"):
        config._attn_implementation = chosen
        model.train().train()
        assert config._attn_implementation == ("eager" if precision == "auto" else chosen)
        model.eval()
        assert config._attn_implementation == chosen


@pytest.fixture
def _compiling(monkeypatch):
    """The functions run as they are written, since compiling them takes a minute."""
    monkeypatch.setattr(compiled_bert, "_compiled", lambda function: function)


@pytest.mark.usefixtures("_compiling")
@pytest.mark.parametrize("has_bfloat16", [False, True])
@pytest.mark.parametrize(("kind", "frozen"), [("roberta", 1), ("bert", 0)])
def test_compiled_layers_give_nearly_the_true_gradient(
    kind, frozen, has_bfloat16, encoders, monkeypatch
):
    monkeypatch.setattr(processor, "has_bfloat16", lambda: has_bfloat16)
    options = ADAPTED | {"frozen_layers": frozen}
    exact = built(encoders[kind], options)
    compiled = built(encoders[kind], options | {"compile": True}, precision="auto")
    assert 1e-4 < distance(gradient(compiled), gradient(exact)) < 0.03
    assert compiled.model.train().encoder.rounding.is_packed()
    compiled.model.eval()
    assert torch.equal(vectors(compiled), vectors(exact))


def test_compiled_dropout_has_its_rate_keeps_the_mean_and_follows_the_seed():
    output = SimpleNamespace(dropout=torch.nn.Dropout(0.1), LayerNorm=torch.nn.Identity())
    ones, results = torch.ones(400, 256), []
    for seed in (1, 1, 2):
        torch.manual_seed(seed)
        results.append(compiled_bert._Residual.after(output, ones).apply(ones, 0 * ones))
    assert results[0].equal(results[1]) and not results[0].equal(results[2])
    assert (results[0] == 0).float().mean() == pytest.approx(0.1, abs=0.01)
    assert (results[0] == 0).float().mean(dim=0).max() < 0.2
    assert results[0].mean() == pytest.approx(1, abs=0.01)


@pytest.mark.usefixtures("_compiling")
@pytest.mark.parametrize(
    ("kind", "options", "precision", "reason"),
    [
        ("distilbert", ADAPTED, "auto", "is not BERT"),
        ("bert", {}, "auto", "has no adapters"),
        ("bert", ADAPTED, "float32", 'the precision "auto"'),
        ("bert", ADAPTED | {"gradient_checkpointing": True}, "auto", "gradient_checkpointing"),
    ],
)
def test_what_cannot_be_compiled_says_so_once_and_trains_as_without(
    kind, options, precision, reason, encoders, caplog
):
    plain, asked = (
        built(encoders[kind], options | {"compile": own}, precision=precision)
        for own in (False, True)
    )
    assert gradient(asked).equal(gradient(plain))
    assert caplog.text.count(reason) == 1


@pytest.mark.parametrize("kind", KINDS)
def test_layers_keeps_the_lowest(kind, encoders):
    whole, cut = (TransformerEncoder(str(encoders[kind]), layers=own).eval() for own in (None, 1))
    ids = torch.arange(2, 9)[None]
    states = whole.transformer(input_ids=ids, output_hidden_states=True).hidden_states
    assert cut.transformer(input_ids=ids).last_hidden_state.equal(states[1])
    with pytest.raises(ConfigurationError, match="layers is 3, but the encoder has 2"):
        TransformerEncoder(str(encoders[kind]), layers=3)


def is_rounded(predictor):
    with torch.no_grad():
        return predictor.model.encoder.rounding.is_predicting()


def test_only_a_shipped_model_is_rounded_unasked(tmp_path):
    copy, other = tmp_path / "copy.tar.gz", tmp_path / "other.tar.gz"
    copy.write_bytes(shipped_models()["fast"].read_bytes())
    other.write_bytes(copy.read_bytes() + bytes(8))
    rounded = load_predictor(str(copy))
    exact = load_predictor("fast", overrides='{"model.int8": false}')
    assert is_rounded(rounded) and not is_rounded(exact)
    assert not is_rounded(load_predictor(str(other)))
    documents = list(coref_components.read_documents(TINY))
    found, expected = (
        [p.clusters for p in own.predict_documents(documents)] for own in (rounded, exact)
    )
    assert any(expected) and found == expected


@pytest.mark.parametrize("command", ["predict", "evaluate"])
def test_allennlp_s_commands_round_a_shipped_model_too(command, allennlp, monkeypatch):
    run_packed, has_float_weights = Rounding.run_packed, set()

    def noting(rounding, segments):
        has_float_weights.add(rounding._has_float_weights)
        return run_packed(rounding, segments)

    monkeypatch.setattr(Rounding, "run_packed", noting)
    allennlp(command, "fast", TINY)
    assert has_float_weights == {False}


def test_a_shipped_model_answers_alike_alone_in_a_batch_from_threads_and_after_pickling():
    model = coref_components.load("fast", device="cpu")
    documents = list(coref_components.read_documents(TINY))
    alone = [model.predict(document) for document in documents]
    with ThreadPoolExecutor(3) as pool:
        threaded = list(pool.map(model.predict, documents))
    for results in (
        model.predict(documents),
        threaded,
        pickle.loads(pickle.dumps(model)).predict(documents),
    ):
        for found, expected in zip(results, alone, strict=True):
            assert found.to_json()["clusters"] == expected.to_json()["clusters"] != []
            probabilities = [
                [m.probability for own in r.clusters for m in own[1:]] for r in (found, expected)
            ]
            assert probabilities[0] == pytest.approx(probabilities[1], abs=1e-5)
