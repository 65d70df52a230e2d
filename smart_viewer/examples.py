"""What can be opened without a file of one's own."""

from pathlib import Path

from smart_core import assets
from smart_core.data.store import CaseStore


def example_cars() -> dict[str, Path]:
    paths = sorted(assets.EXAMPLES.glob("*.ply"))
    return {path.stem.replace("_", " ").capitalize(): path for path in paths}


def solved_cases() -> dict[str, Path]:
    store = CaseStore(assets.CORPUS)
    return {title: store.path(assets.case_name(index)) for index, title in assets.SHOWCASES.items()}
