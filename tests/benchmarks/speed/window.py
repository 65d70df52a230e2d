"""Seconds from an action in the real window to the frame that shows it."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from itertools import islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

ROUNDS = 3


def window_times(baseline):
    """In a process of its own, so that its launch and its memory are the viewer's."""
    from tests.benchmarks.speed.files import car

    files = (
        [car(100_000, number) for number in (20_012, 20_011, 20_014)],
        [car(10_000)],
        [car(2_500_000)],
    )
    with TemporaryDirectory() as home:
        subprocess.run(
            [sys.executable, "-m", __name__, json.dumps(files, default=str), str(time.time())],
            env=os.environ | {"XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home},
            check=True,
        )


class Stopwatch:
    def __init__(self, application, window):
        from PySide6.QtCore import QTimer

        self.application, self.window = application, window
        self.results = defaultdict(list)
        self.frames, self.ticks, self.drawing, self.is_finished = [], [], 0.0, False
        self.timer = QTimer(interval=4)
        self.timer.timeout.connect(lambda: self.ticks.append(time.perf_counter() - self.drawing))
        self.timer.start()
        window.finished.connect(lambda: setattr(self, "is_finished", True))

    def watch_frames(self):
        view, self.unshown = self.window.stage.scene.plotter, None
        view.frameSwapped.connect(self._shown)
        renders = view.render_window
        renders.AddObserver("StartEvent", lambda *_: setattr(self, "began", time.perf_counter()))
        renders.AddObserver("EndEvent", self._drawn)

    def _drawn(self, *_):
        self.drawing += time.perf_counter() - self.began
        self.unshown = self.window.picture

    def _shown(self):
        if self.unshown:
            self.frames.append((time.perf_counter(), self.unshown))
            self.unshown = None

    def run_until(self, is_over):
        from PySide6.QtCore import QEventLoop

        deadline = time.perf_counter() + 20
        while not is_over():
            assert time.perf_counter() < deadline, self.window.error_banner.message.text()
            self.application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def pause(self, seconds):
        end = time.perf_counter() + seconds
        self.run_until(lambda: time.perf_counter() > end)

    def time(self, act, **stages):
        """Each stage ends with the first new frame whose picture passes its test."""
        before, start = self.window.picture, time.perf_counter()
        self.frames, self.ticks, self.is_finished = [], [start - self.drawing], False
        act()
        self.run_until(
            lambda: self.is_finished and self.frames and self.frames[-1][1] is self.window.picture
        )
        for name, test in stages.items():
            shown = next(when for when, p in self.frames if p is not before and test(p))
            self.results[name].append(shown - start)
        self.results["longest stall, drawing aside"].append(
            max(b - a for a, b in pairwise(self.ticks))
        )

    def report(self, title):
        stall = max(self.results.pop("longest stall, drawing aside"))
        times = "; ".join(f"{name} {statistics.median(t):.2f}" for name, t in self.results.items())
        print(
            f"{title}: {times}; longest stall, drawing aside {stall:.2f}; {memory():.2f} GB",
            flush=True,
        )
        self.results.clear()


def memory():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e9


def measure(watch, files):
    from PySide6.QtCore import QPoint
    from PySide6.QtTest import QTest

    from tests.viewer.driving import LEFT, PLAIN, drop

    window = watch.window
    scene, wind = window.stage.scene, window.docks.wind
    view = scene.plotter
    for turn in range(ROUNDS):
        path = Path(files[turn % len(files)])
        os.utime(path)
        watch.time(
            lambda path=path: drop(window, path),
            pressure=lambda picture: True,
            streamlines=lambda picture: picture.panes[0].streamlines,
            refined=lambda picture: picture.finished,
        )
        watch.time(lambda: wind.yaw.setValue(wind.yaw.value() + 1), yaw=lambda picture: True)
        watch.time(lambda: wind.speed.setValue(wind.speed.value() + 1), speed=lambda picture: True)

        start, watch.frames = scene.handles.position_of(0).toPoint(), []
        QTest.mousePress(view, LEFT, PLAIN, start)
        for step in range(1, 60):
            QTest.mouseMove(view, start + QPoint(3 * step, 0))
            watch.pause(0.016)
        updates = {picture: when for when, picture in reversed(watch.frames)}
        watch.results["between box updates"] += [
            b - a for a, b in pairwise(sorted(updates.values())[1:])
        ]
        watch.time(
            lambda at=start + QPoint(180, 0): QTest.mouseRelease(view, LEFT, PLAIN, at),  # noqa: B008
            released=lambda picture: picture.finished,
        )

        watch.frames = []
        QTest.mousePress(view, LEFT, PLAIN, QPoint(20, 20))
        for step in range(1, 16):
            QTest.mouseMove(view, QPoint(20 + 2 * step, 20))
            watch.pause(0.001)
        watch.results["orbit frame"] += [b[0] - a[0] for a, b in pairwise(watch.frames)]
        QTest.mouseRelease(view, LEFT, PLAIN, QPoint(50, 20))
        watch.pause(0.3)


def stress(watch):
    from tests.helpers import SALOON
    from tests.viewer.random_actions import random_actions

    with TemporaryDirectory() as folder:
        actions, busy, rested = random_actions(watch.window, Path(folder), seed=1), [], []
        for _ in range(8):
            for _ in islice(actions, 100):
                watch.pause(0.08)
            busy.append(memory())
            watch.time(lambda: watch.window.open_files([SALOON]))
            watch.pause(0.5)
            rested.append(memory())
        for title, sizes in (
            ("After each 100 random actions", busy),
            ("Then with one car", rested),
        ):
            print(f"{title}:", ", ".join(f"{size:.2f}" for size in sizes), "GB")


def main(groups, launched):
    from smart_viewer.cli import new_application
    from smart_viewer.window import MainWindow
    from tests.viewer.driving import drop

    application = new_application()
    window = MainWindow(remembers=False)
    window.show()
    watch = Stopwatch(application, window)
    watch.run_until(lambda: window.windowHandle().isExposed() and watch.ticks)
    responsive = time.time() - float(launched)
    watch.run_until(lambda: window.stage.scene)
    loaded = time.time() - float(launched)
    watch.watch_frames()
    watch.pause(1)
    stall = max(b - a for a, b in pairwise(watch.ticks))
    print(
        f"Launch: responsive {responsive:.2f}; model loaded {loaded:.2f}; "
        f"longest stall, drawing aside {stall:.2f}; an unseen first frame {watch.drawing:.2f}"
    )
    groups = json.loads(groups)
    watch.time(lambda: drop(window, Path(groups[0][-1])), pressure=lambda picture: True)
    watch.report("The first file, of 100,000 triangles")
    for files in groups:
        measure(watch, files)
        watch.report(f"{int(Path(files[0]).stem.split('-')[-1]):,} triangles")
    stress(watch)
    window.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
