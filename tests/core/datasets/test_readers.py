import shutil
from dataclasses import replace
from threading import Event

import numpy as np
import pytest
import pyvista as pv
from hypothesis import given, settings
from hypothesis import strategies as st

from smart_core import SmartError, export
from smart_core.analysis.metrics import relative_l2
from smart_core.conditions import wind_direction
from smart_core.datasets.conversion import convert
from smart_core.datasets.description import UnclearError
from smart_core.datasets.discovery import find_dataset, recognise_files
from smart_core.geometry.polydata import to_polydata
from smart_core.training.evaluation import score
from smart_core.truth import solved_flow
from smart_core.tunnel import meshing, solver
from smart_core.vehicles.bluff import BluffDesign, build_bluff
from tests import layouts
from tests.helpers import brick, prepared

ALL = ("pressure", "shear", "air_pressure", "velocity")


@pytest.fixture
def read(surrogate):
    def read(raw, **answers):
        raw = replace(raw, description=raw.description.changed(answers))
        return convert(raw, surrogate.model.atlas)[0]

    return read


def check(case, flow, tolerance=0.12):
    wind, wall = wind_direction(flow.yaw, flow.alpha), case.wall
    assert (case.conditions.speed, case.conditions.yaw, case.conditions.alpha) == pytest.approx(
        (flow.speed, flow.yaw, flow.alpha), abs=0.02
    )
    cp, cf = layouts.known_surface(wall.normals, wind)
    assert relative_l2(case.surface[:, 0], cp, wall.areas) < tolerance
    assert wall.areas.sum() == pytest.approx(case.sample.wetted_area, rel=0.05)
    if "shear" in case.fields:
        assert relative_l2(case.surface[:, 1], cf[:, 0], wall.areas) < tolerance
    if "velocity" in case.fields:
        in_file = case.placement.to_file(case.volume_points) @ case.placement.rotation.T
        cp, velocity = layouts.known_air(in_file, wind)
        assert case.volume[:, 1:] == pytest.approx(velocity, abs=2e-3)
        assert case.volume[:, 0] == pytest.approx(cp * ("air_pressure" in case.fields), abs=2e-3)


def test_an_imported_case_is_scored_by_the_forces_that_its_file_gets(surrogate, tmp_path):
    layouts.ahmedml(tmp_path)
    case, geometry = convert(*find_dataset(tmp_path), surrogate.model.atlas, most_points=500)
    flow = surrogate.flow(geometry, case.conditions)
    assert score(surrogate.model, case).predicted == pytest.approx({"cd": flow.cd, "cl": flow.cl})
    friction = flow.surface[:, 1].mean() * case.sample.wetted_area / case.sample.frontal_area
    without = score(surrogate.model, replace(case, fields=("pressure",))).predicted
    assert without["cd"] == pytest.approx(flow.cd - friction, abs=1e-4)


@pytest.mark.parametrize(
    ("layout", "title", "name", "split", "fields"),
    [
        (layouts.ahmedml, "AhmedML", "run_2", "train", ALL),
        (layouts.drivaerml, "DrivAerML", "run_2", "train", ALL),
        (layouts.windsorml, "WindsorML", "run_0", "train", ALL),
        (layouts.shapenetcar, "ShapeNetCar", "param0-1a2b", "test", ("pressure", "velocity")),
        (layouts.shift_suv, "SHIFT-SUV", "run_00003", "test", ALL),
        (layouts.shift_wing, "SHIFT-Wing", "sample_000001", "train", ALL),
        (layouts.drivaernet, "DrivAerNet++", "DrivAer_E_S_WW_WM_075", "train", ALL),
    ],
)
def test_each_published_layout_gives_the_known_flow(
    read, tmp_path, layout, title, name, split, fields
):
    flow = layout(tmp_path)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    [raw] = find_dataset(tmp_path)
    case = read(raw)
    assert (raw.description.name, case.name, case.split, case.fields) == (
        title,
        name,
        split,
        fields,
    )
    assert case.placement.free_air == (title == "SHIFT-Wing")
    check(case, flow)
    assert case.unmeshed is None
    assert recognise_files([raw.surface]) == raw
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


