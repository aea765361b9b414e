"""What a GPU needs of the code. Each comparison runs on a pretended one, and on a real one."""

from contextlib import nullcontext
from dataclasses import replace
from functools import cache

import pytest
import torch

from coref_components import Document, Resolver, load
from coref_components.archives.opening import read_archived_config
from coref_components.common.paths import shipped_models
from coref_components.modules.decoders import constrained
from tests.model.test_later_systems import parsed_document, system
from tests.model.test_model import FAMILIES
from tests.model.test_reference import LATER_SYSTEMS, link_about_half, small
from tests.pretended_gpu import DevicesMixed, PretendedGpu
from tests.support import batch_of, build, random_document, slow_except

SHIPPED = sorted(shipped_models())
CLAUSE = ["Ada", "met", "Orla", ",", "who", "lost", "her", "hat", "."]
shipped_config = cache(read_archived_config)


@pytest.fixture
def pretended(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: False)
    return PretendedGpu()


@pytest.fixture(params=["pretended", pytest.param("real", marks=pytest.mark.gpu)])
def gpu(request):
    """The context in which `cuda` is a device."""
    return request.getfixturevalue("pretended") if request.param == "pretended" else nullcontext()


def tiny(name, encoder, max_length=32):
    """A system's config, or a shipped model's own, with random weights over the tiny encoder."""
    if name in LATER_SYSTEMS:
        return system(name, encoder)[0]
    if name in SHIPPED:
        archived = shipped_config(name)
        transformer = archived["model"]["encoder"] | {"model_name": encoder}
        # A loaded model has its adapters merged, and the tiny encoder has one layer.
        transformer |= {"revision": None, "adapters": None, "frozen_layers": 0, "layers": None}
        config = {
            "model": archived["model"] | {"encoder": transformer, "initial_weights": None},
            "dataset_reader": archived["dataset_reader"] | {"model_name": encoder},
        }
    else:
        config = small(name, encoder)
    reader = config["dataset_reader"]
    reader["segmenter"] = reader["segmenter"] | {"max_length": max_length}
    return build(config, std=0.05 if name in SHIPPED else 0.3)


def clauses(count):
    """So many relative clauses with a possessive, with their mentions given."""
    spans = [(0, 0), (2, 7), (6, 6), (6, 7)]
    starts = range(0, count * len(CLAUSE), len(CLAUSE))
    mentions = [(start + first, start + last) for start in starts for first, last in spans]
    return Document.from_sentences("clauses", [CLAUSE] * count, mentions=mentions)


def linking(name, encoder, documents, max_length=32):
    """A tiny model in float64, in which about half of the documents' mentions find a link."""
    predictor = tiny(name, encoder, max_length)
    model, batch = predictor.model.double(), batch_of(predictor, documents)
    if name in SHIPPED:
        best = model.score(batch, threshold=0).ranking.scores.amax(dim=1)
        model.link_threshold = best[best.isfinite()].median().item() - 1e-6
    elif name not in LATER_SYSTEMS:
        link_about_half(model, batch)
    return predictor


@pytest.mark.parametrize(
    "mix",
    [
        lambda host, gpu: gpu + host,
        lambda host, gpu: torch.cat([gpu[:1], host]),
        lambda host, gpu: host[gpu.long()],
        lambda host, gpu: gpu.index_select(0, host.long()),
        lambda host, gpu: gpu.new_zeros(2) * torch.arange(2),
        lambda host, gpu: host.sum().add_(gpu.sum()),
        lambda host, gpu: gpu.detach().numpy(),
        lambda host, gpu: torch.nn.Linear(2, 1).to("cuda")(host),
    ],
)
def test_the_pretended_gpu_fails_where_devices_mix(mix):
    with PretendedGpu(), pytest.raises(DevicesMixed):
        mix(torch.ones(2), torch.ones(2, device="cuda"))


def test_the_pretended_gpu_allows_what_cuda_does_and_counts_the_waits():
    with PretendedGpu() as pretended:
        host = torch.arange(3)
        own = host.to("cuda")[host] * host.sum()
        assert (own.device.type, host.device.type, pretended.waits) == ("cuda", "cpu", 0)
        assert own[own > 0].cpu().numpy().tolist() == [3, 6] and pretended.waits == 2


@pytest.mark.parametrize(
    "name", [*FAMILIES, "paper/cm.jsonnet", "lingmess_cm.jsonnet", *LATER_SYSTEMS, *SHIPPED]
)
def test_gpu_equals_cpu(name, encoder, gpu):
    documents = [parsed_document(0, 300), parsed_document(1), replace(clauses(3), clusters=())]
    predictor = linking(name, encoder, documents)
    model, results = predictor.model, []
    for device, context in (("cpu", nullcontext()), ("cuda", gpu)):
        with context:
            output = model.to(device)(**vars(batch_of(predictor, documents)))
            assert output["loss"].device.type == device
            gradients = torch.autograd.grad(
                output["loss"], list(model.scorer.parameters()), materialize_grads=True
            )
            numbers = [output["loss"].cpu(), *(gradient.cpu() for gradient in gradients)]
            clusters = [prediction.clusters for prediction in output["predictions"]]
            results.append((numbers, clusters, model.get_metrics(True)))
    torch.testing.assert_close(results[0][0], results[1][0])
    assert results[0][1] == results[1][1] and any(results[0][1])
    assert results[0][2] == pytest.approx(results[1][2])


