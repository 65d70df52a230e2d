"""Colour scales. They are fixed, so that any two pictures can be compared."""

from typing import NamedTuple


class Scale(NamedTuple):
    colour_map: str
    limits: tuple[float, float]


PRESSURE = Scale("RdBu_r", (-1.0, 1.0))  # Cp
SPEED = Scale("viridis", (0.0, 1.4))  # over the free stream