@pytest.mark.parametrize("half", [False, True])
def test_a_part_that_only_the_cad_has_gets_no_values(read, tmp_path, half):
    flow = layouts.ahmedml(tmp_path)
    mirrors = [to_polydata(brick((0.3, y, 0.2), (0.33, y + 0.045, 0.25))) for y in (-0.235, 0.19)]
    flow.cad().merge(mirrors).save(tmp_path / "run_2" / "ahmed_2.stl")
    if half:
        side = flow.surface("pMean", "wallShearStressMean").clip("y", invert=False)
        side.save(tmp_path / "run_2" / "boundary_2.vtp")
    truth = solved_flow(read(find_dataset(tmp_path)[0]))
    sideways = np.abs(truth.geometry.placement.to_file(truth.geometry.sample.points)[:, 1])
    assert (sideways > 0.21).sum() > 50
    assert np.isnan(truth.surface[sideways > 0.21]).all()
    assert np.isfinite(truth.surface[sideways < 0.195]).all()


def test_an_angles_unit_is_found_from_the_air_or_asked_for(read, tmp_path):
    flow = layouts.shift_wing(tmp_path, in_radians=True)
    check(read(find_dataset(tmp_path)[0]), flow)
    next(tmp_path.rglob("*.vtu")).unlink()
    with pytest.raises(UnclearError, match="angle_unit"):
        read(find_dataset(tmp_path)[0])
    check(read(find_dataset(tmp_path)[0], angle_unit="radians"), flow)


def test_a_disputed_speed_is_settled_by_the_surface_alone(read, tmp_path):
    flow = layouts.shift_suv(tmp_path)
    next(tmp_path.rglob("*.vtu")).unlink()
    check(read(find_dataset(tmp_path)[0]), flow)


@settings(max_examples=6)
@given(
    speed=st.floats(5, 80),
    density=st.sampled_from([1, 1.225]),
    ambient=st.sampled_from([0, 101325]),
    sign=st.sampled_from([-1, 1]),
    axes=st.sampled_from([("+x", "+z"), ("-z", "+y"), ("+y", "-x")]),
    on_cells=st.booleans(),
)
def test_loose_files_need_no_description(
    surrogate, tmp_path_factory, speed, density, ambient, sign, axes, on_cells
):
    flow, folder = (
        layouts.Solved(speed, density, ambient, sign, axes),
        tmp_path_factory.mktemp("cfd"),
    )
    files = {
        "air.vtu": flow.volume("Velocity", "Static Pressure", on_cells),
        "wall.vtp": flow.surface("Static Pressure", "wall-shear", on_cells),
    }
    layouts.write(folder, files)
    raw = recognise_files([folder / name for name in files])
    check(convert(raw, surrogate.model.atlas)[0], flow)


def test_what_cannot_be_recognised_is_asked_for(read, tmp_path):
    flow = layouts.Solved(25, 1.225)
    flow.surface("Druck").save(tmp_path / "wall.vtp")
    raw = recognise_files([tmp_path / "wall.vtp"])
    with pytest.raises(UnclearError, match=r"wall.vtp: .*pressure") as asked:
        read(raw)
    assert "Druck" in asked.value.arrays
    with pytest.raises(UnclearError, match="set speed"):
        read(raw, pressure="Druck")
    with pytest.raises(UnclearError, match="highest Cp"):
        read(raw, pressure="Druck", speed=90)
    check(read(raw, pressure="Druck", speed=25), flow)


