"""Fetching chosen cases of a published dataset from Hugging Face."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from huggingface_hub import snapshot_download
from huggingface_hub.errors import GatedRepoError

from smart_core.datasets.description import Description
from smart_core.errors import SmartError


def download(
    description: Description, folder: Path, numbers: Sequence[int] | None, with_volume: bool
) -> None:
    """Files that are there already, and whole, are kept. `numbers` of None is every case."""
    if description.repository is None:
        raise SmartError(f"{description.name} is not on Hugging Face: {description.credit}")
    kinds = [description.surface_patterns[0], description.geometry, description.parameters_file]
    words = ["*"] if numbers is None else [f"{number:0{description.digits}}" for number in numbers]
    patterns = [
        str(PurePosixPath(description.repository_folder, kind.replace("{case}", word)))
        for kind in filter(None, [*kinds, description.volume if with_volume else None])
        for word in words
    ]
    try:
        snapshot_download(
            description.repository, repo_type="dataset", local_dir=folder, allow_patterns=patterns
        )
    except GatedRepoError as error:
        raise SmartError(
            f"{description.repository}: accept its terms on Hugging Face, then run `hf auth login`"
        ) from error
    except Exception as error:  # the client passes on its HTTP library's own errors
        cause = (str(error) or repr(error)).splitlines()[0]
        raise SmartError(
            f"{description.repository}: not fetched ({cause}); run it again"
        ) from error
