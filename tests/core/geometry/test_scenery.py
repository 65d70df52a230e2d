import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from smart_core.geometry.placement import AXES, Placement
from smart_core.geometry.polydata import decimated
from smart_core.geometry.scenery import without_scenery
from smart_core.geometry.shapes import Mesh, joined
from smart_core.vehicles.bluff import BluffDesign, build_bluff
from tests.helpers import as_mesh, as_trimesh, brick, save

FRAMES = [Placement("m", flow, up) for flow in AXES for up in AXES if flow[1] != up[1]]


def sheet(start, end, half_width, height):
    corners = [(x, y, height) for x in (start, end) for y in (-half_width, half_width)]
    return Mesh(np.array(corners, dtype=float), np.array([[0, 1, 2], [1, 3, 2]]))


def speck(*centre):
    return brick(np.subtract(centre, 0.01), np.add(centre, 0.01))


def turntable():
    return as_mesh(trimesh.creation.cylinder(3.2, 0.1).apply_translation((2.4, 0, -0.05)))


SCENERY = {
    "shadow": [sheet(-0.3, 5.2, 1.3, 0.01)],
    "shadow smaller than the car": [sheet(0.2, 4.7, 1.0, 0.002)],
    "meshed road": [as_mesh(as_trimesh(sheet(-5, 15, 5, 0)).subdivide_to_size(0.5))],
    "turntable": [turntable()],
    "specks": [speck(6, 0, 0.5), speck(2, 0, -0.25), speck(40, 10, 3)],
    "sliver": [Mesh(np.array([[2.0, 0, 1], [9, 0, 1]]), np.array([[0, 1, 1]]))],
    "all": [sheet(-0.3, 5.2, 1.3, 0.01), sheet(-50, 50, 50, 0), speck(6, 0, 0.5)],
    "tunnel": [brick((-10, -5, -0.01), (25, 5, 6))],
}


@pytest.fixture(scope="module")
def car(saloon):
    return decimated(saloon, 4000)


@pytest.mark.parametrize("kind", SCENERY)
@given(frame=st.sampled_from(FRAMES), scale=st.sampled_from([1, 1000]))
def test_scenery_is_left_out_in_any_axes_and_units(car, kind, frame, scale):
    whole = joined([car, *SCENERY[kind]])
    vertices = whole.vertices @ frame.rotation * scale
    body, left_out = without_scenery(Mesh(vertices, whole.faces))
    assert np.array_equal(body.vertices, vertices[: len(car.vertices)])
    assert np.array_equal(body.faces, car.faces)
    assert left_out


def test_a_road_that_shares_a_vertex_with_a_tyre_is_left_out(car):
    whole, tyre = joined([car, sheet(-5, 15, 5, car.bounds[0, 2])]), car.vertices[:, 2].argmin()
    rim = len(car.vertices) + np.array([0, 1, 3, 2])
    fan = np.column_stack([np.full(4, tyre), rim, np.roll(rim, 1)])
    body, left_out = without_scenery(Mesh(whole.vertices, np.vstack([car.faces, fan])))
    assert body.bounds == pytest.approx(car.bounds, abs=1e-3)
    assert left_out == ["without a ground plane"]


def test_a_bodys_own_parts_are_kept(car):
    ahmed = as_trimesh(build_bluff(BluffDesign()))
    open_below = Mesh(ahmed.vertices, ahmed.faces[ahmed.face_normals[:, 2] > -0.999])
    low, high = ahmed.bounds
    stilts = [
        brick((x, y, 0), (x + 0.03, y + 0.03, 0.06)) for x in (0.2, 0.7) for y in (-0.17, 0.14)
    ]
    for parts in (
        [car, brick((4.95, -0.8, 1.2), (5.2, 0.8, 1.22))],  # a wing without pylons
        [car, brick((3.5, 0.5, 1), (3.505, 0.505, 2.8))],  # an aerial
        [car, sheet(0.1, 4.8, 0.9, 0.1)],  # an undertray
        [open_below, sheet(low[0] + 0.1, high[0], high[1] - 1e-3, low[2])],
        [brick(), *stilts],
        [brick(), brick((0.4, -0.05, 0.1), (0.5, 0.05, 0.2))],
    ):
        whole = joined(parts)
        assert without_scenery(whole) == (whole, [])


def test_a_car_on_its_shadow_has_its_own_drag(surrogate, saloon, saloon_flow, tmp_path):
    flow = surrogate.predict(save(joined([saloon, *SCENERY["shadow"]]), tmp_path / "car.stl"))
    assert flow.cd == pytest.approx(saloon_flow.cd, abs=1e-4)
    assert "without a ground plane" in flow.summary["assumptions"]
