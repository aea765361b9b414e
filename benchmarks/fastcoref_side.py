"""The half that runs in fastcoref's environment. It cannot import coref_components.

`peer.call_peer` runs this file with a function's name, and its arguments as JSON on standard input.
Everywhere, `kind` is "f-coref" or "lingmess", and `folder` holds a model in fastcoref's format.
"""

import json
import logging
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

import datasets
import spacy
import torch
from fastcoref import CorefTrainer, FCoref, LingMessCoref, TrainingArgs
from fastcoref.coref_models.modeling_fcoref import FCorefModel
from fastcoref.coref_models.modeling_lingmess import LingMessModel
from fastcoref.utilities.util import create_clusters, create_mention_to_antecedent
from transformers import AutoConfig, AutoModel, AutoTokenizer, PretrainedConfig

MODELS = {"f-coref": FCorefModel, "lingmess": LingMessModel}
PREDICTORS = {"f-coref": FCoref, "lingmess": LingMessCoref}


def _allow_sdpa(config: PretrainedConfig) -> None:
    """The class inherits BERT's claim to SDPA attention, under which Longformer does not load."""
    LingMessModel._supports_sdpa = config.model_type != "longformer"


def _load(kind: str, folder: str) -> FCoref | LingMessCoref:
    _allow_sdpa(AutoConfig.from_pretrained(folder))
    # A blank pipeline only tokenizes, which is quicker than fastcoref's default.
    return PREDICTORS[kind](folder, "cpu", spacy.blank("en"), enable_progress_bar=False)


def make(kind: str, folder: str, encoder: str, head: dict, words: list[str], shape: dict) -> None:
    """Saves a model with a seeded head, shifted so that a quarter of the spans of `words` link.

    With a `shape`, the encoder is random too, and `encoder` gives only the tokenizer.
    """
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(encoder)
    config = (
        AutoConfig.for_model(**shape, vocab_size=len(tokenizer))
        if shape
        else AutoConfig.from_pretrained(encoder)
    )
    config.coref_head = {"max_span_length": 30, "dropout_prob": 0.3, "max_segment_len": 512} | head
    _allow_sdpa(config)
    model = MODELS[kind](config)
    if not shape:
        model.base_model.load_state_dict(AutoModel.from_pretrained(encoder).state_dict())
    with torch.no_grad():
        for name, weight in model.named_parameters():
            if not name.startswith(model.base_model_prefix):
                # No weight keeps a neutral value, under which a wrong import would go unseen.
                bilinear = "antecedent" in name or "s2e" in name
                spread = 1 / weight.shape[-1] if bilinear else 0.03
                mean = 1.0 if "layer_norm.weight" in name else 0.0
                weight.normal_(mean, spread)
        tokenizer.save_pretrained(folder)
        model.save_pretrained(folder)
        scores = _load(kind, folder).predict(words, is_split_into_words=True).coref_logit
        best = torch.from_numpy(scores[1:, :-1]).amax(dim=1)
        # The bias counts twice in a pair's score, once for each mention.
        model.mention_start_classifier.bias -= best.quantile(0.75) / 2 + 1e-3
    model.save_pretrained(folder)


def dump(kind: str, folder: str, documents: list[list[str]], target: str) -> None:
    """Saves each document's spans, scores and clusters to `target`, with the word of each piece."""
    predictor, results = _load(kind, folder), []
    outputs: list[Any] = []
    predictor.model.register_forward_hook(
        lambda module, inputs, output: outputs.append((inputs[0]["subtoken_map"][0], *output))
    )
    for words in documents:
        clusters = predictor.predict(words, is_split_into_words=True).clusters
        word_of, starts, ends, _, scores = outputs.pop()
        results.append(
            {
                "spans": torch.stack([starts[0], ends[0]], dim=1),
                "scores": scores[0, :, :-1].clone(),
                "clusters": [[(int(a), int(b)) for a, b in cluster] for cluster in clusters],
                "word_of": list(word_of),
            }
        )
    torch.save(results, target)


def seconds(
    kind: str, folder: str, texts: list[str], threads: int, batch_pieces: list[int]
) -> list[float]:
    """Times the way from raw text to clusters, once for each batch size, after a warm-up."""
    torch.set_flush_denormal(True)
    torch.set_num_threads(threads)
    predictor, times = _load(kind, folder), []
    predictor.predict(texts[:2])
    for pieces in batch_pieces:
        start = time.perf_counter()
        for result in predictor.predict(texts, max_tokens_in_batch=pieces):
            result.get_clusters(as_strings=False)
        times.append(time.perf_counter() - start)
    return times


def train(files: dict[str, str], folder: str, settings: dict[str, Any]) -> dict[str, Any]:
    """Trains F-coref on `files`, a jsonlines path for each split, with TrainingArgs `settings`.

    Returns the processor `minutes`, the dev F1 of all `epochs`, and under the name of each split
    but `train`, the best epoch's clusters in pieces.
    """
    torch.set_flush_denormal(True)
    sys.modules["wandb"] = log = MagicMock()  # the trainer would report to that service
    logging.getLogger("fastcoref").addHandler(logging.FileHandler(Path(folder, "train.log")))
    cache = tempfile.TemporaryDirectory()  # its cache goes by file name, and would be stale
    datasets.config.HF_DATASETS_CACHE = Path(cache.name)
    args = TrainingArgs(output_dir=folder, cache_dir=None, device="cpu", **settings)
    torch.manual_seed(args.seed)  # the trainer seeds only after it has drawn the head
    trainer = CorefTrainer(args, files["train"], files["dev"], files.get("test"), spacy.blank("en"))
    args.eval_steps = sum(1 for _ in trainer.train_sampler)
    start = time.process_time()
    trainer.train()
    reports = [call.args[0] for call in log.log.call_args_list]
    result: dict[str, Any] = {
        "minutes": (time.process_time() - start) / 60,
        "epochs": [round(100 * report["f1"], 1) for report in reports if "f1" in report],
    }
    model = FCorefModel.from_pretrained(Path(folder, "model")).eval()
    for split in files.keys() - {"train"}:
        dataset = getattr(trainer, f"{split}_dataset")
        result[split] = [_clusters(model, trainer.collator([document])) for document in dataset]
    cache.cleanup()
    return result


@torch.no_grad()
def _clusters(model: FCorefModel, batch: dict[str, Any]) -> dict[str, Any]:
    """fastcoref's `predict` takes no speakers, and its trainer returns no clusters."""
    starts, ends, _, scores = (part.numpy() for part in model(batch, return_all_outputs=True))
    clusters = create_clusters(create_mention_to_antecedent(starts, ends, scores)[1])
    words = batch["new_token_map"][0]  # None for a speaker's marker
    return {
        "clusters": [[(int(a), int(b)) for a, b in cluster] for cluster in clusters],
        "word_of": [None if token is None else words[token] for token in batch["subtoken_map"][0]],
    }


if __name__ == "__main__":
    functions: dict[str, Callable[..., object]] = {
        "make": make,
        "dump": dump,
        "seconds": seconds,
        "train": train,
    }
    print(json.dumps(functions[sys.argv[1]](**json.load(sys.stdin))))
