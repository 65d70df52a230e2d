"""Tessellating STEP. OpenCASCADE prints to standard output, so it gets a process of its own."""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from smart_core.errors import SmartError

_CONVERT = "import cascadio; cascadio.step_to_glb('in.step', 'out.glb', tol_angular=0.15)"
_UNIT_MARKS = {
    "in": rb"CONVERSION_BASED_UNIT\s*\(\s*'INCH",
    "ft": rb"CONVERSION_BASED_UNIT\s*\(\s*'FOOT",
    "mm": rb"\.MILLI\.\s*,\s*\.METRE",
    "cm": rb"\.CENTI\.\s*,\s*\.METRE",
}


def step_to_glb(data: bytes) -> bytes:
    """In metres, whatever unit the file states."""
    if b"END-ISO-10303-21" not in data[-4096:]:
        raise SmartError("cut off, or not a STEP file")
    if b"DOCUMENT_FILE" in data:
        raise SmartError("refers to parts in other files; export the assembly as one file")
    with TemporaryDirectory() as folder:
        source, result = Path(folder, "in.step"), Path(folder, "out.glb")
        source.write_bytes(data)
        run = subprocess.run([sys.executable, "-c", _CONVERT], cwd=folder, capture_output=True)
        if run.returncode or b"Incorrect syntax" in run.stdout or not result.exists():
            raise SmartError("damaged, or a STEP file with no surfaces")
        return result.read_bytes()


def step_units(data: bytes) -> str:
    return next((units for units, mark in _UNIT_MARKS.items() if re.search(mark, data, re.I)), "m")
