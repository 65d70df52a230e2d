"""One parser a file format. Each works on bytes, so a file cannot lead to any other file."""

from collections.abc import Callable
from functools import partial
from io import BytesIO, StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from smart_core.errors import SmartError
from smart_core.geometry.placement import METRES_PER_UNIT
from smart_core.geometry.shapes import Mesh, joined
from smart_core.geometry.step import step_to_glb, step_units
from smart_core.geometry.stl import parse_stl

_3MF_UNITS = {"meter": "m", "centimeter": "cm", "millimeter": "mm", "inch": "in", "foot": "ft"}
_NO_FACES = np.empty((0, 3), dtype=np.int32)


class Parsed(NamedTuple):
    mesh: Mesh  # a point cloud has no faces
    units: str | None = None  # where the file states them


def _stl(data: bytes) -> Parsed:
    return Parsed(parse_stl(data))


def _scene(kind: str, data: bytes) -> Parsed:
    import trimesh

    scene = trimesh.load_scene(BytesIO(data), kind, process=False, skip_materials=True)
    parts = []
    for node in scene.graph.nodes_geometry:
        transform, name = scene.graph[node]
        part = scene.geometry[name]
        if isinstance(part, trimesh.Trimesh | trimesh.PointCloud):
            vertices = trimesh.transform_points(part.vertices, transform)
            parts.append(Mesh(vertices, np.reshape(getattr(part, "faces", _NO_FACES), (-1, 3))))
    mesh = joined(parts) if parts else Mesh(np.empty((0, 3)), _NO_FACES)
    # glTF is in metres by its specification, but exporters ignore that, so size decides.
    return Parsed(mesh, _3MF_UNITS.get(str(scene.units)) if kind == "3mf" else None)


def _plain_text(data: bytes) -> str:
    return StringIO(data.decode("utf-8-sig", errors="replace"), newline=None).read()


def _obj(data: bytes) -> Parsed:
    text = _plain_text(data)
    parsed = _scene("obj", text.encode())
    # OBJ has no counts and no end mark. A cut leaves half a line, and vertices without faces.
    listed = text.count("\nv ") + text.startswith("v ")
    if not text.endswith("\n") and len(np.unique(parsed.mesh.faces)) < listed:
        raise SmartError("cut off: it ends within a line, and some vertices have no face")
    return parsed


def _ply(data: bytes) -> Parsed:
    header, _, body = data.partition(b"end_header")
    if b"format ascii" in header:
        data = _plain_text(data).encode()
        counts = [line.split() for line in header.splitlines() if line.startswith(b"element")]
        claimed, held = sum(int(words[2]) for words in counts), len(body.strip().splitlines())
        if held < claimed:
            raise SmartError(f"cut off: its header claims {claimed:,} rows and it holds {held:,}")
    return _scene("ply", data)


def _step(data: bytes) -> Parsed:
    in_metres, units = _scene("glb", step_to_glb(data)).mesh, step_units(data)
    return Parsed(Mesh(in_metres.vertices / METRES_PER_UNIT[units], in_metres.faces), units)


def _vtk(suffix: str, data: bytes) -> Parsed:
    import pyvista as pv

    from smart_core.geometry.polydata import from_polydata, strict_reading

    with TemporaryDirectory() as folder:
        path = Path(folder) / f"mesh{suffix}"
        path.write_bytes(data)
        with strict_reading():
            dataset = pv.get_reader(path).read()
    surface = dataset.extract_surface(algorithm=None).triangulate()
    if not surface.n_faces:
        return Parsed(Mesh(np.array(dataset.points), _NO_FACES))
    return Parsed(from_polydata(surface))


PARSERS: dict[str, Callable[[bytes], Parsed]] = {
    ".stl": _stl,
    ".obj": _obj,
    ".ply": _ply,
    ".glb": partial(_scene, "glb"),
    ".3mf": partial(_scene, "3mf"),
    ".vtp": partial(_vtk, ".vtp"),
    ".vtk": partial(_vtk, ".vtk"),
    ".step": _step,
    ".stp": _step,
}
