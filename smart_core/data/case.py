"""One solved flow, in the body frame and free of units."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from smart_core.analysis.forces import Coefficients
from smart_core.geometry.shapes import Mesh, SurfaceSample

SURFACE_CHANNELS = ("cp", "cf_x", "cf_y", "cf_z")
VOLUME_CHANNELS = ("cp", "u_x", "u_y", "u_z")
# What each channel is multiplied by when the body and the wind are mirrored in y.
CHANNEL_MIRROR = np.array([1, 1, -1, 1], dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    sample: SurfaceSample
    surface: np.ndarray  # SURFACE_CHANNELS at the sample's leading points
    volume_points: np.ndarray  # every leading part is a fair subsample
    volume: np.ndarray  # VOLUME_CHANNELS at those points
    parameters: dict[str, float]  # see `tunnel_parameters`
    forces: Coefficients  # from the solver's whole mesh
    length: float  # metres
    source: dict[str, Any]  # how it was solved, and what the shape is
    split: str = "train"  # train, validation or test
    mesh: Mesh | None = None  # kept with cases at full resolution

    def thinned(self, sample_points: int, surface_points: int, volume_points: int) -> "Case":
        return replace(
            self,
            sample=self.sample.first(sample_points),
            surface=self.surface[:surface_points],
            volume_points=self.volume_points[:volume_points],
            volume=self.volume[:volume_points],
            mesh=None,
        )


def tunnel_parameters(
    yaw: float, reynolds: float, resolution: str = "standard"
) -> dict[str, float]:
    """The simulation parameters that a model of the tunnel is conditioned on."""
    return {
        "yaw": float(yaw),
        "log_reynolds": float(np.log10(reynolds)),
        "fidelity": float(resolution == "standard"),
    }
