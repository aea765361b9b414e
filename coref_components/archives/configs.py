"""Reads Jsonnet configs, and builds models from them."""

import copy
from collections.abc import Iterable
from typing import Any

from allennlp.common import Params
from allennlp.common.params import parse_overrides
from allennlp.data import DatasetReader, Vocabulary
from allennlp.models import Model

from coref_components.common.errors import InputError
from coref_components.data.fields import GENRES
from coref_components.registry import CorefPredictor


def read_config(path: str, overrides: str | dict[str, Any] = "", **variables: str) -> Params:
    """Evaluates a Jsonnet file. `variables` come before those of the environment."""
    try:
        return Params.from_file(path, overrides, variables)
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{path}: {_on_one_line(error)}") from None


def _on_one_line(error: Exception) -> str:
    """Jsonnet gives the cause, and then a line for each place that led to it."""
    return " ".join(str(error).split())


def parse_part(text: str) -> Params:
    """A part's config from the command line: its registered name, or an object."""
    if not text.lstrip().startswith("{"):
        return Params({"type": text})
    try:
        return Params(parse_overrides(text))
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{text!r}: {_on_one_line(error)}") from None


def build_predictor(config: dict[str, Any], genres: Iterable[str] = ()) -> CorefPredictor:
    """An untrained model with its reader, from a training config."""
    params = Params(copy.deepcopy(config))
    vocab = Vocabulary()
    vocab.add_tokens_to_namespace(list(genres), GENRES)
    reader = DatasetReader.from_params(params.pop("dataset_reader"))
    return CorefPredictor(Model.from_params(params.pop("model"), vocab=vocab), reader)
