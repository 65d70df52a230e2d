import numpy as np
import pytest
import pyvista as pv
import trimesh

from smart_core import SmartError, assets
from smart_core.analysis.metrics import relative_l2
from smart_core.conditions import Conditions
from smart_core.geometry.placement import Placement
from smart_core.geometry.shapes import MIRROR, Mesh, joined
from smart_core.truth import solved_flow
from smart_core.vehicles.bluff import BluffDesign, build_bluff
from tests.helpers import SALOON, as_mesh, as_trimesh, brick, save, wing


def test_an_ahmed_body_has_a_stagnation_point_a_recirculation_and_its_drag(surrogate, tmp_path):
    flow = surrogate.predict(save(build_bluff(BluffDesign()), tmp_path / "ahmed.stl"), speed=40)
    peak = flow.surface[:, 0].argmax()
    assert flow.surface[peak, 0] == pytest.approx(1, abs=0.15)
    assert flow.geometry.sample.points[peak, 0] < 0.01
    assert flow.velocity([[1.044 + 0.06, 0, 0.14]])[0, 0] < 0
    assert flow.cd == pytest.approx(0.285, rel=0.2)
    assert flow.trust.level == "inside"


@pytest.mark.parametrize("index", assets.SHOWCASES)
def test_predictions_resemble_held_out_cfd(surrogate, corpus, index):
    truth = solved_flow(corpus.read(assets.case_name(index)))
    flow = surrogate.flow(truth.geometry, truth.conditions)
    assert relative_l2(flow.surface[:, 0], truth.surface[:, 0]) < 0.4
    assert flow.cd == pytest.approx(truth.cd, rel=0.15)
    assert (flow.field.origin, truth.field.origin) == (
        "SMART prediction",
        "CFD (OpenFOAM simpleFoam)",
    )


def test_the_same_input_gives_the_same_answer(surrogate, saloon_flow):
    assert (surrogate.predict(SALOON).surface == saloon_flow.surface).all()


def test_side_force_follows_the_yaw(surrogate):
    right, left = (surrogate.predict(SALOON, yaw=yaw) for yaw in (10, -10))
    assert right.forces.cs > 0.1
    assert left.forces.cs == pytest.approx(-right.forces.cs, rel=0.04)
    assert right.velocity([[-99, 0, 1]])[0] == pytest.approx([29.54, 5.21, 0], abs=0.01)


def test_a_mirrored_file_in_a_mirrored_wind_gives_the_mirrored_flow(surrogate, saloon, tmp_path):
    lopsided = joined([saloon, brick((3, 0.2, 1.3), (3.6, 0.6, 1.7))])
    flow, image = (
        surrogate.predict(
            save(Mesh(lopsided.vertices * [1, side, 1], lopsided.faces), tmp_path / f"{side}.stl"),
            yaw=6 * side,
        )
        for side in (1, -1)
    )
    assert (image.cd, image.forces.cs) == pytest.approx((flow.cd, -flow.forces.cs), abs=1.5e-3)
    points = np.random.default_rng(0).uniform([-1, -2, 0], [8, 2, 2], (500, 3))
    assert (
        relative_l2(
            (image.velocity(points * MIRROR) * MIRROR).ravel(), flow.velocity(points).ravel()
        )
        < 0.01
    )


def test_points_and_velocities_are_in_the_files_own_axes_and_units(
    surrogate, saloon, saloon_flow, tmp_path
):
    rotation = Placement("mm", "-z", "+y").rotation
    turned = Mesh(1000 * saloon.vertices @ rotation, saloon.faces)
    flow = surrogate.predict(save(turned, tmp_path / "turned.stl"))
    points = np.array([[-0.5, 0.2, 0.4], [2.5, 0, 1.8], [5.5, 0.3, 0.6]])
    expected = saloon_flow.velocity(points) @ rotation
    assert flow.velocity(1000 * points @ rotation) == pytest.approx(expected, abs=0.5)


def test_a_raised_body_keeps_its_points_so_drag_changes_smoothly(surrogate, tmp_path):
    path = save(build_bluff(BluffDesign()), tmp_path / "ahmed.stl")
    low, high = (surrogate.predict(path, ride_height=metres) for metres in (0.04, 0.0405))
    leading = (flow.geometry.sample.points[:200] for flow in (high, low))
    rise = np.subtract(*leading) * low.geometry.placement.length
    assert np.median(np.abs(rise - [0, 0, 0.0005])) < 1e-6
    assert high.cd == pytest.approx(low.cd, abs=0.001)


def test_there_is_no_flow_inside_the_body_or_under_the_ground(saloon_flow):
    solid = [[2.3, 0, 0.7], [9, 0, -1]]
    assert (saloon_flow.velocity(solid) == 0).all()
    assert np.isnan(saloon_flow.pressure(solid)).all()
    assert saloon_flow.velocity(np.empty((0, 3))).shape == (0, 3)
    with pytest.raises(SmartError, match="finite"):
        saloon_flow.velocity([[0, np.nan, 0]])


@pytest.mark.parametrize("path", sorted(assets.EXAMPLES.iterdir()), ids=lambda path: path.stem)
def test_the_examples_are_ordinary_vehicles(surrogate, path):
    flow = surrogate.predict(path)
    assert flow.trust.level != "outside"
    assert 0.2 < flow.cd < 0.6


def test_what_the_model_has_not_seen_needs_force(surrogate, saloon, tmp_path):
    upper = saloon.faces[saloon.vertices[saloon.faces, 2].min(axis=1) > 0.45]
    for path, conditions, cause in (
        (save(wing(), tmp_path / "wing.stl"), {}, "unlike any"),
        (save(Mesh(saloon.vertices, upper), tmp_path / "shell.stl"), {}, "too open"),
        (SALOON, {"yaw": 40}, "yaw 40°"),
    ):
        with pytest.raises(SmartError, match=f"{path.name}: .*{cause}.*--force"):
            surrogate.predict(path, **conditions)
        assert surrogate.predict(path, **conditions, force=True).trust.level == "outside"


