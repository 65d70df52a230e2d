import csv
import shutil
import signal
import subprocess
import threading
from itertools import islice

import numpy as np
import pytest
import pyvista as pv
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QFileDialog

from smart_core import Surrogate, assets
from smart_core.cli import train
from smart_core.data.store import CaseStore
from smart_core.geometry.reading import read_mesh
from smart_core.geometry.shapes import Mesh
from smart_core.vehicles.bluff import BluffDesign, build_bluff
from smart_viewer import places
from smart_viewer.panels.model_card import ModelCard
from smart_viewer.panels.questions import Questions
from smart_viewer.picture import VALUES
from smart_viewer.window import MainWindow
from tests import layouts
from tests.helpers import SALOON, TINY_FLAGS, save
from tests.viewer.driving import LEFT, PATIENCE, captions, choose, click_row, column, drop, pixels
from tests.viewer.random_actions import random_actions


@pytest.fixture
def saving(window, qtbot, monkeypatch):
    def save_as(act, path):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))
        with qtbot.waitSignal(window.files.written, timeout=PATIENCE):
            act()
        return path

    return save_as


@pytest.fixture
def study(window, finishing, tmp_path):
    names = ("baseline.ply", "wing.ply")
    with finishing():
        drop(window, *(shutil.copy(assets.SPOILERS / name, tmp_path) for name in names))
    return window


def test_variants_are_ranked_compared_and_handed_over(study, finishing, qtbot, saving, tmp_path):
    rows = study.docks.designs.rows
    assert (column(rows, "Design"), rows.isVisible()) == (["baseline", "wing"], True)
    assert float(column(rows, "ΔCl (counts)")[1]) < -50, "a wing presses the car down"
    with finishing():
        click_row(qtbot, rows, 1)
        study.commands.actions["Slice"].trigger()
    assert captions(study)[2] == "Predicted change from the baseline"
    baseline, variant, change = study.picture.panes
    assert np.isnan(change.body[VALUES]).any()
    assert np.abs(change.slice[VALUES]).max() > 0.2
    assert np.median(np.abs(change.slice[VALUES])) < 0.02
    with finishing():
        study.docks.designs.numbers["area"].setValue(2.0)
    assert column(rows, "Cd")[0] == f"{baseline.flow.cd * baseline.geometry.frontal_area / 2:.3f}"
    with finishing():
        study.commands.actions["Plots"].trigger()
    assert len(study.docks.plots.canvas.charts[0].series) == 2

    actions = study.commands.actions
    with saving(actions["Export Table"].trigger, tmp_path / "t.csv").open(
        encoding="utf-8-sig"
    ) as file:
        assert [row["name"] for row in csv.DictReader(file)] == ["baseline", "wing"]
    assert "wing, predicted" in saving(study.files.export_plot, tmp_path / "p.csv").read_text()
    surface = pv.read(saving(actions["Export for ParaView"].trigger, tmp_path / "flow.vtp"))
    cad = read_mesh(tmp_path / "wing.ply").mesh
    assert surface.bounds == pytest.approx(cad.bounds.T.ravel(), abs=0.02)
    assert pv.read(tmp_path / "flow.vti")["U"].max() > 30
    assert "2.000 m²" in saving(actions["Export Report"].trigger, tmp_path / "r.html").read_text()
    assert variant.flow.geometry.placement == baseline.flow.geometry.placement


def test_a_bodys_parts_open_as_one(window, finishing, saloon, saloon_flow, tmp_path):
    is_low = saloon.vertices[saloon.faces, 2].max(axis=1) < 0.3
    parts = {"body.stl": ~is_low, "floor.stl": is_low}
    with finishing():
        drop(
            window,
            *(save(Mesh(saloon.vertices, saloon.faces[k]), tmp_path / n) for n, k in parts.items()),
        )
    assert window.picture.prediction.cd == pytest.approx(saloon_flow.cd, abs=1e-3)
    assert "Open as separate designs" in window.note_banner.buttons


def test_a_file_saved_again_reloads_in_the_same_view(study, finishing, qtbot, tmp_path):
    study.look("Top")
    camera, before = study.stage.camera, column(study.docks.designs.rows, "Cl")
    with qtbot.waitSignal(study.failed, timeout=PATIENCE):
        (tmp_path / "wing.ply").write_bytes((assets.SPOILERS / "wing.ply").read_bytes()[:9000])
    assert len(study.session.designs) == 2
    shutil.copy(assets.SPOILERS / "baseline.ply", tmp_path / "new")
    (tmp_path / "new").replace(tmp_path / "wing.ply")
    qtbot.waitUntil(
        lambda: column(study.docks.designs.rows, "Cl") == before[:1] * 2, timeout=PATIENCE
    )
    assert study.stage.camera == camera


