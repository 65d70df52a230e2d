from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smart_core import SmartError
from smart_core.geometry.inference import infer_placement
from smart_core.geometry.placement import AXES, METRES_PER_UNIT, Placement, PlacementOptions
from smart_core.geometry.polydata import from_polydata, to_polydata
from smart_core.geometry.shapes import Mesh, joined
from smart_core.vehicles.bluff import BluffDesign, build_bluff
from smart_core.vehicles.catalogue import vehicle
from tests.helpers import as_mesh, as_trimesh, brick, save

ORIENTATIONS = [(flow, up) for flow, up in product(AXES, AXES) if flow[1] != up[1]]


def exported(mesh, units, flow, up, shift=0):
    rotation = Placement(units, flow, up).rotation
    return Mesh((mesh.vertices + shift) @ rotation / METRES_PER_UNIT[units], mesh.faces)


def infer(surrogate, mesh, **stated):
    return infer_placement(mesh, PlacementOptions(**stated), surrogate.model.atlas)


@given(axes=st.sampled_from(ORIENTATIONS), size=st.floats(0.01, 1e4), shift=st.floats(-50, 50))
def test_a_placement_is_a_rotation_and_maps_back(axes, size, shift):
    vertices = (brick().vertices + shift) * size
    placement = Placement.fit(Mesh(vertices, brick().faces).bounds, "m", *axes, 0.04)
    placed = placement.to_body(vertices)
    assert np.linalg.det(placement.rotation) == pytest.approx(1)
    assert placed.min(axis=0)[[0, 2]] == pytest.approx([0, 0.04], abs=1e-5)
    assert placed[:, 0].max() == pytest.approx(1, abs=1e-5)
    assert placement.to_file(placed) == pytest.approx(vertices, abs=1e-5 * size)


@pytest.mark.parametrize(("index", "axes"), list(enumerate(ORIENTATIONS)))
def test_orientation_and_units_are_found(surrogate, saloon, index, axes):
    units = ("m", "mm", "in")[index % 3]
    found = infer(surrogate, exported(saloon, units, *axes, shift=7))
    placement = found.placement
    assert (placement.units, placement.flow_axis, placement.up_axis) == (units, *axes)
    assert not found.doubts


def test_a_body_that_is_alike_both_ways_round_asks(surrogate, tmp_path):
    path = save(exported(brick(), "m", "+y", "+z"), tmp_path / "brick.stl")
    with pytest.raises(SmartError, match=r"brick.stl: .*--flow-axis"):
        surrogate.predict(path)
    assert surrogate.predict(path, flow_axis="-y", up_axis="+z").cd > 0


@pytest.mark.parametrize(("lowest", "expected"), [(0.03, 0.03), (0.0, 0.05), (-3, 0.05)])
def test_a_body_without_wheels_is_not_put_on_the_floor(surrogate, lowest, expected):
    mesh = build_bluff(BluffDesign(clearance=lowest))
    placement = infer(surrogate, mesh).placement
    assert lowest - placement.origin[2] == pytest.approx(expected, abs=1e-3)


def test_a_car_without_wheels_or_a_ground_gets_a_cars_clearance(surrogate):
    mesh = vehicle(9102).mesh
    found = infer(surrogate, Mesh(mesh.vertices + np.array([0, 0, 7]), mesh.faces))
    assert found.placement.clearance == pytest.approx(0.025)


def test_what_is_stated_is_kept(surrogate, saloon):
    stated = {"units": "ft", "flow_axis": "-x", "up_axis": "+z", "ride_height": 0.1}
    found = infer(surrogate, saloon, **stated)
    assert (found.placement.units, found.placement.flow_axis) == ("ft", "-x")
    assert found.placement.place(saloon).bounds[0, 2] * found.placement.length == pytest.approx(0.1)
    assert not found.assumptions


@pytest.mark.parametrize(
    "stated",
    [{"units": "yd"}, {"up_axis": "z"}, {"flow_axis": "+x", "up_axis": "-x"}, {"ride_height": -1}],
)
def test_bad_options_are_refused(stated):
    with pytest.raises(SmartError):
        PlacementOptions(**stated)


EXPORTS = {
    "turned, shifted and in mm": lambda mesh: exported(mesh, "mm", "-z", "+y", shift=3.3),
    "in inches": lambda mesh: exported(mesh, "in", "+y", "+z"),
    "subdivided": lambda mesh: as_mesh(as_trimesh(mesh).subdivide()),
    "reversed and reordered": lambda mesh: Mesh(mesh.vertices, mesh.faces[::-1, ::-1]),
    "with an interior": lambda mesh: joined([mesh, brick((1.6, -0.4, 0.4), (2.8, 0.4, 0.9))]),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_one_car_has_one_drag_however_it_is_exported(
    surrogate, saloon, saloon_flow, tmp_path, export
):
    flow = surrogate.predict(save(EXPORTS[export](saloon), tmp_path / "car.stl"))
    assert flow.cd == pytest.approx(saloon_flow.cd, abs=0.002)


@pytest.mark.parametrize("capped", [False, True])
def test_a_half_model_is_mirrored(surrogate, tmp_path, capped):
    whole = build_bluff(BluffDesign())
    surface = to_polydata(whole)
    half = (
        surface.clip_closed_surface(normal="y", origin=(0, 0, 0))
        if capped
        else surface.clip("y", origin=(0, 0, 0))
    )
    flow = surrogate.predict(save(from_polydata(half.triangulate()), tmp_path / "half.stl"))
    assert "half model" in flow.geometry.description
    expected = surrogate.predict(save(whole, tmp_path / "whole.stl"))
    assert flow.geometry.ride_height == pytest.approx(0.05)
    assert flow.cd == pytest.approx(expected.cd, abs=0.002)


def test_flat_geometry_is_refused(surrogate, tmp_path):
    tilted = Mesh(np.array([[0, 0, 0], [4, 0, 1], [4, 2, 2.0]]), np.array([[0, 1, 2]]))
    with pytest.raises(SmartError, match=r"sheet.stl: .*flat"):
        surrogate.predict(save(tilted, tmp_path / "sheet.stl"), force=True)
