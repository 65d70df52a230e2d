"""How much the tunnel's answer changes when its mesh moves by half a cell.

python tests/benchmarks/remeshing_noise.py RESOLUTION VEHICLE_NUMBER...
"""

import sys
from unittest.mock import patch

import numpy as np

from smart_core.analysis.metrics import relative_l2
from smart_core.conditions import Conditions
from smart_core.geometry.body import Geometry
from smart_core.geometry.placement import Placement
from smart_core.truth import solved_flow
from smart_core.tunnel import meshing
from smart_core.tunnel.solver import solve
from smart_core.vehicles.catalogue import vehicle

REYNOLDS = 9e6


def main(resolution, *numbers):
    shifted = meshing.DOMAIN + np.array([meshing.RESOLUTIONS[resolution].surface_cell / 2, 0, 0])
    for number in numbers:
        mesh = vehicle(int(number)).mesh
        geometry = Geometry.prepare(number, mesh, Placement.fit(mesh.bounds, "m", "+x", "+z", None))
        first = solve(
            geometry, Conditions.at_reynolds(REYNOLDS, geometry.placement.length), resolution
        )
        with patch.object(meshing, "DOMAIN", shifted):
            second = solve(
                geometry, Conditions.at_reynolds(REYNOLDS, geometry.placement.length), resolution
            )
        cp = np.array([solved_flow(case, geometry).surface[:, 0] for case in (second, first)])
        print(
            f"vehicle {number}: Cd {first.forces.cd:.3f} and {second.forces.cd:.3f}, "
            f"Cl {first.forces.cl:.3f} and {second.forces.cl:.3f}, "
            f"Cp differs by {relative_l2(*cp[:, np.isfinite(cp).all(axis=0)]):.1%}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