def test_a_session_reopens_after_a_move_and_changes_undo(study, finishing, qtbot, saving, tmp_path):
    with finishing():
        study.docks.wind.yaw.setValue(5)
        qtbot.mouseClick(study.docks.probe.presets["Wake"], LEFT)
        study.docks.probe.bounds[1, 0].setValue(7.0)
        study.docks.display.ranges[0].low.setValue(-0.5)
    study.look("Side")
    saving(study.commands.actions["Save Session"].trigger, tmp_path / "day.smart")
    saved, camera, table = study.session, study.stage.camera, study.picture.table.cells
    for _ in range(4):
        study.commands.actions["Undo"].trigger()
    assert (study.session.box, study.session.conditions) == ("Whole car", None)
    study.commands.actions["Redo"].trigger()
    assert study.docks.wind.yaw.value() == 5
    with finishing():
        drop(study, SALOON)
    moved = tmp_path.rename(tmp_path.with_name("moved"))
    with finishing():
        drop(study, moved / "day.smart")
    assert (study.session.box, study.session.display) == (saved.box, saved.display)
    assert (study.picture.table.cells, study.stage.camera) == (table, pytest.approx(camera))
    assert study.stage.scene.bars[0].scale.limits == (-0.5, 1)


def test_the_layout_the_theme_and_the_files_are_remembered(study, qtbot, tmp_path):
    dark = pixels(study.stage).mean()
    study.commands.actions["Light Theme"].trigger()
    assert pixels(study.stage).mean() > dark + 80
    study.docks.of[study.docks.wind].close()
    study.close()
    again = MainWindow()
    qtbot.addWidget(again)
    again.show()
    assert (again.docks.wind.isVisible(), again.preferences.theme) == (False, "Light")
    assert again.preferences.recent[0] == [tmp_path / "baseline.ply", tmp_path / "wing.ply"]
    assert "wing.ply" in places.last_session_file().read_text()


def test_the_cursor_reads_the_surface_and_the_bubble_lies_in_the_wake(opened, finishing, qtbot):
    with finishing():
        opened.commands.actions["Bubble"].trigger()
        choose(opened.docks.display.surface, "Skin friction")
    bubble = opened.picture.panes[0].bubble
    assert 1.03 < bubble.bounds[1] < 1.5
    assert np.median(np.abs(opened.picture.prediction.field.volume(bubble.points)[:, 1])) < 0.1
    opened.look("Side")
    view = opened.stage.scene.plotter
    qtbot.mouseMove(view, QPoint(view.width() // 2 - 100, view.height() // 2 + 50))
    qtbot.waitUntil(lambda: opened.reading.text().startswith("Skin friction (Cf): 0.00"))


def test_a_raw_dataset_opens_beside_its_truth_and_lists_its_cases(
    window, finishing, qtbot, tmp_path
):
    for number in (1, 2):
        layouts.ahmedml(tmp_path, number, layouts.ahmed(0.04 * number))
    with finishing():
        drop(window, tmp_path)
    assert window.picture.prediction.reynolds == pytest.approx(1.044 / 3.75e-7, rel=1e-3)
    assert not window.docks.wind.isEnabled()
    rows = window.docks.browser.rows
    qtbot.waitUntil(lambda: rows.rowCount() == 2, timeout=PATIENCE)
    errors = [float(text[:-1]) for text in column(rows, "Cp error")]
    assert (errors[0] >= errors[1], column(rows, "Model")) == (True, ["never saw it"] * 2)
    with finishing():
        click_row(qtbot, rows, column(rows, "Case").index("run_2"))
    assert window.windowTitle().startswith("run_2")
    with qtbot.waitSignal(window.failed, timeout=PATIENCE) as failure:
        window.open_files([SALOON], [tmp_path / "run_1/boundary_1.vtp"])
    assert "is not the flow about saloon.ply" in failure.args[0]


def test_a_thinned_case_is_marked_as_trained_on_and_its_air_is_not_drawn(window, finishing):
    with finishing():
        drop(window, assets.CORPUS / "case-0005.h5")
    assert "was trained on this case" in window.docks.results.accuracy.text()
    assert window.picture.panes[1].streamlines is None
    assert window.picture.errors["Whole case"]["velocity"] < 0.4


def test_unrecognised_cfd_gets_questions(window, finishing, qtbot, tmp_path):
    layouts.Solved(25, 1.225).surface("Druck").save(tmp_path / "wall.vtp")
    with qtbot.waitSignal(window.failed, timeout=PATIENCE):
        window.open_files([], [tmp_path / "wall.vtp"])
    questions = window.findChild(Questions)
    choose(questions.choices["pressure"], "Druck")
    qtbot.keyClicks(questions.numbers["speed"], "25")
    with finishing():
        qtbot.mouseClick(questions.ok, LEFT)
    assert window.picture.truth.surface[:, 0].max() == pytest.approx(1, abs=0.01)


@pytest.mark.openfoam
def test_verifying_keeps_the_cfd_and_closing_stops_it(
    window, finishing, qtbot, saving, tmp_path, monkeypatch
):
    path = save(build_bluff(BluffDesign()), tmp_path / "ahmed.stl")
    with finishing():
        drop(window, path)
    panel = window.docks.verification
    choose(panel.resolution, panel.resolution.itemText(1))
    with qtbot.waitSignals([panel.solved, window.finished], timeout=5 * PATIENCE):
        qtbot.mouseClick(window.commands.verify, LEFT)
    assert captions(window)[1] == "Ground truth: CFD (OpenFOAM simpleFoam)"
    assert column(window.docks.designs.rows, "From") == ["prediction", "CFD"]
    assert panel.canvas.charts[0].series[0].y[-1] == pytest.approx(
        window.picture.truth.cd, rel=0.05
    )
    store = CaseStore(saving(panel.keep.click, tmp_path / "mine"))
    assert store.names() == CaseStore(places.solved_folder()).names() != []
    with finishing():
        save(build_bluff(BluffDesign(slant_height=0.08)), path)
    assert (window.picture.truth, len(captions(window))) == (None, 1), "it was of another shape"

    started, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1]
    )
    window.verify()
    qtbot.waitUntil(lambda: any("snappy" in str(each.args) for each in started), timeout=PATIENCE)
    window.close()
    qtbot.waitUntil(lambda: not window.is_working, timeout=PATIENCE)
    assert started[-1].poll() == -signal.SIGKILL