@pytest.mark.parametrize("degrees", [-20, 35])
def test_a_car_that_is_turned_in_its_file_is_told_so(surrogate, saloon, tmp_path, degrees):
    turn = trimesh.transformations.rotation_matrix(np.radians(degrees), [0, 0, 1])[:3, :3]
    path = save(Mesh(saloon.vertices @ turn, saloon.faces), tmp_path / "car.stl")
    with pytest.raises(SmartError, match=f"turned by about {abs(degrees)}°"):
        surrogate.predict(path)


def test_two_cars_in_one_file_are_told_so(surrogate, saloon, tmp_path):
    both = joined([saloon, Mesh(np.add(saloon.vertices, [0, 3, 0]), saloon.faces)])
    with pytest.raises(SmartError, match="several bodies that stand apart"):
        surrogate.predict(save(both, tmp_path / "cars.stl"))


def teapot():
    pot = trimesh.creation.revolve(
        [[0, 0], [0.3, 0], [0.4, 0.15], [0.28, 0.42], [0.05, 0.46], [0.05, 0.52], [0, 0.52]]
    )
    spout = trimesh.creation.cylinder(0.04, segment=[[0.3, 0, 0.15], [0.65, 0, 0.42]])
    handle = trimesh.creation.torus(
        0.14, 0.025, transform=trimesh.transformations.rotation_matrix(np.pi / 2, [1, 0, 0])
    )
    return [pot, spout, handle.apply_translation([-0.42, 0, 0.24])]


def motorbike():
    wheels = [
        trimesh.creation.cylinder(0.31, segment=[[x, -0.07, 0.31], [x, 0.07, 0.31]])
        for x in (0.31, 1.75)
    ]
    frame, rider, bars = (
        trimesh.creation.box(bounds=bounds)
        for bounds in (
            [[0.3, -0.2, 0.3], [1.9, 0.2, 0.85]],
            [[0.8, -0.28, 0.5], [1.35, 0.28, 1.4]],
            [[0.5, -0.38, 0.9], [0.9, 0.38, 1.0]],
        )
    )
    return [*wheels, frame, rider, bars]


@pytest.mark.parametrize("parts", [teapot, motorbike])
def test_what_is_no_car_is_outside_and_not_ambiguous(surrogate, parts, tmp_path):
    with pytest.raises(SmartError, match=r"unlike any.*--force"):
        surrogate.predict(save(joined([*map(as_mesh, parts())]), tmp_path / "thing.stl"))


def test_intervals_widen_with_the_distance_from_the_training_set(surrogate, saloon_flow):
    def width(yaw):
        flow = surrogate.flow(saloon_flow.geometry, Conditions(yaw=yaw))
        return np.ptp(flow.interval("cd")) / flow.cd, np.ptp(flow.interval("cl"))

    assert (np.diff([width(yaw) for yaw in (0, 17, 40)], axis=0) > 0).all()


def test_many_small_parts_put_a_car_at_the_edge(surrogate, saloon, saloon_flow, tmp_path):
    side = saloon.bounds[1, 1] - 0.12
    ribs = [brick((x, -side, 0.1), (x + 0.04, side, 0.3)) for x in np.arange(0.3, 4.2, 0.12)]
    flow = surrogate.predict(save(joined([saloon, *ribs]), tmp_path / "ribbed.stl"))
    assert (saloon_flow.trust.level, flow.trust.level) == ("inside", "edge")
    assert any("small parts" in reason for reason in flow.trust.reasons)
    assert flow.trust.margin("cd", 1) > saloon_flow.trust.margin("cd", 1)


def test_a_point_cloud_gives_nearly_its_meshs_flow_and_says_what_it_is(surrogate, tmp_path):
    mesh = build_bluff(BluffDesign())
    points = trimesh.sample.sample_surface(as_trimesh(mesh), 40_000, seed=0)[0]
    pv.PolyData(points).save(tmp_path / "cloud.ply")
    flow = surrogate.predict(tmp_path / "cloud.ply")
    assert flow.cd == pytest.approx(surrogate.predict(save(mesh, tmp_path / "a.stl")).cd, rel=0.1)
    assert flow.trust.level == "edge"
    pv.PolyData(points[:50]).save(tmp_path / "few.ply")
    with pytest.raises(SmartError, match=r"few.ply: a point cloud with no faces"):
        surrogate.predict(tmp_path / "few.ply")


def test_a_dense_cloud_keeps_its_wheel_wells_and_its_drag(surrogate, tmp_path):
    car = assets.EXAMPLES / "pickup.ply"
    points = trimesh.sample.sample_surface(trimesh.load_mesh(car), 150_000, seed=0)[0]
    pv.PolyData(points).save(tmp_path / "cloud.ply")
    cloud, mesh = map(surrogate.predict, (tmp_path / "cloud.ply", car))
    areas = [flow.geometry.sample.wetted_area for flow in (cloud, mesh)]
    assert areas[0] == pytest.approx(areas[1], rel=0.02)
    assert cloud.cd == pytest.approx(mesh.cd, rel=0.07)


@pytest.mark.parametrize("bad", [{"speed": 0}, {"speed": np.nan}, {"density": -1}, {"yaw": np.nan}])
def test_bad_conditions_are_named(surrogate, bad):
    with pytest.raises(SmartError, match=next(iter(bad))):
        surrogate.predict(SALOON, **bad)
