"""Errors that a user can act on. Commands and the window show their text as it is."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class SmartError(Exception):
    """Bad input or a failed step, with a message that names the cause."""


class CancelledError(Exception):
    """The caller asked for the work to stop."""


@contextmanager
def naming(subject: Path | str) -> Iterator[None]:
    """Start the message of any SmartError in the block with the file that it is about."""
    try:
        yield
    except SmartError as error:
        error.args = (f"{subject}: {error}",)
        raise
