import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smart_core import SmartError
from smart_core.geometry.clouds import triangulated
from smart_core.geometry.shapes import unit
from tests.helpers import as_trimesh


@settings(max_examples=4)
@given(st.integers(0, 1000), st.sampled_from([0.01, 1.0, 4000.0]))
def test_points_on_a_ball_get_its_surface_at_any_scale(seed, radius):
    points = radius * (unit(np.random.default_rng(seed).normal(size=(3000, 3))) + 7)
    assert as_trimesh(triangulated(points)).area == pytest.approx(4 * np.pi * radius**2, rel=0.03)


def test_a_regular_grid_is_covered_once_and_a_narrow_gap_stays_open():
    x, y, z = np.meshgrid(np.linspace(0, 1, 51), np.linspace(0, 1, 51), [0, 0.05])
    surface = as_trimesh(triangulated(np.column_stack([x.ravel(), y.ravel(), z.ravel()])))
    within = (np.abs(surface.triangles_center[:, :2] - 0.5) < 0.4).all(axis=1)
    assert surface.area_faces[within].sum() == pytest.approx(2 * 0.8**2, rel=0.01)
    assert np.abs(surface.face_normals[within, 2]).min() > 0.99


def test_repeated_points_count_once():
    corners = np.random.default_rng(0).random((8, 3))
    with pytest.raises(SmartError, match="its 8 distinct points are too few"):
        triangulated(np.tile(corners, (1000, 1)))
