"""The tunnel's walls and the mesh between them, in body lengths."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from smart_core.conditions import wind_direction

DOMAIN = np.array([[-2.4, -2.4, 0.0], [6.4, 2.4, 2.4]])
BODY_LEVEL = 5


@dataclass(frozen=True)
class Resolution:
    background_cell: float
    edge_levels: int  # further halvings at sharp edges and small parts

    @property
    def surface_cell(self) -> float:
        return self.background_cell / 2**BODY_LEVEL


RESOLUTIONS = {"coarse": Resolution(0.4, 0), "standard": Resolution(0.8 / 3, 1)}


# The mesh snaps to the CAD's own long, sharp edges only. Letting snappyHexMesh find edges itself
# turns tight curves into ragged corners, which adds drag and remeshing noise.
SHARP_EDGES = {
    "body.stl": {
        "extractionMethod": "extractFromSurface",
        "includedAngle": 130,
        "trimFeatures": {"minLen": 0.05},
        "subsetFeatures": {"nonManifoldEdges": False, "openEdges": False},
    }
}


def block_mesh(resolution: Resolution, half: bool) -> dict[str, Any]:
    low, high = DOMAIN.copy()
    if half:
        low[1] = 0
    cells = np.round((high - low) / resolution.background_cell).astype(int)
    corners = [(x, y, z) for z, y, x in product(*zip(low[::-1], high[::-1], strict=True))]

    def patch(kind: str, face: tuple[int, ...], **entries: str) -> dict[str, Any]:
        return {"type": kind, "faces": [face], **entries}

    # Periodic sides let a yawed stream through, and equal the mirror planes at zero yaw.
    side = "symmetryPlane" if half else "cyclic"
    patches = {
        "inlet": patch("patch", (0, 4, 6, 2)),
        "outlet": patch("patch", (1, 3, 7, 5)),
        "ground": patch("wall", (0, 2, 3, 1)),
        "roof": patch("symmetryPlane", (4, 5, 7, 6)),
        "left": patch(side, (0, 1, 5, 4), neighbourPatch="right"),
        "right": patch(side, (2, 6, 7, 3), neighbourPatch="left"),
    }
    return {
        "vertices": corners,
        "blocks": ["hex", (0, 1, 3, 2, 4, 5, 7, 6), cells.tolist(), "simpleGrading", (1, 1, 1)],
        "boundary": [item for named_patch in patches.items() for item in named_patch],
    }


def snappy_hex_mesh(
    resolution: Resolution, bounds: np.ndarray, inside: np.ndarray, yaw: float
) -> dict[str, Any]:
    # Most of a coarse mesh's excess drag arises ahead of the nose, so the finest cells reach out.
    nose = np.array([bounds[0], [0.2, *bounds[1, 1:]]])
    boxes = {
        BODY_LEVEL: _box(nose, yaw, margin=0.05, wake=0),
        BODY_LEVEL - 1: _box(bounds, yaw, margin=0.04, wake=0.5),
        BODY_LEVEL - 2: _box(bounds, yaw, margin=0.14, wake=1.1),
        BODY_LEVEL - 3: _box(bounds, yaw, margin=0.35, wake=2.0),
    }
    geometry = {f"level{level}": box for level, box in boxes.items()}
    regions = {f"level{level}": {"mode": "inside", "levels": [(1, level)]} for level in boxes}
    # Refining by distance also finds a body that slips between the background's cell centres.
    regions["body"] = {"mode": "distance", "levels": [(resolution.surface_cell, BODY_LEVEL)]}
    surface_levels = (BODY_LEVEL, BODY_LEVEL + resolution.edge_levels)
    return {
        "castellatedMesh": True,
        "snap": True,
        "addLayers": True,
        "mergeTolerance": 1e-6,
        "geometry": {"body.stl": {"type": "triSurfaceMesh", "name": "body"}, **geometry},
        "castellatedMeshControls": {
            "maxLocalCells": 4_000_000,
            "maxGlobalCells": 4_000_000,
            "minRefinementCells": 0,
            "nCellsBetweenLevels": 2,
            "features": [{"file": '"body.eMesh"', "level": 0}],
            "refinementSurfaces": {
                "body": {"level": surface_levels, "patchInfo": {"type": "wall"}}
            },
            "resolveFeatureAngle": 60,
            "refinementRegions": regions,
            "locationInMesh": (-2.01, 0.51, 1.01),
            "locationsOutsideMesh": inside.tolist(),
            "useLeakClosure": True,
            "allowFreeStandingZoneFaces": False,
        },
        "snapControls": {
            "nSmoothPatch": 3,
            "tolerance": 2.0,
            "nSolveIter": 15,
            "nRelaxIter": 4,
            "nFeatureSnapIter": 5,
            "implicitFeatureSnap": False,
            "explicitFeatureSnap": True,
            "multiRegionFeatureSnap": False,
        },
        "addLayersControls": {
            "layers": {"body": {"nSurfaceLayers": 2}},
            "relativeSizes": True,
            "expansionRatio": 1.3,
            "finalLayerThickness": 0.45,
            "minThickness": 0.05,
            "nGrow": 0,
            "featureAngle": 80,
            "slipFeatureAngle": 30,
            "nRelaxIter": 3,
            "nSmoothSurfaceNormals": 1,
            "nSmoothNormals": 3,
            "nSmoothThickness": 4,
            "maxFaceThicknessRatio": 0.5,
            "maxThicknessToMedialRatio": 0.3,
            "minMedialAxisAngle": 90,
            "nBufferCellsNoExtrude": 0,
            "nLayerIter": 20,
        },
        "meshQualityControls": {
            "maxNonOrtho": 65,
            "maxBoundarySkewness": 20,
            "maxInternalSkewness": 4,
            "maxConcave": 80,
            "minVol": 1e-14,
            "minTetQuality": -1e30,
            "minArea": -1,
            "minTwist": 0.02,
            "minDeterminant": 0.001,
            "minFaceWeight": 0.05,
            "minVolRatio": 0.01,
            "minTriangleTwist": -1,
            "nSmoothScale": 4,
            "errorReduction": 0.75,
        },
    }


def _box(bounds: np.ndarray, yaw: float, margin: float, wake: float) -> dict[str, Any]:
    downwind = bounds + wake * wind_direction(yaw)
    low = np.minimum(bounds[0], downwind[0]) - margin
    high = np.maximum(bounds[1], downwind[1]) + np.array([0, margin, margin])
    return {"type": "box", "min": (low[0], low[1], -1), "max": high}
