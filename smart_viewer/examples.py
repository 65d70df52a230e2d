"""What can be opened without a file of one's own."""

from pathlib import Path

from smart_core import assets


def example_cars() -> dict[str, list[Path]]:
    paths = sorted(assets.EXAMPLES.glob("*.ply"))
    cars = {path.stem.replace("_", " ").capitalize(): [path] for path in paths}
    return cars | {"Spoiler study": sorted(assets.SPOILERS.glob("*.ply"))}


def solved_cases() -> dict[str, list[Path]]:
    return {
        title: [assets.CORPUS / f"{assets.case_name(index)}.h5"]
        for index, title in assets.SHOWCASES.items()
    }
