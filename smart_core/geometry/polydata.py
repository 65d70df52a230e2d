"""Meshes as PyVista sees them."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyvista as pv
from vtkmodules.vtkFiltersCore import vtkQuadricClustering

from smart_core.errors import SmartError
from smart_core.files import atomic_path
from smart_core.geometry.clues import with_image
from smart_core.geometry.shapes import Mesh

_UNREADABLE = "cut off, or not a VTK file"


def to_polydata(mesh: Mesh) -> pv.PolyData:
    return pv.PolyData.from_regular_faces(mesh.vertices, mesh.faces)


def from_polydata(surface: pv.PolyData) -> Mesh:
    return Mesh(np.array(surface.points), np.array(surface.regular_faces))


@contextmanager
def strict_reading() -> Iterator[None]:
    """VTK reports a damaged file only in its log."""

    def is_not_vtks(record: logging.LogRecord) -> bool:
        return record.module != "observers"

    logging.root.addFilter(is_not_vtks)
    with pv.VtkErrorCatcher(send_to_logging=False) as caught, pv.vtk_verbosity("off"):
        try:
            yield
        except (OSError, RuntimeError, ValueError) as error:
            raise SmartError(_UNREADABLE) from error
        finally:
            logging.root.removeFilter(is_not_vtks)
    if caught.events:
        raise SmartError(_UNREADABLE)


def write_mesh(mesh: Mesh, path: Path) -> None:
    with atomic_path(path) as draft:
        to_polydata(mesh).save(draft)


def lightened(mesh: Mesh, most_triangles: int = 200_000, cell: float = 0.004) -> Mesh:
    """For a mesh in the body frame. Much quicker than `decimated`, and rougher."""
    if len(mesh.faces) <= most_triangles:
        return mesh
    clustering = vtkQuadricClustering()
    clustering.SetInputData(to_polydata(mesh))
    clustering.AutoAdjustNumberOfDivisionsOff()
    extent = np.ptp(mesh.bounds, axis=0)
    clustering.SetNumberOfDivisions(*np.ceil(extent / cell / max(1, extent.max() / 2)).astype(int))
    clustering.Update()
    return from_polydata(pv.PolyData(clustering.GetOutput()))


def distances_to(mesh: Mesh, points: np.ndarray) -> np.ndarray:
    measured = pv.PolyData(points).compute_implicit_distance(to_polydata(mesh))
    return np.abs(np.asarray(measured["implicit_distance"]))


def symmetrised(mesh: Mesh) -> Mesh:
    """The side at y > 0, and its mirror image."""
    half = to_polydata(mesh).clip("y", origin=(0, 0, 0), invert=False)
    return with_image(from_polydata(half.triangulate()), 1, 0.0)


def decimated(mesh: Mesh, triangles: int) -> Mesh:
    if len(mesh.faces) <= triangles:
        return mesh
    return from_polydata(to_polydata(mesh).decimate(1 - triangles / len(mesh.faces)))