def test_a_ground_is_left_out_of_the_cad_and_refused_among_the_solved_walls(read, tmp_path):
    flow, road = layouts.Solved(1), pv.Plane(center=(0.5, 0, 0), i_size=5, j_size=3).triangulate()
    road["pMean"] = np.zeros(road.n_cells)
    wall = flow.surface("pMean")
    files = {"body.stl": flow.cad() + road, "wall.vtp": wall, "walls.vtp": wall + road}
    layouts.write(tmp_path, files)
    told = {"speed": 1, "pressure_unit": "kinematic"}
    raw = replace(recognise_files([tmp_path / "wall.vtp"]), geometry=tmp_path / "body.stl")
    check(read(raw, **told), flow)
    with pytest.raises(SmartError, match=r"walls.vtp: its surface holds more than the body"):
        read(recognise_files([tmp_path / "walls.vtp"]), **told)


def test_a_half_model_is_made_whole(read, tmp_path):
    flow = layouts.Solved(1)
    flow.surface("pMean", "wallShearStressMean").clip("y", origin=(0, 0, 0), invert=False).save(
        tmp_path / "half.vtp"
    )
    case = read(recognise_files([tmp_path / "half.vtp"]), speed=1, pressure_unit="kinematic")
    check(case, flow)
    assert case.forces.cs == pytest.approx(0, abs=1e-5)


def test_a_description_rejects_unknown_keys_and_survives_a_windows_editor(read, tmp_path):
    flow = layouts.Solved(12)
    layouts.write(tmp_path, {"cad/a [1].stl": flow.cad(), "cfd/a [1].vtp": flow.surface("p")})
    text = 'surface = "cfd/{case}.vtp"\r\ngeometry = "cad/{case}.stl"\r\nspeed = 12\r\n'
    (tmp_path / "dataset.toml").write_bytes(text.encode("utf-8-sig"))
    [raw] = find_dataset(tmp_path)
    assert (raw.name, raw.geometry.name) == ("a [1]", "a [1].stl")
    check(read(raw), flow)
    (tmp_path / "dataset.toml").write_text(text.replace("speed", "sped"))
    with pytest.raises(SmartError, match=r"dataset.toml: unknown key 'sped'; is it 'speed'"):
        find_dataset(tmp_path)


def test_exported_cfd_comes_back_as_truth_and_a_prediction_never(
    read, corpus, saloon_flow, tmp_path
):
    solved = solved_flow(corpus.read("case-0027"))
    export.write_surface(solved, tmp_path / "cfd.vtp")
    back = read(recognise_files([tmp_path / "cfd.vtp"]))
    assert (back.conditions.speed, back.conditions.yaw) == (
        solved.conditions.speed,
        solved.conditions.yaw,
    )
    assert back.forces.cd == pytest.approx(solved.cd, rel=0.08)
    export.write_surface(saloon_flow, tmp_path / "predicted.vtp")
    with pytest.raises(SmartError, match="cannot stand as ground truth"):
        read(recognise_files([tmp_path / "predicted.vtp"]))


@pytest.mark.openfoam
def test_an_openfoam_folder_gives_the_solvers_own_forces(read, tmp_path):
    geometry, folder = prepared(build_bluff(BluffDesign(length=1.0))), tmp_path / "case"
    folder.mkdir()
    run = solver._Run(folder, lambda progress: None, Event())
    area, nowhere = geometry.sample.frontal_area, np.empty((0, 3))
    run.set_up(geometry.mesh, nowhere, area, 0, 3e6, meshing.Resolution(0.6, 0), True)
    with pytest.raises(SmartError, match="holds no results"):
        read(recognise_files([folder]))
    run.iterate()
    (folder / "case.foam").unlink()
    # The run was stopped while it wrote a later time, or went on to one.
    for later in folder.glob("[1-9]*"):
        if int(later.name) > len(run.forces):
            shutil.rmtree(later)
    folder = folder.rename(tmp_path / "my case")
    before = sorted(folder.rglob("*"))
    case = read(recognise_files([folder]))
    assert case.forces.cd == pytest.approx(np.mean(run.forces.cd[-20:]), rel=0.02)
    assert case.conditions.reynolds(1) == pytest.approx(3e6, rel=0.02)
    assert (case.fields, case.name) == (ALL, "my case")
    assert case.mesh.bounds == pytest.approx(geometry.mesh.bounds, abs=0.01)
    assert sorted(folder.rglob("*")) == before
