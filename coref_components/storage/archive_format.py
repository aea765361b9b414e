"""Builds a model from an unpacked archive, and keeps the archive's format version."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import nn
from torch.overrides import TorchFunctionMode

from coref_components.common.errors import InputError
from coref_components.nn.adapters import merge_adapters
from coref_components.storage import pretrained, weights

# Add one, with a migration in `load_model`, when stored configs or weights change their meaning.
FORMAT_VERSION = 1  # what training writes
COMPACT_VERSION = 2  # the same, with weights in 8 and 16 bits
VERSION_FILE = Path(pretrained.ENCODER_FOLDER, "coref_components_format")


class Use(NamedTuple):
    """What a caller tells the model that it loads, for which AllenNLP has no argument."""

    is_shipped: bool = False  # such a model gets `int8`, unless an override refuses it
    only_predicts_on_cpu: bool = False


USE: ContextVar[Use] = ContextVar("use", default=Use())  # noqa: B039 (a tuple cannot change)


@contextmanager
def loading_for(use: Use) -> Iterator[None]:
    """Holds for the models that this thread loads meanwhile."""
    token = USE.set(use)
    try:
        yield
    finally:
        USE.reset(token)


def write_version(folder: Path) -> None:
    """Marks a new run's folder with this release's format."""
    if not (path := folder / VERSION_FILE).exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{FORMAT_VERSION}\n")


def load_model(
    config: Params,
    folder: Path,
    weights_file: str | PathLike | None,
    check: Callable[[Model, Collection[str]], None] | None = None,
) -> Model:
    """Only the encoder under adapters comes from outside the archive.

    `check` sees the model and the names of the stored weights, before these are loaded.
    """
    _check_version(folder / VERSION_FILE)
    state = weights.read_weights(weights_file or folder / "best.th")
    params = config.get("model").duplicate()
    params.pop("initial_weights", None)
    if USE.get().is_shipped:
        params.setdefault("int8", True)
    vocab = Vocabulary.from_files(folder / "vocabulary")
    with pretrained.opening(folder), NoRandomWeights():
        model = Model.from_params(vocab=vocab, params=params)
    if check is not None:
        check(model, state)
    merge_adapters(model, state)
    weights.load_strictly(model, state)
    return model


class NoRandomWeights(TorchFunctionMode):
    """Skips drawing weights that the archive's will replace. It holds for its own thread alone."""

    _DRAWS = ("normal_", "uniform_", "kaiming_uniform_")

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Sequence[type],
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        if getattr(func, "__name__", "") in self._DRAWS:
            target = args[0] if args else kwargs["tensor"]
            if isinstance(target, nn.Parameter):
                return target
        return func(*args, **kwargs)


def _check_version(path: Path) -> None:
    version = path.read_text(errors="replace").strip() if path.is_file() else "none"
    if version not in (str(FORMAT_VERSION), str(COMPACT_VERSION)):
        raise InputError(
            f"the archive's format version is {version:.20}, and this release reads "
            f"versions up to {COMPACT_VERSION}; it is damaged, or it needs a newer coref_components"
        )
