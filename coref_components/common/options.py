"""Checks on config values, which AllenNLP does not make."""

from allennlp.common.checks import ConfigurationError


def one_of(name: str, value: str, *choices: str) -> str:
    """Returns `value`, the option `name`, if it is among `choices`."""
    if value not in choices:
        raise ConfigurationError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return value


def positive(**values: float | None) -> None:
    """Checks that each option, given by its name, is above 0 or None."""
    for name, value in values.items():
        if value is not None and value <= 0:
            raise ConfigurationError(f"{name} must be above 0, not {value}")
