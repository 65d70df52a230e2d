import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree

from smart_core.geometry.rays import RayCaster
from smart_core.geometry.shapes import Mesh, joined, spread_directions
from smart_core.geometry.skin import LONGEST_EDGE, Skin
from smart_core.geometry.wetted import VOLUME, in_air
from smart_core.vehicles.bluff import BluffDesign, build_bluff
from tests.helpers import as_mesh, as_trimesh, brick, prepared

CENTRE = np.array([0.5, 0, 0.6])


def ball():
    sphere = trimesh.creation.icosphere(4, radius=0.5)
    return Mesh(sphere.vertices + CENTRE, np.array(sphere.faces))


def test_a_sphere_has_its_areas_and_outward_normals():
    sample = prepared(ball()).sample
    assert sample.wetted_area == pytest.approx(np.pi, rel=0.005)
    assert sample.frontal_area == pytest.approx(np.pi / 4, rel=0.005)
    assert np.abs(sample.normals - 2 * (sample.points - CENTRE)).max() < 0.06


@pytest.mark.parametrize("count", [256, 2048, 16384])
def test_every_leading_part_is_even(count):
    points = prepared(ball()).sample.first(count).points
    gaps = KDTree(points).query(ball().vertices)[0]
    # Random points would leave gaps of about 1.6 spacings.
    assert gaps.max() < 1.3 * np.sqrt(np.pi / count)


@settings(max_examples=5)
@given(seed=st.integers(0, 2**16))
def test_tessellation_winding_order_and_interior_change_nothing(seed):
    random = np.random.default_rng(seed)
    finer = as_mesh(as_trimesh(brick()).subdivide().subdivide())
    faces = random.permutation(finer.faces)
    faces = np.where(random.random((len(faces), 1)) < 0.5, faces, faces[:, ::-1])
    seat = brick((0.2, -0.1, 0.1), (0.8, 0.1, 0.3))
    messy = prepared(joined([Mesh(finer.vertices, faces), seat, brick()])).sample
    clean = prepared(brick()).sample
    assert np.abs(messy.points - clean.points).max() < 1e-5
    assert np.abs(messy.normals - clean.normals).max() < 1e-5


@pytest.mark.parametrize(("real", "whole"), [(np.float32, np.int32), (np.float64, np.int64)])
def test_a_caster_has_its_own_copy_of_any_kind_of_array(real, whole):
    mesh = ball()
    vertices, faces = np.asfortranarray(mesh.vertices, real), mesh.faces.astype(whole)[::-1]
    caster = RayCaster(Mesh(vertices, faces))
    vertices[:], faces[:] = 0, 0
    hits = caster.first_hits(np.tile(CENTRE, (50, 1)), spread_directions(50))
    assert hits.points == pytest.approx(CENTRE + spread_directions(50) / 2, abs=1e-3)


def test_a_mesh_without_triangles_stops_no_ray():
    caster = RayCaster(Mesh(ball().vertices, ball().faces[:0]))
    assert not caster.crosses(CENTRE[None], CENTRE[None] + 1)[0]


def test_a_small_hole_does_not_wet_the_inside():
    shell = ball()
    holed = prepared(Mesh(shell.vertices, shell.faces[8:]))
    assert holed.sample.wetted_area == pytest.approx(np.pi, rel=0.01)
    assert not holed.in_air(CENTRE[None])[0]


def test_overlapping_parts_count_only_their_outside():
    halves = joined([brick(high=(0.7, 0.2, 0.35)), brick(low=(0.3, -0.2, 0.05))])
    assert prepared(halves).sample.wetted_area == pytest.approx(1.64, rel=0.005)


def test_a_shell_without_a_floor_is_two_sided():
    shell = as_trimesh(brick())
    lidless = Mesh(shell.vertices, shell.faces[shell.face_normals[:, 2] > -0.5])
    assert prepared(lidless).two_sided > 0.9
    assert prepared(brick()).two_sided == 0


def test_in_air_agrees_with_the_solid():
    points = np.random.default_rng(0).uniform(-0.1, 1.2, (4000, 3)) - [0, 0.55, 0]
    radii = np.linalg.norm(points - CENTRE, axis=1)
    clear = np.abs(radii - 0.5) > 0.002
    expected = (radii > 0.5) & (points[:, 2] > 0)
    assert (prepared(ball()).in_air(points) == expected)[clear].all()