def test_a_wing_model_brings_its_own_frame_and_parameters(window, finishing, command, tmp_path):
    for number, alpha in enumerate((0, 8, 4, 2, 6), 1):
        layouts.shift_wing(tmp_path / "raw", number, alpha, span=1.4 + 0.04 * number)
    run = tmp_path / "run"
    assert command(train, tmp_path / "raw", "--out", run, "--steps", 120, *TINY_FLAGS)[0] == 0
    low, high = Surrogate.load(run / "model.safetensors").model.scope.settings["alpha"]
    with finishing():
        drop(window, run / "model.safetensors", next(tmp_path.rglob("*3/*.stl")))
    wind, lifts = window.docks.wind, []
    assert (list(wind.settings), wind.speed.value()) == (["mach", "alpha"], 250)
    assert window.picture.box_of(window.session).low[2] < -0.2
    for alpha in (low, high):
        with finishing():
            wind.settings["alpha"].setValue(alpha)
        lifts.append(window.picture.prediction.cl)
    assert lifts[1] > lifts[0] + 0.3
    window.show_model_card()
    assert "SHIFT-Wing" in window.findChild(ModelCard).page.toPlainText()
    with finishing():
        window.change(model=None)
    assert (window.picture.is_refused, wind.settings) == (True, {})


def test_the_bundled_model_has_its_card(opened):
    opened.commands.actions["Model Card"].trigger()
    assert "What it cannot do" in opened.findChild(ModelCard).page.toPlainText()


def test_random_actions_without_waiting_end_in_the_right_picture(
    opened, finishing, qtbot, tmp_path
):
    failures, shown = [], []
    opened.failed.connect(failures.append)
    opened.worker.pictured.connect(lambda _: shown.append(opened.picture))
    for _ in islice(random_actions(opened, tmp_path), 200):
        qtbot.wait(25)
        if shown and shown[-1] and opened.docks.results.isEnabled():
            assert opened.picture.session.flows == opened.session.flows
    with finishing():
        opened.show_as(seeds=20)
    picture = opened.picture
    assert picture.session == opened.session
    expected = Surrogate.load().flow(picture.geometry, picture.conditions)
    assert opened.docks.results.cd.text() == f"{expected.cd:.3f}"
    assert [message for message in failures if "bad." not in message] == []
    assert [thread.name for thread in threading.enumerate()].count("smart-worker") == 1
