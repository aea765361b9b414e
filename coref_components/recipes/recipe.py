"""A recipe's file: its steps, and what each takes from the others."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from coref_components.archives.configs import read_config
from coref_components.common.errors import InputError, located
from coref_components.formats.annotation_tools.fields import objects, optional, required
from coref_components.formats.converters import CONVERTERS

LABEL, TRAIN, AVERAGE, FINISH = "label", "train", "average", "finish"
_KEYS = {
    LABEL: ("teachers", "text_path", "exclude_paths", "words", "singletons", "int8"),
    AVERAGE: ("models",),
    FINISH: ("model", "dev_path", "dev_sets", "dev_words", "thresholds"),
}
# These change how or where a step runs, and not what it is.
_MACHINE_KEYS = ("precision", "compile", "cuda_device", "checkpointer")
_MODEL_KEYS = ("teachers", "models", "model", "initial_weights", "directory")


@dataclass(frozen=True)
class Step:
    """One step. In its `options`, `{step: NAME}` stands for what another step makes, and
    `{convert: SET, path: FILE}` for a published file as a corpus."""

    name: str
    kind: str
    options: dict[str, Any]

    def needs(self) -> list[str]:
        """The steps whose results it takes."""
        return sorted({value["step"] for _, value in _leaves(self.options) if _is_step(value)})

    def data_paths(self) -> list[str]:
        """The corpora that it reads, other than steps' results."""
        values = (value for key, value in _leaves(self.options) if _is_path(key))
        paths = (value.get("path") if isinstance(value, dict) else value for value in values)
        return [path for path in paths if isinstance(path, str)]

    def outside_models(self) -> list[str]:
        """The models that it takes from outside the recipe."""
        named = (value for key, value in _leaves(self.options) if key in _MODEL_KEYS)
        return list(dict.fromkeys(value for value in named if isinstance(value, str)))

    def resolved(self, result: Callable[[str], Path], convert: Callable[[str, str], Path]) -> Any:
        """The options with paths alone, from `result(step)` and `convert(set, path)`."""

        def resolve(_: str, value: Any) -> Any:
            if _is_step(value):
                return str(result(value["step"]))
            return str(convert(value["convert"], value["path"])) if _is_conversion(value) else value

        return _mapped(self.options, resolve)

    def settings(self, corpora: Path) -> dict[str, Any]:
        """The options as they are on any machine, with `corpora` as the folder of the corpora."""
        models = self.outside_models()

        def anywhere(key: str, value: Any) -> Any:
            if _is_step(value):
                return f"steps/{value['step']}"
            if _is_conversion(value):
                value = value["path"]
            if not isinstance(value, str) or not (_is_path(key) or value in models):
                return value
            if Path(value).is_relative_to(corpora):
                return Path("corpora", Path(value).relative_to(corpora)).as_posix()
            return Path(value).name

        return _mapped(self.options, anywhere, _MACHINE_KEYS)


def read_recipe(path: str, overrides: str = "", **variables: str) -> dict[str, Step]:
    """The checked steps of a Jsonnet file, each after those that it needs."""
    recipe = read_config(path, overrides, **variables).as_dict(quiet=True)
    with located(path):
        if list(recipe) != ["steps"]:
            raise InputError("a recipe has the one key `steps`; a training config goes to `train`")
        entries = required(recipe, "steps", dict).items()
        steps = {name: _step(name, entry) for name, entry in entries if entry is not None}
        for step in steps.values():
            with located(f"step {step.name}"):
                _check_references(step, steps)
        try:
            graph = TopologicalSorter({name: step.needs() for name, step in steps.items()})
            return {name: steps[name] for name in graph.static_order()}
        except CycleError as error:
            raise InputError(f"these steps need each other: {', '.join(error.args[1])}") from None


