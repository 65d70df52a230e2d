"""Boundary conditions and numerics: steady k-omega SST at unit speed and unit length."""

from typing import Any

from smart_core.conditions import wind_direction
from smart_core.tunnel.openfoam import foam_text

# Fields are averaged over, and written after, each window of this many iterations.
WINDOW = 20
MOST_ITERATIONS = 300
TURBULENCE_INTENSITY = 0.005
EDDY_VISCOSITY_RATIO = 5.0
# Times the wind. In the first iterations, the still air in a crevice, as under a faceted tyre, can
# jump to hundreds and take the whole run with it.
MOST_SPEED = 4.0


def initial_fields(yaw: float, reynolds: float) -> dict[str, dict[str, Any]]:
    """The files of the `0` folder. The ground moves with the air; wheels do not turn."""
    energy = 1.5 * TURBULENCE_INTENSITY**2
    eddy_viscosity = EDDY_VISCOSITY_RATIO / reynolds

    def field(dimensions: str, value: Any, **patches: str) -> dict[str, Any]:
        uniform = f"uniform {foam_text(value)}"
        boundary = {
            name: {"type": kind, "value": uniform, "inletValue": uniform}
            for name, kind in patches.items()
        }
        constraints = {kind: {"type": kind} for kind in ("symmetryPlane", "cyclic")}
        return {
            "dimensions": f"[{dimensions} 0 0 0 0]",
            "internalField": uniform,
            "boundaryField": constraints | boundary,
        }

    def carried(dimensions: str, value: Any, ground: str, body: str) -> dict[str, Any]:
        return field(
            dimensions, value, inlet="fixedValue", outlet="inletOutlet", ground=ground, body=body
        )

    free, spalding = "zeroGradient", "nutUSpaldingWallFunction"
    return {
        "U": carried("0 1 -1", wind_direction(yaw), "fixedValue", "noSlip"),
        "k": carried("0 2 -2", energy, "kqRWallFunction", "kqRWallFunction"),
        "omega": carried(
            "0 0 -1", energy / eddy_viscosity, "omegaWallFunction", "omegaWallFunction"
        ),
        "p": field("0 2 -2", 0, inlet=free, outlet="fixedValue", ground=free, body=free),
        "nut": field(
            "0 2 -1",
            eddy_viscosity,
            inlet="calculated",
            outlet="calculated",
            ground=spalding,
            body=spalding,
        ),
    }


def fluid(reynolds: float) -> dict[str, dict[str, Any]]:
    """The files of the `constant` folder."""
    return {
        "transportProperties": {"transportModel": "Newtonian", "nu": 1 / reynolds},
        "turbulenceProperties": {"simulationType": "RAS", "RAS": {"RASModel": "kOmegaSST"}},
        "fvOptions": {"cap": {"type": "limitVelocity", "selectionMode": "all", "max": MOST_SPEED}},
    }


def control(reference_area: float) -> dict[str, Any]:
    averaged = {"mean": True, "prime2Mean": False, "base": "iteration"}
    on_write = {"libs": ["fieldFunctionObjects"], "writeControl": "writeTime", "log": False}
    return {
        "application": "simpleFoam",
        "startFrom": "startTime",
        "startTime": 0,
        "stopAt": "endTime",
        "endTime": MOST_ITERATIONS,
        "deltaT": 1,
        "writeControl": "timeStep",
        "writeInterval": WINDOW,
        "writeFormat": "binary",
        "runTimeModifiable": False,
        "functions": {
            "forces": {
                "type": "forceCoeffs",
                "libs": ["forces"],
                "patches": ["body"],
                "coefficients": ["Cd", "Cl"],
                "rho": "rhoInf",
                "rhoInf": 1,
                "magUInf": 1,
                "lRef": 1,
                "Aref": reference_area,
                "CofR": (0.5, 0, 0),
                "dragDir": (1, 0, 0),
                "liftDir": (0, 0, 1),
            },
            "shear": {"type": "wallShearStress", "patches": ["body"], **on_write},
            "average": {
                "type": "fieldAverage",
                "restartOnOutput": True,
                "fields": ["U", averaged, "p", averaged, "wallShearStress", averaged],
                **on_write,
            },
        },
    }


SCHEMES = {
    "ddtSchemes": {"default": "steadyState"},
    "gradSchemes": {
        "default": "Gauss linear",
        "grad(U)": "cellLimited Gauss linear 1",
        "unlimited": "Gauss linear",
    },
    "divSchemes": {
        "default": "none",
        "div(phi,U)": "bounded Gauss linearUpwindV unlimited",
        "div(phi,k)": "bounded Gauss upwind",
        "div(phi,omega)": "bounded Gauss upwind",
        "div((nuEff*dev2(T(grad(U)))))": "Gauss linear",
    },
    "laplacianSchemes": {"default": "Gauss linear limited 0.5"},
    "interpolationSchemes": {"default": "linear"},
    "snGradSchemes": {"default": "limited 0.5"},
    "wallDist": {"method": "meshWave"},
}

_MULTIGRID = {"solver": "GAMG", "smoother": "GaussSeidel", "tolerance": 1e-7, "relTol": 0.1}
_SMOOTHER = {"solver": "smoothSolver", "smoother": "GaussSeidel", "tolerance": 1e-9, "relTol": 0.1}

SOLUTION = {
    "solvers": {"p": _MULTIGRID, "Phi": _MULTIGRID | {"relTol": 0.01}, '"(U|k|omega)"': _SMOOTHER},
    "SIMPLE": {"consistent": True, "nNonOrthogonalCorrectors": 0},
    "potentialFlow": {"nNonOrthogonalCorrectors": 2},
    "relaxationFactors": {"equations": {"U": 0.9, '"(k|omega)"': 0.7}},
}
