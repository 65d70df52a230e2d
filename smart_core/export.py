"""A flow as files for ParaView, in the CAD file's own coordinates and in SI units."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyvista as pv
from vtkmodules.util.vtkAlgorithm import VTKPythonAlgorithmBase
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
from vtkmodules.vtkIOXML import vtkXMLImageDataWriter

from smart_core.analysis.box import WHOLE_CAR, Box, preset_boxes
from smart_core.errors import SmartError
from smart_core.files import atomic_path
from smart_core.flow import Flow
from smart_core.geometry.polydata import to_polydata
from smart_core.geometry.shapes import Mesh, compacted
from smart_core.geometry.skin import Skin

BOX_POINTS = 150_000
PIECE_POINTS = 400_000
# Written beside the fields, so that a file says what it is and can come back as ground truth.
STATED = ("origin", "trust", "speed", "yaw", "density", "units", "flow_axis", "up_axis")


def write_surface(flow: Flow, path: Path) -> None:
    placement, dynamic_pressure = flow.geometry.placement, flow.conditions.dynamic_pressure
    skin = Skin(flow.geometry)
    values = skin.spread(flow.surface)
    faces: np.ndarray = skin.mesh.regular_faces
    faces = faces[np.isfinite(values[faces, 0]).all(axis=1)]
    known, used = compacted(Mesh(placement.to_file(skin.mesh.points), faces))
    surface, values = to_polydata(known), values[used]
    surface["Cp"] = values[:, 0]
    surface["p"] = dynamic_pressure * values[:, 0]
    if "shear" in flow.field.fields:
        surface["Cf"] = placement.vectors_to_file(values[:, 1:])
        surface["wall_shear"] = dynamic_pressure * surface["Cf"]
    _label(surface, flow)
    with atomic_path(path) as draft:
        surface.save(draft)


def write_box(flow: Flow, path: Path, box: Box | None = None, points: int = BOX_POINTS) -> None:
    """In pieces, so that any number of points takes the same memory."""
    placement = flow.geometry.placement
    box = box or preset_boxes(flow.geometry.mesh.bounds, placement.floor)[WHOLE_CAR]
    low, high = np.sort(placement.to_file(box.corners), axis=0)
    counts = (box.counts(points) @ np.abs(placement.rotation)).astype(int)
    source = _Grid(low, (high - low) / (counts - 1), counts, lambda image: _fill(image, flow))
    writer = vtkXMLImageDataWriter()
    writer.SetInputConnection(source.GetOutputPort())
    writer.SetNumberOfPieces(math.ceil(counts.prod() / PIECE_POINTS))
    writer.SetCompressionLevel(1)
    writer.SetHeaderTypeToUInt64()
    writer.EncodeAppendedDataOff()
    with atomic_path(path) as draft:
        writer.SetFileName(str(draft))
        with pv.vtk_verbosity("off"):
            writer.Write()
        if source.failure:
            raise source.failure
        if writer.GetErrorCode():
            raise SmartError(f"{path}: cannot be written; is the disk full?")


class _Grid(VTKPythonAlgorithmBase):
    """Makes whichever piece of an image VTK asks for."""

    def __init__(
        self,
        origin: np.ndarray,
        spacing: np.ndarray,
        counts: np.ndarray,
        fill: Callable[[pv.ImageData], None],
    ) -> None:
        super().__init__(nInputPorts=0, nOutputPorts=1, outputType="vtkImageData")
        self._origin, self._spacing, self._counts, self._fill = origin, spacing, counts, fill
        self.failure: BaseException | None = None

    def RequestInformation(self, request: Any, inputs: Any, outputs: Any) -> int:
        about = outputs.GetInformationObject(0)
        about.Set(Pipeline.WHOLE_EXTENT(), [int(i) for n in self._counts for i in (0, n - 1)], 6)
        about.Set(vtkImageData.ORIGIN(), self._origin.tolist(), 3)
        about.Set(vtkImageData.SPACING(), self._spacing.tolist(), 3)
        about.Set(self.CAN_PRODUCE_SUB_EXTENT(), 1)
        return 1

    def RequestData(self, request: Any, inputs: Any, outputs: Any) -> int:
        image = pv.ImageData(origin=self._origin, spacing=self._spacing)
        image.SetExtent(outputs.GetInformationObject(0).Get(Pipeline.UPDATE_EXTENT()))
        try:
            if not self.failure:
                self._fill(image)
        except BaseException as error:  # VTK would print it and go on, to leave a wrong file
            self.failure = error
        vtkImageData.GetData(outputs).ShallowCopy(image)
        return int(not self.failure)


def _fill(image: pv.ImageData, flow: Flow) -> None:
    placement = flow.geometry.placement
    values = flow.volume(placement.to_body(image.points))
    image["U"] = flow.conditions.speed * placement.vectors_to_file(np.nan_to_num(values[:, 1:]))
    image["air"] = np.isfinite(values[:, 0]).astype(np.uint8)
    if "air_pressure" in flow.field.fields:
        image["Cp"] = np.nan_to_num(values[:, 0])
        image["p"] = flow.conditions.dynamic_pressure * image["Cp"]
    _label(image, flow)


def _label(dataset: pv.DataSet, flow: Flow) -> None:
    facts = flow.summary
    for key in STATED:
        if key in facts:
            # VTK's text arrays hold only ASCII.
            text = isinstance(facts[key], str) and facts[key].encode("ascii", "replace").decode()
            dataset.field_data[key] = [text or float(facts[key])]
