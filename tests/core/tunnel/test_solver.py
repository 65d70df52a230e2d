import tempfile
from threading import Event

import numpy as np
import pytest
import pyvista as pv

from smart_core.conditions import Conditions
from smart_core.data.store import CaseStore
from smart_core.errors import CancelledError
from smart_core.export import write_surface
from smart_core.geometry.polydata import symmetrised
from smart_core.geometry.shapes import Mesh, joined
from smart_core.truth import solved_flow
from smart_core.tunnel import meshing, physics, sealing
from smart_core.tunnel.campaign import plan, solve_planned, thinned_for_corpus
from smart_core.tunnel.convergence import ForceHistory
from smart_core.tunnel.openfoam import TunnelError
from smart_core.tunnel.solver import solve
from smart_core.vehicles.bluff import BluffDesign, build_bluff
from tests.helpers import as_trimesh, brick, prepared

WIND = Conditions(speed=40)


@pytest.fixture
def ahmed():
    return prepared(build_bluff(BluffDesign()))


@pytest.fixture
def holed():
    walls = as_trimesh(brick()).subdivide_to_size(0.03)
    hole = np.linalg.norm(walls.triangles_center - [1, 0.1, 0.2], axis=1) < 0.025
    return prepared(Mesh(walls.vertices, walls.faces[~hole]))


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def history(drags):
    forces = ForceHistory()
    for cd in drags:
        forces.add(cd, 0.1)
    return forces


def test_forces_settle_when_they_stop_drifting_though_they_still_swing():
    iterations = np.arange(120)
    assert history(0.3 + 0.02 * np.sin(iterations * np.pi / 5)).has_settled()
    assert not history(0.3 + 2e-4 * iterations).has_settled()
    assert not history(np.full(40, 0.3)).has_settled()


@pytest.mark.parametrize("wild", [np.nan, 1e4])
def test_wild_forces_are_a_divergence(wild):
    with pytest.raises(TunnelError, match="diverged at iteration 51"):
        history([0.3] * 50 + [wild])


def test_missing_openfoam_gives_the_install_line(ahmed, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(TunnelError, match="openfoam=2412"):
        solve(ahmed, WIND)


@pytest.mark.openfoam
def test_a_real_solution_of_the_ahmed_body(ahmed, scratch):
    reports = []
    case = solve(ahmed, WIND, "coarse", reports.append)
    assert case.forces.cd == pytest.approx(0.285, rel=0.1)
    assert case.forces.cd == pytest.approx(np.mean(reports[-1].forces.cd[-40:]), rel=0.01)
    assert case.source["settled"]
    assert case.source["iterations"] < physics.MOST_ITERATIONS
    assert case.surface[:, 0].max() == pytest.approx(1, abs=0.05)
    assert np.median(case.surface[:, 1]) > 0, "friction pulls the body downstream"
    assert case.volume[case.volume_points[:, 0] > 1, 1].min() < -0.1
    assert case.unmeshed is None
    assert list(scratch.iterdir()) == []


@pytest.mark.openfoam
def test_a_part_that_the_mesh_loses_has_no_values(tmp_path):
    mast = brick((0.503, 0.053, 0.3), (0.506, 0.056, 0.6))
    geometry, store = prepared(symmetrised(joined([brick(), mast]))), CaseStore(tmp_path)
    store.add(solve(geometry, WIND, "coarse"))
    case = store.read(geometry.name)
    truth, heights = solved_flow(case), geometry.sample.points[:, 2]
    assert (heights > 0.4).sum() > 20
    assert np.isnan(truth.surface[heights > 0.4]).all()
    assert np.isfinite(truth.surface[heights < 0.351]).all()
    assert np.isnan(truth.field.volume(case.unmeshed.points)).all()
    assert np.isfinite(truth.field.volume(np.add(case.unmeshed.points, [0.1, 0, 0]))).all()
    assert truth.point_forces[:, 0].sum() == pytest.approx(truth.cd, rel=0.05)
    for learnt_from in (case, thinned_for_corpus(case)):
        assert learnt_from.wall.points[:, 2].max() < 0.4
    write_surface(truth, tmp_path / "body.vtp")
    exported = pv.read(tmp_path / "body.vtp")
    assert np.isfinite(exported["Cp"]).all()
    assert exported.bounds.z_max < 0.4
    assert exported.area == pytest.approx(1.64, rel=0.01)


@pytest.mark.openfoam
def test_a_run_survives_a_wild_start():
    # Without the cap on speed, this estate diverges.
    case = solve_planned(plan(433), lambda progress: None)
    assert case.source["settled"]
    assert 0.3 < case.forces.cd < 0.4
    assert np.linalg.norm(case.volume[:, 1:], axis=1).max() < physics.MOST_SPEED / 2


@pytest.mark.openfoam
def test_cancelling_stops_the_solver_and_leaves_nothing(ahmed, scratch):
    cancel, iterations = Event(), []

    def cancel_at_once(progress):
        iterations.append(len(progress.forces))
        if progress.forces:
            cancel.set()

    with pytest.raises(CancelledError):
        solve(ahmed, WIND, "coarse", cancel_at_once, cancel)
    assert max(iterations) == 1
    assert list(scratch.iterdir()) == []


@pytest.mark.openfoam
def test_a_failed_mesh_is_an_error(ahmed, monkeypatch):
    monkeypatch.setattr(meshing, "DOMAIN", meshing.DOMAIN + 50)
    with pytest.raises(TunnelError, match=r"snappyHexMesh failed: .+"):
        solve(ahmed, WIND, "coarse")


@pytest.mark.parametrize("half", [False, True])
def test_the_places_to_seal_off_are_deep_inside(holed, half):
    places, (low, high) = sealing.places_inside(holed, half), holed.mesh.bounds
    assert len(places) == sealing.MOST_PLACES
    assert np.minimum(places - low, high - places).min() > 0.02
    assert (places[:, 1] > 0).all() == half


@pytest.mark.openfoam
def test_a_small_hole_is_closed(holed):
    case = solve(holed, WIND, "coarse")
    low, high = holed.mesh.bounds
    assert not ((case.volume_points > low + 0.02) & (case.volume_points < high - 0.02)).all(1).any()
    assert 0.8 < case.forces.cd < 1.2


@pytest.mark.openfoam
def test_a_mesh_that_still_leaks_is_refused_before_any_iteration(holed, monkeypatch):
    monkeypatch.setattr(sealing, "MOST_PLACES", 0)
    reports = []
    with pytest.raises(TunnelError, match="leaked in through a hole"):
        solve(holed, WIND, "coarse", reports.append)
    assert {report.stage for report in reports} == {"Meshing"}


@pytest.mark.openfoam
def test_a_diverged_run_is_an_error(ahmed, monkeypatch):
    monkeypatch.setitem(
        physics.SOLUTION, "relaxationFactors", {"fields": {"p": 5}, "equations": {"U": 0.9}}
    )
    with pytest.raises(TunnelError, match="diverged"):
        solve(ahmed, WIND, "coarse")
