import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    [wheel] = WheelBuilder(str(Path(__file__).parents[1])).build(
        directory=str(folder), versions=["standard"]
    )
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def run(installed, module, *arguments):
    """Run a command from the wheel's files, which come before the checkout's on the path."""
    return subprocess.run(
        [sys.executable, "-c", f"from {module} import entry; entry()", *map(str, arguments)],
        cwd=installed.parent,
        env=os.environ | {"PYTHONPATH": str(installed)},
        capture_output=True,
        text=True,
        check=True,
    )


def test_the_wheel_predicts_its_own_example(installed):
    example = installed / "smart_core/bundled/examples/pickup.ply"
    assert (
        json.loads(run(installed, "smart_core.cli.predict", example, "--json").stdout)["cd"] > 0.2
    )


def test_the_wheel_trains_on_its_demo_subset_and_says_so(installed, corpus):
    said = run(installed, "smart_core.cli.train", "--steps", 2).stderr
    assert "These 30 cases are only the demo subset" in said
    assert len(corpus.names()) > 30
    assert (installed.parent / "runs/run-1/model.safetensors").is_file()


def test_the_wheels_viewer_takes_a_screenshot_and_exits_cleanly(installed):
    case = installed / "smart_core/bundled/corpus/case-0018.h5"
    said = run(installed, "smart_viewer.cli", case, "--screenshot", "shot.png").stderr
    assert "Traceback" not in said
    assert (installed.parent / "shot.png").stat().st_size > 100_000
