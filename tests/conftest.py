import shutil
import sys

import pytest
from hypothesis import settings

from smart_core import Surrogate, assets
from smart_core.cli import common
from smart_core.data.store import CaseStore
from smart_core.geometry.reading import read_mesh
from smart_viewer import places
from tests.helpers import SALOON

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("openfoam") and not shutil.which("simpleFoam"):
        pytest.skip("OpenFOAM is not installed: simpleFoam is not on PATH")


@pytest.fixture(scope="session")
def surrogate():
    return Surrogate.load()


@pytest.fixture(scope="session")
def saloon():
    return read_mesh(SALOON).mesh


@pytest.fixture(scope="session")
def saloon_flow(surrogate):
    return surrogate.predict(SALOON)


@pytest.fixture(scope="session")
def corpus():
    return CaseStore(assets.CORPUS)


@pytest.fixture(scope="session")
def few_cases(corpus):
    return [corpus.read(assets.case_name(index)) for index in (2, 3, 4, 5, 10, 11)]


@pytest.fixture
def command(monkeypatch, capsys):
    def run(module, *arguments):
        monkeypatch.setattr(sys, "argv", ["smart", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            common.run(module.app)
        return ending.value.code, *capsys.readouterr()

    return run


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    """Keeps the tests out of the user's preferences and solved cases."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("config", "data"):
        monkeypatch.setattr(places, f"user_{kind}_path", lambda name, kind=kind: home / kind)
        monkeypatch.setenv(f"XDG_{kind.upper()}_HOME", str(home / kind))
