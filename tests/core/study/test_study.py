import csv
import hashlib
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smart_core import assets
from smart_core.analysis.box import Box
from smart_core.cli import predict
from smart_core.conditions import Conditions
from smart_core.data.case import Wall
from smart_core.geometry.placement import PlacementOptions
from smart_core.geometry.reading import read_mesh
from smart_core.geometry.shapes import Mesh, joined
from smart_core.study import plots
from smart_core.study.differences import surface_values
from smart_core.study.quantities import IN_AIR, ON_SURFACE, in_air
from smart_core.study.references import References
from smart_core.study.table import TOO_CLOSE, Entry, tabulate
from smart_core.truth import solved_flow
from tests.helpers import SALOON, brick, save

ERRORS = {"cd_change": 0.02}


@pytest.fixture(scope="module")
def entries(surrogate, saloon, saloon_flow, tmp_path_factory):
    """The saloon, the same again, and with a roof box that reaches past its tail."""
    boxed = joined([saloon, brick((3.2, -0.5, 1.2), (5.0, 0.5, 1.75))])
    shapes = {"baseline": saloon, "copy": Mesh(saloon.vertices, saloon.faces[::-1]), "box": boxed}
    folder, baseline, entries = tmp_path_factory.mktemp("designs"), saloon_flow.geometry, []
    for number, (name, mesh) in enumerate(shapes.items()):
        geometry = surrogate.prepare(
            save(mesh, folder / f"{name}.stl"), PlacementOptions(), baseline
        )
        entries.append(Entry(name, surrogate.flow(geometry, Conditions(yaw=4), None), number))
    return entries


def test_variants_share_the_baselines_placement_and_points(entries):
    baseline, _, boxed = (entry.flow.geometry for entry in entries)
    assert boxed.placement == baseline.placement
    assert boxed.mesh.bounds[1, 0] > 1.01
    front = boxed.sample.points[boxed.sample.points[:, 0] < 0.5]
    assert (baseline.sample_tree.query(front)[0] < 1e-5).mean() > 0.99


def test_a_design_in_other_coordinates_is_placed_by_itself(
    surrogate, saloon, saloon_flow, tmp_path
):
    path = save(Mesh(1000 * saloon.vertices, saloon.faces), tmp_path / "mm.stl")
    geometry = surrogate.prepare(path, PlacementOptions(), saloon_flow.geometry)
    assert geometry.placement.units == "mm"


def test_the_table_ranks_on_one_area_and_says_what_is_too_close(entries):
    baseline, copy, boxed = tabulate(entries, References(), ERRORS).rows
    assert (baseline["cd"], "verdict" in baseline) == (entries[0].flow.cd, False)
    assert (abs(copy["delta_cd"]) < 0.5, copy["verdict"]) == (True, TOO_CLOSE)
    assert (boxed["verdict"], boxed["rank"]) == ("higher", 3)
    assert boxed["cda"] / boxed["cd"] == pytest.approx(entries[0].flow.geometry.frontal_area)
    assert boxed["cd"] > entries[2].flow.cd


@given(area=st.floats(0.5, 5), front=st.floats(0, 2), rear=st.floats(2.5, 5))
def test_the_axle_loads_balance_the_forces_about_any_axles(entries, area, front, rear):
    flow = entries[0].flow
    [row] = tabulate(entries[:1], References(area, front, rear), ERRORS).rows
    x, _, z = flow.geometry.sample.points.T * flow.geometry.placement.length
    drag, side, lift = flow.point_forces.T * flow.geometry.frontal_area / area
    assert row["cl_front"] + row["cl_rear"] == pytest.approx(lift.sum(), abs=1e-4)
    about_front = ((x - front) * lift - z * drag).sum()
    assert row["cl_rear"] * (rear - front) == pytest.approx(about_front, abs=1e-3)
    assert row["cs"] == pytest.approx(side.sum(), abs=1e-4)


def test_the_axles_are_found_at_the_wheels(entries):
    _, front, rear = tabulate(entries[:1], References(), ERRORS).references
    assert (front, rear) == pytest.approx((1.0, 3.74), abs=0.06)


def test_a_difference_is_masked_where_there_is_no_counterpart(entries):
    baseline, copy, boxed = (entry.flow for entry in entries)
    assert np.nanmax(np.abs(surface_values(ON_SURFACE["Pressure"], copy, baseline))) < 0.03
    change = surface_values(ON_SURFACE["Pressure"], boxed, baseline)
    metres = boxed.geometry.sample.points * boxed.geometry.placement.length
    assert np.isnan(change[metres[:, 2] > 1.6]).all()
    assert np.isfinite(change[metres[:, 0] < 3]).mean() > 0.995


