"""Collecting garbage on the GUI thread alone.

Python collects on whichever thread happens to allocate, and freeing a widget or an OpenGL object
on another one crashes the program.
"""

import gc
from functools import cache

from PySide6.QtCore import QCoreApplication, QTimer

INTERVAL_MS = 500
YOUNG_PASSES = 10  # between two passes over everything


@cache
def collect_on_gui_thread() -> None:
    gc.disable()
    timer = QTimer(QCoreApplication.instance())
    timer.timeout.connect(_collect)
    timer.start(INTERVAL_MS)


def _collect() -> None:
    new_objects, _, young_passes = gc.get_count()
    # Until the libraries are imported and frozen, a pass takes long and finds little.
    if new_objects > gc.get_threshold()[0] and gc.get_freeze_count():
        gc.collect(2 if young_passes >= YOUNG_PASSES else 1)
