"""The error for faults in what a user gave us."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file, document or archive cannot be used. The message says where and why."""


@contextmanager
def located(where: str) -> Iterator[None]:
    """Puts `where` in front of the message of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
