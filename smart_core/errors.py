"""Errors that a user can act on. Commands and the window show their text as it is."""


class SmartError(Exception):
    """Bad input or a failed step, with a message that names the cause."""


class CancelledError(Exception):
    """The caller asked for the work to stop."""
