"""What 8-bit products and `precision: auto` gain on this processor, and what they cost."""

import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial

import torch
from nltk.tokenize.treebank import TreebankWordDetokenizer

import coref_components
from benchmarks.commands import run_process
from benchmarks.shipped import FLOAT32, on_this_processor
from coref_components import Resolver, read_documents
from coref_components.analysis import speed
from coref_components.archives.configs import build_predictor
from coref_components.archives.opening import load_predictor, read_archived_config
from coref_components.common.paths import shipped_models
from coref_components.data.fields import GENRES
from coref_components.metrics.corpus_scores import clusters_of, count_clusters
from coref_components.metrics.counts import conll_f1
from coref_components.reports.elements import Section, Table

_CPU = torch.device("cpu")
_SETTINGS = {"float32": FLOAT32, "shipped": {}}
_ARTICLE_CHARACTERS = 3000
_SENTENCE_WORDS = range(12, 21)


def _texts(data: str) -> tuple[list[str], list[str]]:
    """The openings of three documents, and ten sentences."""
    documents, join = list(read_documents(data)), TreebankWordDetokenizer().detokenize
    wholes = (join(document.words) for document in documents[:: max(len(documents) // 6, 1)])
    articles = [text[:_ARTICLE_CHARACTERS] for text in wholes if len(text) > _ARTICLE_CHARACTERS]
    sentences = [
        join(own) for d in documents for own in d.sentences[:3] if len(own) in _SENTENCE_WORDS
    ]
    return articles[:3], sentences[:10]


def _resolve_each(model: Resolver, texts: list[str]) -> list[str]:
    return [model.predict(text, progress=False).resolved_text for text in texts]


def prediction(args: Namespace) -> Section:
    """Each shipped model against its own float32, from raw text to resolved text."""
    kinds, rows = _texts(args.data), []
    for name in shipped_models():
        load = partial(coref_components.load, name, device="cpu")
        models = {key: load(overrides=own) for key, own in _SETTINGS.items()}
        row = [name]
        for texts in kinds:
            jobs = {key: partial(_resolve_each, model, texts) for key, model in models.items()}
            seconds = speed.best_times(jobs, args.repeats, _CPU)
            row.append(f"{1000 * seconds['shipped'] / len(texts):.0f}")
            row.append(f"{seconds['float32'] / seconds['shipped']:.2f}")
        rows.append(row)
    header = ["model", "ms an article", "times as fast", "ms a sentence", "times as fast"]
    return Section(on_this_processor("8 bits against float32"), Table(header, rows))


def cost_in_f1(args: Namespace) -> Section:
    """CoNLL F1 of each shipped model on `--data`, in float32 and as it ships."""
    documents, rows = list(read_documents(args.data)), []
    for name in shipped_models():
        rows.append([name])
        for overrides in _SETTINGS.values():
            found = load_predictor(name, overrides=overrides).predict_documents(documents)
            counts = count_clusters(clusters_of(documents, "data"), [p.clusters for p in found])
            rows[-1].append(f"{100 * conll_f1(counts.sum(dim=0)).item():.2f}")
    return Section(on_this_processor("CoNLL F1"), Table(["model", *_SETTINGS], rows))


def memory(args: Namespace) -> Section:
    """The peak of a process that loads a shipped model and resolves an article."""
    (article, *_), _ = _texts(args.data)
    rows = []
    for name in shipped_models():
        programs = [
            f"import coref_components as c; c.load({name!r}, device='cpu', overrides={own!r})"
            f".predict({article!r}).resolved_text"
            for own in _SETTINGS.values()
        ]
        costs = [run_process(sys.executable, "-c", program) for program in programs]
        rows.append([name, *(f"{cost.megabytes:.0f}" for cost in costs)])
    return Section(on_this_processor("Peak MB"), Table(["model", *_SETTINGS], rows))


def _training_steps(
    args: Namespace, precision: str, compiles: bool
) -> tuple[Callable[[], object], int]:
    """Steps on two excerpts of two segments each, and the words in them."""
    config = read_archived_config(args.model)
    config["model"] |= {
        "precision": precision,
        "initial_weights": args.model,
        "reset_weights": None,
    }
    config["model"]["encoder"]["compile"] = compiles
    genres = load_predictor(args.model).model.vocab.get_token_to_index_vocabulary(GENRES)
    predictor = build_predictor(config, genres)
    model, reader = predictor.model, predictor.reader
    documents = list(read_documents(args.data))
    excerpts = [
        d.excerpt(0, reader.segmenter.cuts(d)[:3][-1]) for d in (documents[0], documents[-1])
    ]
    batches = [vars(model.collate([reader.text_to_instance(own)])) for own in excerpts]
    steps = [
        speed.training_step(model, partial(lambda own: model(**own)["loss"], b)) for b in batches
    ]
    return lambda: [step() for step in steps], sum(len(own.words) for own in excerpts)


def training(args: Namespace) -> Section:
    """Training steps of `--model` on real batches: forward, backward and AdamW."""
    jobs = {}
    for precision, compiles in (("float32", False), ("auto", False), ("auto", True)):
        name = f"{precision}, compiled" if compiles else precision
        jobs[name], words = _training_steps(args, precision, compiles)
    seconds = speed.best_times(jobs, args.repeats, _CPU)
    rows = [
        [name, f"{words / own:.0f}", f"{seconds['float32'] / own:.2f}"]
        for name, own in seconds.items()
    ]
    table = Table(["precision", "words a second", "times as fast"], rows)
    return Section(on_this_processor(f"Training {args.model}"), table)
