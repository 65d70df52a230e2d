"""How often orientation and units are found unaided: 24 orientations in m, mm and inches.

python tests/benchmarks/placement.py CAD_FILE_OR_VEHICLE_NUMBER...

A file's own placement, as inferred, is printed and taken as right.
"""

import sys
from collections import Counter
from itertools import product
from pathlib import Path

from smart_core import Surrogate
from smart_core.geometry.inference import infer_placement
from smart_core.geometry.placement import AXES, METRES_PER_UNIT, Placement, PlacementOptions
from smart_core.geometry.polydata import decimated
from smart_core.geometry.reading import read_mesh
from smart_core.geometry.shapes import Mesh
from smart_core.vehicles.catalogue import vehicle


def upright(name, atlas):
    if name.isdecimal():
        return decimated(vehicle(int(name)).mesh, 20_000)
    mesh = read_mesh(Path(name)).mesh
    placement = infer_placement(mesh, PlacementOptions(), atlas).placement
    print(f"{name}: {placement.units}, flow {placement.flow_axis}, up {placement.up_axis}")
    return Mesh(mesh.vertices @ placement.rotation.T * METRES_PER_UNIT[placement.units], mesh.faces)


def main(*names):
    atlas, total = Surrogate.load().model.atlas, Counter()
    for name in names:
        mesh, outcomes = upright(name, atlas), Counter()
        for units, flow, up in product(("m", "mm", "in"), AXES, AXES):
            if flow[1] != up[1]:
                turn = Placement(units, flow, up).rotation / METRES_PER_UNIT[units]
                exported = Mesh(mesh.vertices @ turn, mesh.faces)
                found = infer_placement(exported, PlacementOptions(), atlas)
                placed = found.placement
                right = (placed.units, placed.flow_axis, placed.up_axis) == (units, flow, up)
                outcomes["asks" if found.doubts else "right" if right else "wrong"] += 1
        print(f"{name}: {dict(outcomes)}")
        total += outcomes
    print(f"In all: {dict(total)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
