"""The wind and the pressure's scale: as described, checked against the data, or found from it."""

import math
from dataclasses import dataclass

import numpy as np

from smart_core.conditions import AIR_VISCOSITY, Conditions
from smart_core.datasets.description import UnclearError
from smart_core.datasets.raw import RawFlow, RawVolume
from smart_core.errors import SmartError
from smart_core.geometry.placement import Placement

FAR_SHARE = 0.02
MOST_PROBES = 200_000
# The air stops somewhere on any body, where Cp is 1. Sweep, a coarse mesh and compressibility
# move the highest value found, but not this far.
PEAK_QUANTILE, PEAK_RANGE = 0.9995, (0.55, 1.45)
# To choose between scales, one must fit within this factor and the next lose by as much.
CLEAR_FIT = 1.06
STRAIGHT = 0.2  # degrees; a measured angle under this is the body's own disturbance
ANGLE_TOLERANCE = 0.5


@dataclass(frozen=True)
class Scale:
    """Cp is (value - ambient) / dynamic."""

    ambient: float
    dynamic: float


def far_wind(volume: RawVolume, centre: np.ndarray) -> np.ndarray:
    return np.median(volume.velocity[_far(volume, centre)], axis=0).astype(float)


def _far(volume: RawVolume, centre: np.ndarray) -> np.ndarray:
    some = np.arange(0, len(volume.points), len(volume.points) // MOST_PROBES + 1)
    distances = np.linalg.norm(volume.points[some] - centre, axis=1)
    return some[distances >= np.quantile(distances, 1 - FAR_SHARE)]


def find_scales(raw: RawFlow, placement: Placement) -> tuple[Conditions, Scale]:
    described, centre = raw.description, raw.surface.mesh.bounds.mean(axis=0)
    wind = far_wind(raw.volume, centre) @ placement.rotation.T if raw.volume else None
    density = raw.number(described.density)
    speed, scale = _speed_and_scale(raw, wind, _ambient(raw, centre), density)
    viscosity = AIR_VISCOSITY
    if described.kinematic_viscosity is not None:
        viscosity = raw.number(described.kinematic_viscosity) * density
    settings = {name: raw.number(key) for name, key in described.parameters.items()}
    if placement.free_air:
        settings["alpha"] = _angle(raw, "alpha", wind, 2)
    yaw = _angle(raw, "yaw", wind, 1)
    return Conditions(speed, yaw, density, viscosity, tuple(settings.items())), scale


def _ambient(raw: RawFlow, centre: np.ndarray) -> float:
    if raw.description.ambient is not None:
        return raw.number(raw.description.ambient)
    if raw.surface.pressure.min() < 0:
        return 0.0
    if raw.volume and raw.volume.pressure is not None:
        return float(np.median(raw.volume.pressure[_far(raw.volume, centre)]))
    raise UnclearError(
        "its pressure is absolute, and it does not give the free stream's: set ambient"
    )


def _speed_and_scale(
    raw: RawFlow, wind: np.ndarray | None, ambient: float, density: float
) -> tuple[float, Scale]:
    described, surface = raw.description, raw.surface
    unit, speeds = described.pressure_unit, described.speed
    factors = {"kinematic": 0.5, "pascal": 0.5 * density}
    if isinstance(speeds, float | str):
        speeds = (raw.number(speeds),)
    elif wind is not None:
        measured = float(np.linalg.norm(wind))
        speeds = (min(speeds, key=lambda speed: abs(speed - measured)) if speeds else measured,)
    if surface.cp is not None and unit != "coefficient":
        slope, intercept = np.polyfit(surface.cp, surface.pressure.astype(float), 1).tolist()
        if not slope > 0:
            raise UnclearError("its pressure does not rise with its Cp: set pressure")
        # The unit then matters only to the Reynolds number, by a tenth.
        speeds = speeds or (math.sqrt(slope / factors[unit or "kinematic"]),)
        speed = min(speeds, key=lambda speed: abs(factors[unit or "pascal"] * speed**2 - slope))
        if not any(0.7 < factor * speed**2 / slope < 1.4 for factor in factors.values()):
            raise UnclearError(f"its pressure and its Cp do not fit {speed:.3g} m/s: set speed")
        options = [(speed, Scale(intercept, slope))]
    elif not speeds:
        raise UnclearError("it does not give the wind's speed: set speed")
    elif unit == "coefficient":
        options = [(speeds[0], Scale(ambient, 1.0))]
    else:
        used = {factors[unit]} if unit else set(factors.values())
        options = [(speed, Scale(ambient, f * speed**2)) for speed in speeds for f in used]
    if not all(scale.dynamic > 0 for _, scale in options):
        raise SmartError("its speed and density must be positive")

    highest = float(np.quantile(surface.pressure, PEAK_QUANTILE))
    peaks = np.array([(highest - scale.ambient) / scale.dynamic for _, scale in options])
    misfits = np.abs(np.log(peaks.clip(min=1e-9)))
    best, *others = np.argsort(misfits)
    if not PEAK_RANGE[0] < peaks[best] < PEAK_RANGE[1]:
        raise UnclearError(
            f"its highest Cp would be {peaks[best]:.3g} at {options[best][0]:.3g} m/s, where about "
            "1 is due: set speed, density, pressure_unit or ambient"
        )
    margin = math.log(CLEAR_FIT)
    if others and (misfits[best] > margin or misfits[others[0]] - misfits[best] < margin):
        raise UnclearError("its pressure fits several scales: set speed and pressure_unit")
    return options[best]


def _angle(raw: RawFlow, name: str, wind: np.ndarray | None, axis: int) -> float:
    stated, unit = getattr(raw.description, name), raw.description.angle_unit
    measured = None if wind is None else math.degrees(math.atan2(wind[axis], wind[0]))
    if stated is None:
        return round(measured, 2) if measured and abs(measured) > STRAIGHT else 0.0
    value = raw.number(stated)
    readings = {"degrees": value, "radians": math.degrees(value)}
    if unit != "unknown" or not value:
        return readings.get(unit, 0.0)
    fits = [
        r for r in readings.values() if measured is not None and abs(r - measured) < ANGLE_TOLERANCE
    ]
    if measured is None or not fits:
        raise UnclearError(
            f"it does not show what unit its {name} of {value:g} is in: set angle_unit"
        )
    return min(fits, key=lambda reading: abs(reading - measured))


def bernoulli_scale(points: np.ndarray, speeds: np.ndarray, pressure: np.ndarray) -> Scale:
    """Of a volume's pressure, from the air ahead of the nose, which has lost no energy."""
    ahead = np.flatnonzero((points[:, 0] < 0) & (points[:, 2] > 0.05))[:MOST_PROBES]
    cp, known = 1 - speeds[ahead].astype(float) ** 2, pressure[ahead].astype(float)
    if len(ahead) < 30 or not np.ptp(cp) or not np.corrcoef(cp, known)[0, 1] > 0.95:
        raise UnclearError("the unit of its volume pressure cannot be found from the air upwind")
    slope, intercept = np.polyfit(cp, known, 1).tolist()
    return Scale(intercept, slope)
