"""Where the viewer keeps things between runs."""

from pathlib import Path

from platformdirs import user_config_path, user_data_path

NAME = "smart-viewer"


def preferences_file() -> Path:
    return user_config_path(NAME) / "preferences.ini"


def solved_folder() -> Path:
    """A case store of everything that "Verify with CFD" has solved."""
    return user_data_path(NAME) / "solved"


def last_session_file() -> Path:
    return user_data_path(NAME) / "last.smart"