def _step(name: str, entry: object) -> Step:
    with located(f"step {name}"):
        if not re.fullmatch(r"[\w-]+", name):
            raise InputError("a name has only letters, digits, _ and -")
        if not isinstance(entry, dict) or len(entry) != 1 or min(entry) not in (TRAIN, *_KEYS):
            raise InputError(f"a step has one key, which is {TRAIN}, {', '.join(_KEYS)}")
        (kind,) = entry
        options = required(entry, kind, dict)
        if unknown := set(options) - set(_KEYS.get(kind, options)):
            raise InputError(f"{kind} has no key {min(unknown)!r}, only {', '.join(_KEYS[kind])}")
        _check_values(kind, options)
    return Step(name, kind, options)


def _check_values(kind: str, options: dict[str, Any]) -> None:
    if kind == LABEL:
        _check_models(required(options, "teachers", list), "teachers")
        required(options, "text_path", str)
        if not all(isinstance(own, str) for own in optional(options, "exclude_paths", list) or ()):
            raise InputError('"exclude_paths" must list only paths')
        for key in ("singletons", "int8"):
            if not isinstance(options.get(key, True), bool):
                raise InputError(f'"{key}" must be true or false')
        _check_words(options, "words")
    elif kind == AVERAGE:
        _check_models(required(options, "models", list), "models")
    elif kind == FINISH:
        _check_models([options.get("model")], "model")
        optional(options, "dev_path", str)
        for entry in objects(options, "dev_sets") if "dev_sets" in options else ():
            required(entry, "language", str)
            required(entry, "path", str)
        _check_words(options, "dev_words")
        thresholds = optional(options, "thresholds", list)
        if thresholds == [] or any(type(own) not in (int, float) for own in thresholds or ()):
            raise InputError('"thresholds" must list at least one number, and only numbers')
    else:
        required(options, "model", dict)
        required(options, "trainer", dict)


def _check_words(options: dict[str, Any], key: str) -> None:
    if (words := optional(options, key, int)) is not None and words < 1:
        raise InputError(f'"{key}" must be above 0, not {words}')


def _check_models(models: list[Any], key: str) -> None:
    if not models or not all(isinstance(own, str) or _is_step(own) for own in models):
        raise InputError(f'"{key}" needs a model: a name, a path or {{step: NAME}}')


def _check_references(step: Step, steps: dict[str, Step]) -> None:
    for key, value in _leaves(step.options):
        if _is_conversion(value) and value["convert"] not in CONVERTERS:
            raise InputError(f"`convert` is {value['convert']!r}, not {' or '.join(CONVERTERS)}")
        if not _is_step(value):
            continue
        if (other := steps.get(value["step"])) is None:
            raise InputError(f"there is no step {value['step']!r}")
        if (other.kind == LABEL) != _is_path(key):
            made = "labels" if other.kind == LABEL else "a model"
            raise InputError(f"{key} cannot take the step {other.name}, which makes {made}")


def _is_step(value: object) -> bool:
    return isinstance(value, dict) and list(value) == ["step"] and isinstance(value["step"], str)


def _is_conversion(value: object) -> bool:
    return isinstance(value, dict) and value.keys() == {"convert", "path"}


def _is_path(key: str) -> bool:
    return key.rpartition("_")[2] in ("path", "paths")


def _leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Each plain value or reference, with the key that it stands under."""
    if isinstance(value, list):
        for item in value:
            yield from _leaves(item, key)
    elif isinstance(value, dict) and not (_is_step(value) or _is_conversion(value)):
        for own, inner in value.items():
            yield from _leaves(inner, own)
    else:
        yield key, value


def _mapped(
    value: Any, change: Callable[[str, Any], Any], without: tuple[str, ...] = (), key: str = ""
) -> Any:
    """A copy in which each of the `_leaves` is changed, and the keys in `without` are left out."""
    if isinstance(value, list):
        return [_mapped(item, change, without, key) for item in value]
    if isinstance(value, dict) and not (_is_step(value) or _is_conversion(value)):
        kept = (own for own in value if own not in without)
        return {own: _mapped(value[own], change, without, own) for own in kept}
    return change(key, value)
