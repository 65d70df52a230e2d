"""Puts Project Chrono's production vehicles on their wheels, for `validate.py --vehicles`.

python tests/benchmarks/production_cars.py CHRONO/data/vehicle OUT [--without-wheels]
"""

import argparse
from pathlib import Path

import numpy as np

from smart_core.geometry.clues import with_image
from smart_core.geometry.polydata import write_mesh
from smart_core.geometry.reading import read_mesh
from smart_core.geometry.shapes import Mesh, joined

# The folder; its body, tyre and rim; then the hubs' front and rear x, y and z, in metres.
VEHICLES = {
    "audi": ("audi", "audi_chassis audi_tire audi_rim", (1.441, -1.48, 0.8, 0.13)),
    "sedan": ("sedan", "sedan_chassis_vis sedan_tire sedan_rim", (1.388, -1.388, 0.8, 0.13)),
    "bmw_e90": (
        "bmw",
        "chassis/bmw_e90_chassis tire/bmw_e90_front_Tire wheel/bmw_e90_front_Wheel",
        (0, -2.757, 0.75, 0),
    ),
    "cherokee": ("jeep", "JeepCherokee Cherokee_Tire Cherokee_Wheel", (0, -2.578, 0.74, 0)),
    "patrol": ("Nissan_Patrol", "suv_chassis suv_tire suv_rim", (0.005, -3.264, 0.96, 0)),
    "microbus": ("VW_microbus", "van_chassis van_tire van_rim", (-0.04, -2.4, 0.71, 0)),
    "city_bus": ("citybus", "CityBus_Vis CityBusTire CityBusRim", (0, -7.184, 1.1, 0.545)),
    "g_class": ("gclass", "G500long gd250_tire gd250_rim", (0, -2.85, 0.7325, 0)),
    "uaz_469": ("uaz", "uaz469_chassis uaz_tire uaz_rim", (0, -2.38, 0.7325, 0)),
    "uaz_bus": ("uaz", "uazbus_chassis uaz_tire uaz_rim", (0, -2.3, 0.7325, 0)),
}


def assembled(folder, parts, hubs, with_wheels):
    body, *wheel = (read_mesh(folder / f"{part}.obj").mesh for part in parts.split())
    wheel, (*axles, side, height) = joined(wheel), hubs
    places = np.array([(x, side, height) for x in axles])
    left = joined([Mesh(wheel.vertices + place, wheel.faces) for place in places])
    car = joined([body, with_image(left, 1, 0.0)]) if with_wheels else body
    # Nose upwind, with the tyres on z = 0.
    turned = (car.vertices - (0, 0, left.bounds[0, 2])) * (-1, -1, 1)
    return Mesh(turned.astype(np.float32), car.faces)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--without-wheels", action="store_true", help="at the same ride height")
    arguments = parser.parse_args()
    for name, (folder, parts, hubs) in VEHICLES.items():
        mesh = assembled(arguments.data / folder, parts, hubs, not arguments.without_wheels)
        write_mesh(mesh, arguments.out / f"{name}{'_body' * arguments.without_wheels}.stl")


if __name__ == "__main__":
    main()