def test_local_and_cumulative_drag_add_up_to_the_drag(entries):
    flow, sample = entries[0].flow, entries[0].flow.geometry.sample
    local = surface_values(ON_SURFACE["Local drag"], flow)
    assert local.mean() * sample.wetted_area / sample.frontal_area == pytest.approx(
        flow.cd, rel=0.06
    )
    totals, less = plots.cumulative_drag(entries, flow.geometry.frontal_area)
    rows = tabulate(entries, References(), ERRORS).rows
    assert [line.y[-1] for line in totals.series] == pytest.approx(
        [r["cd"] for r in rows], abs=0.002
    )
    assert less.series[1].y[-1] == pytest.approx(rows[2]["delta_cd"], abs=3)


def test_total_pressure_is_lost_in_the_wake_and_not_upwind(saloon_flow):
    points = np.array([[-0.1, 0, 0.1], [1.05, 0, 0.14], [0.5, 0, 0.15]], np.float32)
    ahead, behind, inside = in_air(IN_AIR["Total pressure"], saloon_flow.volume(points))
    assert (ahead == pytest.approx(1, abs=0.06), behind < 0.3, np.isnan(inside)) == (True,) * 3


def test_the_centreline_the_line_probe_and_the_sweep_are_the_flows_own(entries, surrogate):
    flow, speed = entries[0].flow, IN_AIR["Speed"]
    upper, lower = (chart.series[0] for chart in plots.centreline_pressure(entries[:1]))
    assert max(upper.y.max(), lower.y.max()) > 0.85
    assert upper.y.min() < -0.4
    [probe] = plots.line_probe(
        entries[:1], Box((1.1, -1, 0), (1.3, 1, 0.5)), 2, speed, speed.scale(flow.conditions)
    )
    at = flow.geometry.placement.to_file(np.array([[1.2, 0, 0.5]]))
    assert probe.series[0].y[-1] == pytest.approx(np.linalg.norm(flow.velocity(at)), rel=0.01)
    _, _, side = plots.sweep(
        entries[:1], surrogate.model.scope, 2.0, lambda _, wind: replace(flow.forces, cs=wind.yaw)
    )
    assert side.series[0].y == pytest.approx(side.series[0].x * flow.geometry.frontal_area / 2)


def test_a_name_stays_text_in_a_spreadsheet(entries, tmp_path):
    named = [entries[0], entries[2]._replace(name='=HYPERLINK("x")')]
    tabulate(named, References(), ERRORS).write_csv(tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert rows[1]["name"] == '\'=HYPERLINK("x")'
    assert float(rows[0]["cd"]) == entries[0].flow.cd


def test_a_report_needs_no_display_and_stands_alone(command, tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setattr(plots, "SWEEP_STEPS", 2)
    variant = save(read_mesh(assets.SPOILERS / "wing.ply").mesh, tmp_path / "<i>$x^$.stl")
    status, out, _ = command(
        predict, SALOON, variant, "--report", tmp_path / "r.html", "--speed", 25
    )
    page = (tmp_path / "r.html").read_text()
    assert (status, "<i>" in page, "&lt;i&gt;$x^$" in page) == (0, False, True)
    for file in (SALOON, variant, assets.MODEL):
        assert hashlib.sha256(file.read_bytes()).hexdigest() in page
    assert f"<td>{re.search(r'Cd (0.[0-9]+)', out)[1]}</td>" in page
    assert ("25 m/s" in page, "placed as the baseline" in page) == (True, True)
    assert [link[:22] for link in re.findall(r'(?:src|href)="(.*?)"', page)] == [
        "data:image/png;base64,"
    ] * 6


def test_the_drag_of_cfd_adds_up_though_its_mesh_lacks_a_patch(corpus):
    whole = corpus.read(assets.case_name(0))
    wall = whole.wall
    lost = (wall.points[:, 0] < 0.1) & (np.abs(wall.points[:, 1]) < 0.015)
    kept, unmeshed = (Wall(wall.points[rows], wall.area_vectors[rows]) for rows in (~lost, lost))
    holed = replace(whole, surface=whole.surface[~lost], solver_wall=kept, unmeshed=unmeshed)
    truths = [Entry("car", solved_flow(case), 0) for case in (whole, holed)]
    assert np.array_equal(np.isnan(truths[1].flow.surface[:, 0]), lost)
    totals, _ = plots.cumulative_drag(truths, truths[0].flow.geometry.frontal_area)
    assert totals.series[1].y[-1] == pytest.approx(totals.series[0].y[-1], rel=0.03)
