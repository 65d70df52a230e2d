"""A restless user, for the stress test and its benchmark."""

import shutil

import numpy as np

from smart_core import assets
from smart_core.analysis.box import Box
from smart_core.conditions import Conditions
from smart_viewer.picture import PLOTS
from tests.viewer.driving import drop


def random_actions(window, folder, seed=0):
    """Yields after each one, without waiting for any result."""
    random = np.random.default_rng(seed)
    cars, spoilers = sorted(assets.EXAMPLES.iterdir()), sorted(assets.SPOILERS.iterdir())
    model = shutil.copy(assets.MODEL, folder / "other.safetensors")
    bad = [folder / f"bad.{suffix}" for suffix in ("stl", "safetensors", "h5", "vtu", "smart")]
    for path in bad:
        path.write_bytes(b"solid cut")

    def pick(options):
        return options[random.integers(len(options))]

    def drag_box():
        corner = random.uniform([-0.3, -0.3, 0], [1.2, 0.1, 0.2])
        for held in (True, True, False):
            corner = corner + 0.02
            window.change(box=Box.between(corner, corner + 0.4), dragging=held)

    def pick_row():
        rows = window.docks.designs.rows
        rows.setCurrentCell(random.integers(max(rows.rowCount(), 1)), 0)

    actions = (
        lambda: drop(window, pick(cars)),
        lambda: drop(window, *spoilers[: random.integers(2, 4)]),
        lambda: drop(window, assets.CORPUS / "case-0018.h5"),
        lambda: drop(window, pick(bad)),
        lambda: window.add_variants([pick([*spoilers, bad[0]])]),
        lambda: drop(window, model),
        lambda: window.change(model=None),
        lambda: window.change(conditions=Conditions(yaw=float(random.integers(-9, 9)))),
        lambda: window.change(compare=pick(("nothing", "truth", "baseline"))),
        lambda: window.show_as(slice=bool(random.integers(2)), plot=pick(("", *PLOTS[:3]))),
        lambda: window.commands.actions[pick(("Undo", "Redo"))].trigger(),
        drag_box,
        pick_row,
    )
    while True:
        pick(actions)()
        yield