def test_symmetry_is_told_from_one_mirror():
    assert prepared(brick()).is_symmetric()
    mirror = brick((0.3, 0.1, 0.35), (0.35, 0.18, 0.4))
    assert not prepared(joined([brick(), mirror])).is_symmetric()


def test_the_skin_of_twelve_triangles_carries_a_smooth_field_and_no_interior():
    geometry = prepared(joined([brick(), brick((0.2, -0.1, 0.15), (0.8, 0.1, 0.25))]))
    skin = Skin(geometry)
    corners = skin.mesh.points[skin.mesh.regular_faces]
    assert (
        np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max() <= LONGEST_EDGE * 1.01
    )
    assert skin.mesh.area == pytest.approx(1.64, rel=1e-3)
    wave = skin.spread(np.sin(6 * geometry.sample.points[:, 0]))
    assert np.abs(wave - np.sin(6 * skin.mesh.points[:, 0])).max() < 0.06


@pytest.mark.parametrize("winding", [1, -1])
@pytest.mark.parametrize("thickness", [0, 0.003])
def test_each_side_of_a_thin_plate_shows_its_own_value(thickness, winding):
    plate = brick((0.5, -0.15, 0.3), (0.503, 0.15, 0.5))
    if not thickness:
        plate = Mesh(plate.vertices, plate.faces[as_trimesh(plate).face_normals[:, 0] < -0.5])
    body = joined([brick(), plate])
    geometry = prepared(Mesh(body.vertices, body.faces[:, ::winding]))
    skin = Skin(geometry)
    x, y, z = skin.mesh.points.T
    within = (np.abs(y) < 0.13) & (z > 0.38) & (z < 0.48)
    shown = skin.spread(geometry.sample.normals)
    behind = x[within] > 0.5 + thickness / 2
    assert 0.4 < behind.mean() < 0.6
    assert np.abs(shown[within, 0] - np.where(behind, 1, -1)).max() < 0.05
    for side, x in ((-1, 0.5), (1, 0.5 + thickness)):
        read = geometry.nearest_sample_point(np.array([x, 0.05, 0.43]), np.array([side, 0, 0]))
        assert geometry.sample.normals[read, 0] == pytest.approx(side)


def test_the_drag_of_a_pressure_that_follows_the_normal_round_a_nose_has_no_bias():
    def cp(normals):
        return np.where(normals[:, 0] < 0, 2.25 * normals[:, 0] ** 2 - 1.25, -0.2)

    errors = []
    for sizes in np.random.default_rng(0).uniform((0.24, 0.3, 0.02), (0.3, 0.45, 0.1), (12, 3)):
        mesh = build_bluff(BluffDesign(1, *sizes, 0.2, 0.09))
        faces, geometry = as_trimesh(mesh), prepared(mesh)
        exact = cp(faces.face_normals) @ (faces.face_normals[:, 0] * faces.area_faces)
        measured = cp(geometry.sample.normals) @ geometry.drag_areas
        errors.append((measured - exact) / geometry.sample.frontal_area)
    assert abs(np.mean(errors)) < 0.0025


@pytest.mark.parametrize("gap", [0.01, 0.03, 0.05, 0.09])
def test_a_second_skin_behind_the_nose_does_not_take_its_pressure(gap):
    nose, rest = brick(high=(0.003, 0.2, 0.35)), brick(low=(0.003 + gap, -0.2, 0.05))
    # The gap is open only from below.
    lid = brick((0, -0.2, 0.34), (0.1, 0.2, 0.35))
    sides = [brick((0, y, 0.05), (0.1, y + 0.01, 0.35)) for y in (-0.2, 0.19)]
    geometry = prepared(joined([nose, rest, lid, *sides]))
    on_nose = geometry.sample.points[:, 0] < 0.001
    facing_the_wind = -geometry.drag_areas[on_nose].sum()
    assert facing_the_wind == pytest.approx(geometry.sample.frontal_area, rel=0.025)


def test_a_leaky_cabin_has_no_specks_of_air():
    walls = as_trimesh(brick()).subdivide_to_size(0.03)
    hole = np.linalg.norm(walls.triangles_center - [1, 0.1, 0.2], axis=1) < 0.045
    caster = RayCaster(Mesh(walls.vertices, walls.faces[~hole]))
    cabin = np.random.default_rng(0).uniform((0.05, -0.15, 0.1), (0.8, 0.15, 0.3), (4000, 3))
    assert in_air(caster, cabin, VOLUME).mean() < 0.001
