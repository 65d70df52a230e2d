"""Seconds from an action in the real window to what it shows.

xvfb-run -s "-screen 0 1600x1000x24" python tests/benchmarks/window.py CAD_FILE...
"""

import sys
import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from smart_core import assets
from smart_core.conditions import Conditions
from smart_viewer.window import MainWindow


def timed(window, name, act):
    loop, timer, marks, ticks = QEventLoop(), QTimer(interval=5), [], []
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    window.worker.pictured.connect(
        lambda picture: picture.finished or marks.append(time.perf_counter())
    )
    window.finished.connect(loop.quit)
    start = time.perf_counter()
    timer.start()
    act()
    loop.exec()
    marks.append(time.perf_counter())
    stall = max(after - before for before, after in zip([start, *ticks], ticks, strict=False))
    stages = ", ".join(f"{mark - start:.2f}" for mark in marks)
    print(f"{name}: pictures at {stages} s; longest stall, drawing included, {stall:.2f} s")


def main(*files):
    application, window = QApplication([]), MainWindow()
    window.show()
    timed(
        window,
        "launch and first file",
        partial(window.open_files, [assets.EXAMPLES / "pickup.ply"]),
    )
    for yaw, file in enumerate(map(Path, files), 5):
        timed(window, f"open {file.name}", partial(window.open_files, [file]))
        timed(window, "  yaw", partial(window.change, conditions=Conditions(yaw=yaw)))
        timed(window, "  box", partial(window.change, box="Wake"))
        start = time.perf_counter()
        for _ in range(10):
            window.scene.plotter.camera.Azimuth(2)
            window.scene.plotter.repaint()
            application.processEvents()
        print(f"  orbit: {10 / (time.perf_counter() - start):.1f} frames a second")
    window.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
