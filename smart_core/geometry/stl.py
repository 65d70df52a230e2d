"""Reading STL. The libraries' readers return an empty or partial mesh for a cut-off file."""

import re

import numpy as np

from smart_core.errors import SmartError
from smart_core.geometry.shapes import Mesh, welded

_HEADER_BYTES = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])
_VERTEX = re.compile(rb"[\r\n][ \t]*vertex[ \t]([^\r\n]*)")
_TEXT_CHUNK = 2**24


def parse_stl(data: bytes) -> Mesh:
    # Binary files often start with "solid" too, but their triangle count holds a zero byte.
    is_text = b"\0" not in data[:512] and b"solid" in data[:512].lower()
    return welded(_text_triangles(data) if is_text else _binary_triangles(data))


def _binary_triangles(data: bytes) -> np.ndarray:
    if len(data) < _HEADER_BYTES or b"\0" not in data[:4096]:
        raise SmartError("not an STL file")
    claimed = int.from_bytes(data[80:_HEADER_BYTES], "little")
    held = (len(data) - _HEADER_BYTES) // _FACET.itemsize
    if held != claimed:
        raise SmartError(
            f"cut off, or not an STL file: its header claims {claimed:,} triangles "
            f"and it holds {held:,}"
        )
    return np.frombuffer(data, _FACET, claimed, _HEADER_BYTES)["corners"]


def _text_triangles(data: bytes) -> np.ndarray:
    ending = data[-1024:].lower()
    if b"endsolid" not in ending.rpartition(b"endfacet")[2]:
        raise SmartError("cut off: the text does not end with 'endsolid'")
    parts, facets, start = [], 0, 0
    while start < len(data):
        end = data.find(b"\n", start + _TEXT_CHUNK)
        end = len(data) if end < 0 else end
        text = data[start:end].lower()
        facets += text.count(b"endloop")
        parts.append(_numbers(_VERTEX.findall(text)))
        start = end
    corners = np.concatenate(parts)
    if len(corners) != 3 * facets:
        raise SmartError(f"damaged: its {facets:,} facets have {len(corners):,} vertices")
    return corners.reshape(-1, 3, 3)


def _numbers(lines: list[bytes]) -> np.ndarray:
    try:
        return np.array(b" ".join(lines).split(), dtype=float).reshape(len(lines), 3)
    except ValueError as error:
        raise SmartError(f"a vertex is not three plain numbers ({error})") from error
