"""Building Embree's index of a mesh through its C interface.

The embreex wrapper casts rays quickly, but copies a mesh number by number and builds with the
interpreter held. For a large mesh that takes five times as long, and freezes a window.
"""

import ctypes
from ctypes import c_int, c_size_t, c_uint, c_void_p
from functools import cache
from importlib.metadata import files

import numpy as np
from embreex.rtcore_scene import EmbreeScene

from smart_core.geometry.shapes import Mesh

# From Embree 4's headers.
_TRIANGLES = 0
_INDEX_BUFFER, _VERTEX_BUFFER = (0, 0, 0x5003), (1, 0, 0x9003)  # type, slot, format
_SIGNATURES: dict[str, tuple] = {
    "rtcGetSceneDevice": (c_void_p, c_void_p),
    "rtcGetDeviceError": (c_int, c_void_p),
    "rtcReleaseDevice": (None, c_void_p),
    "rtcNewGeometry": (c_void_p, c_void_p, c_int),
    "rtcSetNewGeometryBuffer": (c_void_p, c_void_p, c_int, c_uint, c_int, c_size_t, c_size_t),
    "rtcCommitGeometry": (None, c_void_p),
    "rtcAttachGeometry": (c_uint, c_void_p, c_void_p),
    "rtcReleaseGeometry": (None, c_void_p),
    "rtcCommitScene": (None, c_void_p),
}


class _SceneObject(ctypes.Structure):
    """An EmbreeScene, as the wrapper declares it for other extensions in rtcore_scene.pxd."""

    _fields_ = (
        ("head", ctypes.c_byte * object.__basicsize__),
        ("handle", c_void_p),
        ("is_committed", c_int),
        ("device", c_void_p),
    )


def indexed(mesh: Mesh) -> EmbreeScene:
    embree, scene = _library(), EmbreeScene(robust=True)
    if not len(mesh.faces):
        return scene
    handle = _SceneObject.from_address(id(scene)).handle
    device = embree.rtcGetSceneDevice(handle)
    triangles = embree.rtcNewGeometry(device, _TRIANGLES)
    try:
        _fill(triangles, _VERTEX_BUFFER, mesh.vertices, ctypes.c_float)
        _fill(triangles, _INDEX_BUFFER, mesh.faces, c_uint)
        embree.rtcCommitGeometry(triangles)
        embree.rtcAttachGeometry(handle, triangles)
        embree.rtcCommitScene(handle)
        if error := embree.rtcGetDeviceError(device):
            raise MemoryError(f"Embree could not index the mesh (error {error})")
    finally:
        embree.rtcReleaseGeometry(triangles)
        embree.rtcReleaseDevice(device)
    scene.is_committed = 1
    return scene


def _fill(geometry: int, buffer: tuple[int, int, int], rows: np.ndarray, kind: type) -> None:
    """Embree owns the copy, so it lasts as long as the scene."""
    row_bytes = 3 * ctypes.sizeof(kind)
    address = _library().rtcSetNewGeometryBuffer(geometry, *buffer, row_bytes, len(rows))
    if not address:
        raise MemoryError("Embree has no room for the mesh")
    np.ctypeslib.as_array(ctypes.cast(address, ctypes.POINTER(kind)), rows.shape)[:] = rows


@cache
def _library() -> ctypes.CDLL:
    """The copy of Embree that the wrapper ships, and has loaded already."""
    if EmbreeScene.__basicsize__ != ctypes.sizeof(_SceneObject):
        raise ImportError("this release of embreex is not supported; install embreex 4.4.0")
    path = next(file for file in files("embreex") or () if "embree4" in file.name)
    library = ctypes.CDLL(str(path.locate()))
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library
