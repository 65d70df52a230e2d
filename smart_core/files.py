"""Writing files so that a reader never sees half of one."""

from collections.abc import Iterator, Sequence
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


def check_not_an_input(target: Path, inputs: Sequence[Path]) -> None:
    if target.exists() and any(given.exists() and target.samefile(given) for given in inputs):
        raise SmartError(f"{target}: is an input, so it is not overwritten; write elsewhere")


def stem_of(source: Path) -> str:
    return (source.with_suffix("") if source.suffix.lower() == ".gz" else source).stem


def result_paths(source: Path, folder: Path, inputs: Sequence[Path]) -> tuple[Path, Path]:
    """Where the surface and the box of a CAD file go. Neither may be one of `inputs`."""
    paths = folder / f"{stem_of(source)}.vtp", folder / f"{stem_of(source)}.vti"
    for path in paths:
        check_not_an_input(path, inputs)
    return paths


@contextmanager
def _draft_folder(target: Path) -> Iterator[Path]:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent, prefix=".", suffix=".partial") as folder:
            yield Path(folder)
    except OSError as error:
        raise SmartError(f"{target}: cannot be written ({error.strerror or error})") from error
