"""From files on disk to one checked mesh."""

import gzip
from collections.abc import Sequence
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from smart_core.errors import SmartError, naming
from smart_core.geometry.formats import PARSERS, Parsed
from smart_core.geometry.placement import METRES_PER_UNIT
from smart_core.geometry.shapes import Mesh, compacted, joined

MOST_BYTES = 2 * 2**30  # about 43 million triangles of binary STL
_TOO_LARGE = f"larger than the limit of {MOST_BYTES // 2**30} GiB"
_GZIP_CHUNK = 2**24


def read_mesh(path: Path) -> Parsed:
    with naming(path):
        kind = Path(path.name.lower().removesuffix(".gz")).suffix
        try:
            if kind not in PARSERS and path.is_file():
                raise SmartError(f"not a known mesh format ({', '.join(PARSERS)}, or gzip of one)")
            data = _contents(path)
            if not data:
                raise SmartError("the file is empty and holds no triangles")
            mesh, units = PARSERS[kind](data)
            return Parsed(_checked(mesh), units)
        except (SmartError, MemoryError):
            raise
        except OSError as error:
            raise SmartError(f"cannot be read ({error.strerror or error})") from error
        except Exception as error:  # the libraries' parsers raise anything on a damaged file
            raise SmartError(f"damaged, or not a {kind[1:].upper()} file ({error!r})") from error


def read_assembly(paths: Sequence[Path]) -> Parsed:
    """Several files that share one coordinate system, as one body."""
    parts = [read_mesh(path) for path in paths]
    if len({len(part.mesh.faces) > 0 for part in parts}) > 1:
        raise SmartError(f"{paths[0]}: an assembly cannot mix point clouds with meshes")
    stated = {part.units for part in parts}
    if len(stated) == 1:
        return Parsed(joined([part.mesh for part in parts]), stated.pop())
    if None in stated:
        raise SmartError(
            f"{paths[0]}: only some files of this assembly state their units; export all alike"
        )
    in_metres = [Mesh(m.vertices * METRES_PER_UNIT[str(units)], m.faces) for m, units in parts]
    return Parsed(joined(in_metres), "m")


def _contents(path: Path) -> bytes:
    if path.stat().st_size > MOST_BYTES:
        raise SmartError(_TOO_LARGE)
    if not path.is_file():
        raise SmartError("not a file")
    if path.suffix.lower() == ".3mf":
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                raise SmartError(f"{_TOO_LARGE} when unpacked")
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    with gzip.open(path) as file:
        # Measured first, since a small archive can unpack to any size.
        while file.read(_GZIP_CHUNK):
            if file.tell() > MOST_BYTES:
                raise SmartError(f"{_TOO_LARGE} when unpacked")
        file.seek(0)
        return file.read()


def _checked(mesh: Mesh) -> Mesh:
    """The mesh less the vertices that no triangle uses, which would spoil its bounds."""
    vertices, faces = mesh.vertices, mesh.faces
    if not len(vertices):
        raise SmartError("holds no triangles")
    if len(faces):
        if faces.min() < 0 or faces.max() >= len(vertices):
            raise SmartError("damaged: a triangle refers to a vertex that is not there")
        mesh = compacted(mesh)[0]
    if not np.isfinite(mesh.vertices).all():
        raise SmartError("holds coordinates that are NaN or infinite")
    return mesh
