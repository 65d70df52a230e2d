"""Writing files so that a reader never sees half of one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from smart_core.errors import SmartError


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a path to write to, which replaces `target` once the block succeeds."""
    with _draft_folder(target) as folder:
        yield folder / target.name
        (folder / target.name).replace(target)


def check_writable(target: Path) -> None:
    """Fail now, not after the long work that leads to `target`."""
    with _draft_folder(target):
        pass


@contextmanager
def _draft_folder(target: Path) -> Iterator[Path]:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent, prefix=".", suffix=".partial") as folder:
            yield Path(folder)
    except OSError as error:
        raise SmartError(f"{target}: cannot be written ({error.strerror or error})") from error