@pytest.mark.parametrize("name", [*FAMILIES, *LATER_SYSTEMS, *SHIPPED])
def test_a_training_step_stays_on_the_gpu(name, encoder, gpu):
    predictor = tiny(name, encoder)
    with gpu:
        model = predictor.model.to("cuda").train()
        loss = model(**vars(batch_of(predictor, [parsed_document(0), parsed_document(1)])))["loss"]
        assert loss.is_cuda and loss.requires_grad and loss.isfinite()


@pytest.mark.gpu
@pytest.mark.parametrize("name", [*FAMILIES, *LATER_SYSTEMS, *SHIPPED])
def test_every_system_learns_in_bfloat16_on_a_gpu(name, encoder):
    """CUDA chooses other operations for bfloat16 than a CPU does."""
    predictor = tiny(name, encoder)
    model = predictor.model.to("cuda", torch.float32)
    model._precision = replace(model._precision, name="bfloat16")
    fields = vars(batch_of(predictor, [parsed_document(0), parsed_document(1)]))
    optimizer, losses = torch.optim.Adam(model.parameters(), lr=3e-3), []
    for _ in range(15):
        losses.append(model.train()(**fields)["loss"])
        optimizer.zero_grad()
        losses[-1].backward()
        optimizer.step()
    assert all(weight.isfinite().all() for weight in model.parameters())
    assert losses[-1].dtype == torch.float32 and losses[-1] < 0.9 * losses[0]
    assert len(model.eval()(**fields)["predictions"]) == 2


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_no_pass_of_the_encoder_attends_through_cudnn(device, encoder):
    config = small("c2f.jsonnet", encoder)
    config["model"]["precision"] = "bfloat16"
    config["model"]["encoder"]["gradient_checkpointing"] = True
    predictor, enabled = build(config), []
    model = predictor.model.to(device).train()
    model.encoder.transformer.encoder.layer[0].attention.register_forward_pre_hook(
        lambda *_: enabled.append(torch.backends.cuda.cudnn_sdp_enabled())
    )
    loss = model(**vars(batch_of(predictor, [parsed_document(0)])))["loss"]
    first_passes = len(enabled)
    loss.backward()
    assert len(enabled) == 2 * first_passes > 0 and not any(enabled)
    assert torch.backends.cuda.cudnn_sdp_enabled()


@pytest.mark.parametrize("name", SHIPPED)
def test_windows_and_a_saved_stream_on_a_gpu_equal_those_on_the_cpu(name, encoder, gpu):
    document = replace(random_document(0, 150), clusters=None)
    predictor = linking(name, encoder, [document])
    predictor.model.max_window, model, results = 64, Resolver(predictor, "en"), []
    for device, context in (("cpu", nullcontext()), ("cuda", gpu)):
        with context:
            predictor.model.to(device)
            stream = model.stream(context_turns=1)
            for words in document.sentences[:8]:
                stream = model.stream(context_turns=1, state=stream.save())
                stream.add(" ".join(words), "Ada")
            (whole,) = predictor.predict_documents([document])
            results.append((whole.clusters, stream.result().char_clusters))
    assert results[0] == results[1] and all(results[0])


@pytest.mark.gpu
@pytest.mark.hub
@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_model_finds_the_same_clusters_on_a_gpu(name):
    text = "Orla mended the kettle, and she sold it to the man who had lost his own."
    on_cpu, on_gpu = (load(name, device=own).predict(text).char_clusters for own in ("cpu", "cuda"))
    assert on_cpu and on_gpu == on_cpu


@pytest.mark.parametrize(
    "name",
    slow_except(
        [*(own for own in FAMILIES if "easy_first" not in own), *SHIPPED],
        "cm.jsonnet",
        "lingmess.jsonnet",
        "default",
    ),
)
@pytest.mark.parametrize("training", [False, True])
def test_the_host_does_not_wait_for_each_span(name, training, encoder, pretended):
    """From the pieces to the loss in training, and else to the decoded clusters."""
    documents = [random_document(0, 1500)]
    predictor = linking(name, encoder, documents, max_length=512)
    model = predictor.model
    if model.merger:  # as in a trained model, few links change
        model.merger.scorer.ffnn.output.weight.data *= 0.05
    with torch.set_grad_enabled(training), pretended:
        model.to("cuda").train(training)
        batch = batch_of(predictor, documents)
        scores = model.score(batch, for_loss=training)
        assert model.loss(scores).is_cuda if training else model.decode(batch, scores)[0].clusters
    assert len(scores.mentions) >= 450
    # Each round of merging waits a few times, as does each of a shipped model's classifiers.
    waits_more = name == "cm.jsonnet" or name in SHIPPED
    assert 0 < pretended.waits < (75 if waits_more else 45)


@pytest.mark.parametrize("name", ["default", "fast", "large"])
def test_the_decoder_does_not_wait_for_each_possessive(name, encoder, pretended):
    predictor, waits = tiny(name, encoder, max_length=512), []
    with torch.no_grad(), pretended:
        model = predictor.model.to("cuda")
        for count in (2, 40):
            scores = model.score(batch_of(predictor, [clauses(count)]))
            mentions = replace(scores.mentions, scores=torch.ones_like(scores.mentions.scores))
            pairs = replace(
                scores.ranking.pairs,
                antecedents=(scores.ranking.pairs.rows[:, None] - 1).clamp(min=0),
                mask=scores.ranking.pairs.rows[:, None] > 0,
            )
            ranking = replace(scores.ranking, pairs=pairs, scores=-pairs.mask.float())
            assert isinstance(model.decoder, constrained.ConstrainedDecoder)
            before = pretended.waits
            links = model.decoder(mentions, ranking)
            waits.append(pretended.waits - before)
            assert links[2::4].tolist() == list(range(1, 4 * count, 4))
    assert waits[0] == waits[1]
