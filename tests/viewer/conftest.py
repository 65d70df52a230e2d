import gc

import pytest
import torch._dynamo  # noqa: F401  # training loads it, which crashes once OpenGL is loaded

from smart_viewer.window import MainWindow
from tests.helpers import SALOON
from tests.viewer.driving import PATIENCE


@pytest.fixture(scope="session", autouse=True)
def _thawed_at_the_end():
    """The viewer freezes the collector's objects, which libraries report as leaks at exit."""
    yield
    gc.unfreeze()


@pytest.fixture
def window(qtbot):
    window = MainWindow()
    qtbot.addWidget(window)
    with qtbot.waitExposed(window):
        window.show()
    return window


@pytest.fixture
def finishing(qtbot, window):
    return lambda: qtbot.waitSignal(window.finished, timeout=PATIENCE)


@pytest.fixture
def opened(window, finishing):
    with finishing():
        window.open_files([SALOON])
    return window
