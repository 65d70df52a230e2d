import gc
import subprocess
import sys
import threading
import weakref

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from smart_core import assets
from smart_core.conditions import Conditions
from smart_core.model.network import Smart
from smart_viewer.panels.results import NO_VALUE
from smart_viewer.picture import VALUES
from smart_viewer.scene.box_handles import CENTRE, FACES
from tests.helpers import SALOON, save, wing
from tests.viewer.driving import LEFT, PATIENCE, box_of, captions, choose, drag, drop, pixels


def test_a_drop_shows_pressure_streamlines_and_the_apis_forces(
    window, qtbot, finishing, saloon_flow
):
    pictures = []
    window.worker.pictured.connect(pictures.append)
    with finishing():
        drop(window, SALOON)
    assert window.picture.panes[0].flow.forces == saloon_flow.forces
    assert window.docks.results.cd.text() == f"{saloon_flow.cd:.3f}"
    assert window.stage.scene.captions[0].text() == "SMART prediction"
    # The window gets each picture before this test's list does.
    qtbot.waitUntil(lambda: pictures[-1].finished)
    surface, coarse, fine = (picture.panes[0].streamlines for picture in pictures)
    assert surface is None
    assert 0 < len(coarse.points) < len(fine.points) / 2
    red, green, blue = np.moveaxis(pixels(window.stage.scene.plotter), -1, 0)
    assert ((red > 2 * green) & (red > 90)).sum() > 100, "the stagnation point"
    assert ((green > red + 40) & (green > blue + 20)).sum() > 3000, "the streamlines"


def test_a_new_body_never_stands_beside_the_last_ones_drag(opened, finishing, monkeypatch):
    results, shown = opened.docks.results, []
    display = results.display

    def watched(picture):
        display(picture)
        shown.append(results.cd.text())

    monkeypatch.setattr(results, "display", watched)
    for act, first in (
        (lambda: drop(opened, assets.EXAMPLES / "pickup.ply"), NO_VALUE),
        (lambda: opened.docks.wind.yaw.setValue(4), None),
    ):
        shown.clear()
        with finishing():
            act()
        drag_now = f"{opened.picture.prediction.cd:.3f}"
        assert shown == [first or drag_now, drag_now, drag_now]


def test_a_window_closed_as_its_view_arrives_draws_nothing_more(window, qtbot, monkeypatch):
    qtbot.waitUntil(lambda: window.stage.scene is not None, timeout=PATIENCE)
    drawn = []
    monkeypatch.setattr(window.stage.scene, "draw_unseen", drawn.append)
    window.stage._rehearse()
    window.close()
    window.stage._rehearse()
    assert len(drawn) == 1


def test_a_new_flow_is_drawn_light_until_it_is_refined(opened, finishing, monkeypatch):
    scene, drawn_whole = opened.stage.scene, []
    show = scene.show_picture

    def watched(picture):
        show(picture)
        drawn_whole.append(scene.viewports[0].body.actor.visibility)

    monkeypatch.setattr(scene, "show_picture", watched)
    with finishing():
        opened.docks.wind.yaw.setValue(4)
    assert drawn_whole == [False, False, True]
    drawn_whole.clear()
    with finishing():
        opened.show_as(slice=True)
    assert drawn_whole == [True, True]


def test_a_drop_on_the_3d_view_or_a_panel_opens_the_file_too(opened, finishing):
    for name, over in (
        ("pickup.ply", opened.stage.scene.plotter),
        ("saloon.ply", opened.docks.wind.speed),
    ):
        with finishing():
            drop(opened, assets.EXAMPLES / name, over=over)
        assert opened.windowTitle().startswith(name)


def test_a_dragged_file_is_never_taken_as_moved(opened):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(SALOON)])
    copy, move = Qt.DropAction.CopyAction, Qt.DropAction.MoveAction
    for offered, answer in ((copy | move, copy), (move, None)):
        for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
            event = kind(QPointF(300, 300), offered, data, LEFT, Qt.KeyboardModifier.ShiftModifier)
            assert event.proposedAction() == move
            QApplication.sendEvent(opened.windowHandle(), event)
            assert (event.dropAction() if event.isAccepted() else None) == answer
    assert [child for child in opened.findChildren(QWidget) if child.acceptDrops()] == []


def test_the_open_dialog_and_the_examples_open_files(window, finishing, qtbot, monkeypatch):
    with finishing():
        qtbot.mouseClick(window.stage.welcome.examples["Sports car"], LEFT)
    assert window.picture.geometry.name.endswith("sports_car.ply")
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_, **__: ([str(SALOON)], ""))
    with finishing():
        window.files.open()
    assert window.picture.geometry.name == str(SALOON)


def test_a_picture_brings_the_dragged_box_with_it(opened, qtbot):
    scene, before = opened.stage.scene, box_of(opened)
    start = scene.handles.position_of(CENTRE).toPoint()
    qtbot.mousePress(scene.plotter, LEFT, pos=start)
    qtbot.mouseMove(scene.plotter, start + QPoint(40, 0))
    assert box_of(opened) == before
    opened.worker.pictured.emit(opened.picture)
    assert scene.handles.box == box_of(opened) != before
    qtbot.mouseRelease(scene.plotter, LEFT, pos=start + QPoint(40, 0))
    opened.worker.pictured.emit(opened.picture)
    assert not opened.session.dragging


def test_dragging_the_box_into_the_wake_predicts_there_alone(opened, finishing, qtbot, monkeypatch):
    opened.docks.bring_up(opened.docks.probe)
    with finishing():
        qtbot.mouseClick(opened.docks.probe.presets["Front"], LEFT)
    monkeypatch.setattr(Smart, "encode", lambda *_: pytest.fail("the geometry was encoded again"))
    opened.look("Side")
    before, camera = box_of(opened), opened.stage.scene.plotter.camera.position
    start = opened.stage.scene.handles.position_of(CENTRE).toPoint()
    with finishing():
        drag(qtbot, opened.stage.scene.plotter, start, QPoint(650, 0))
    box, lines = box_of(opened), opened.picture.panes[0].streamlines
    assert box.low[0] > 0.7
    assert box.size == pytest.approx(before.size)
    assert box.contains(lines.points).all()
    assert lines[VALUES].min() < 0.2
    assert opened.stage.scene.plotter.camera.position == camera
    length = opened.picture.geometry.placement.length
    assert opened.docks.probe.bounds[0, 0].value() == pytest.approx(box.low[0] * length, abs=0.01)


def test_a_face_handle_resizes_and_elsewhere_the_mouse_orbits(opened, finishing, qtbot):
    before, view = box_of(opened), opened.stage.scene.plotter
    start = opened.stage.scene.handles.position_of(1 + FACES.index((1, 2))).toPoint()
    with finishing():
        drag(qtbot, view, start, QPoint(0, -50))
    after, camera = box_of(opened), view.camera.position
    assert after.high[2] > before.high[2] + 0.04
    assert (after.low, after.high[:2]) == (before.low, before.high[:2])
    drag(qtbot, view, start + QPoint(60, 30), QPoint(80, 0))
    assert view.camera.position != camera
    assert box_of(opened) == after


def test_typed_bounds_limit_the_surface_and_the_slice(opened, finishing):
    with finishing():
        opened.docks.probe.bounds[0, 0].setValue(3.0)
        opened.docks.probe.surface_in_box.click()
        opened.commands.actions["Slice"].trigger()
    picture = opened.picture
    metres = picture.panes[0].body.points[:, 0] * picture.geometry.placement.length
    assert np.isnan(picture.panes[0].body[VALUES][metres < 2.99]).all()
    assert np.isfinite(picture.panes[0].body[VALUES][metres > 3.01]).mean() > 0.95
    assert box_of(opened).contains(picture.panes[0].slice.points).all()


def test_of_many_quick_changes_the_last_is_shown(opened, finishing, qtbot, surrogate):
    computed = []
    opened.worker.pictured.connect(lambda picture: computed.append(picture.conditions))
    with finishing():
        for _ in range(10):
            qtbot.keyClick(opened.docks.wind.yaw, Qt.Key.Key_Up)
        opened.docks.wind.speed.setValue(40)
        opened.docks.wind.density.setValue(1.0)
    assert opened.picture.conditions == Conditions(40, 10, 1.0)
    assert opened.picture.panes[0].flow.forces == surrogate.predict(SALOON, 40, 10, 1.0).forces
    assert len(set(computed)) < 6
    with finishing():
        choose(opened.docks.display.unit, "in Pa")
    assert opened.stage.scene.bars[0].scale.shown_limits == (-800, 800)


def test_a_bad_file_gets_a_message_and_the_scene_stays(opened, finishing, tmp_path):
    (tmp_path / "<b>cut.stl").write_bytes(b"solid cut\n")
    before = opened.picture
    with finishing():
        drop(opened, tmp_path / "<b>cut.stl")
    assert opened.error_banner.isVisible()
    assert "<b>cut.stl: cut off" in opened.error_banner.message.text()
    assert opened.picture.panes[0].flow is before.panes[0].flow
    assert opened.session == before.session


def test_a_wing_shows_no_flow_until_asked(window, finishing, qtbot, tmp_path):
    with finishing():
        drop(window, save(wing(), tmp_path / "wing.stl"))
    assert window.picture.prediction is None
    assert "Solve it with CFD" in window.stage.question_banner.buttons
    assert not window.docks.results.cd.text()[-1].isdigit()
    with finishing():
        qtbot.mouseClick(window.stage.question_banner.buttons["Predict anyway"], LEFT)
    assert "outside" in window.stage.scene.captions[0].text()


def test_flipping_turns_the_car_round(opened, finishing, qtbot):
    with finishing():
        qtbot.mouseClick(opened.docks.placement.flip, LEFT)
    placement = opened.picture.geometry.placement
    assert (placement.flow_axis, placement.up_axis) == ("-x", "+z")


def test_a_held_out_case_opens_beside_its_truth_with_one_camera(window, finishing, qtbot, corpus):
    with finishing():
        qtbot.mouseClick(window.stage.welcome.examples[assets.SHOWCASES[27]], LEFT)
    scene, case = window.stage.scene, corpus.read("case-0027")
    assert captions(window) == [
        "SMART prediction",
        "Ground truth: CFD (OpenFOAM simpleFoam)",
        "Error: prediction less CFD",
    ]
    assert "never trained" in window.docks.results.accuracy.text()
    predicted, solved, error = window.picture.panes
    assert error.body[VALUES] == pytest.approx(
        predicted.body[VALUES] - solved.body[VALUES], abs=1e-4
    )
    assert 0 < error.streamlines.n_points < predicted.streamlines.n_points
    assert window.picture.errors["In the box"].keys() == {"cp", "velocity"}
    assert window.docks.results.true_cd.text() == f"CFD {case.forces.cd:.3f}"
    assert window.docks.wind.yaw.value() == case.parameters["yaw"]
    before = np.array_split(pixels(scene.plotter)[:, :999], 3, axis=1)
    drag(qtbot, scene.plotter, QPoint(scene.plotter.width() - 100, 30), QPoint(-150, 40))
    after = np.array_split(pixels(scene.plotter)[:, :999], 3, axis=1)
    assert all((old != new).mean() > 0.05 for old, new in zip(before, after, strict=True))


def test_bodies_that_are_no_longer_shown_are_freed(opened, finishing):
    bodies = []
    for name in ("pickup.ply", "sports_car.ply", "saloon.ply"):
        bodies.append(weakref.ref(opened.picture.geometry))
        with finishing():
            drop(opened, assets.EXAMPLES / name)
    gc.collect()
    assert [body() for body in bodies[:2]] == [None, None]


def test_garbage_is_collected_but_never_on_another_thread(window, qtbot):
    def make_cycles():
        for _ in range(10 * gc.get_threshold()[0]):
            cycle = []
            cycle.append(cycle)

    threads = set()
    gc.callbacks.append(lambda *_: threads.add(threading.current_thread()))
    try:
        threading.Thread(target=make_cycles).start()
        qtbot.waitUntil(lambda: bool(threads), timeout=PATIENCE)
    finally:
        gc.callbacks.pop()
    assert threads == {threading.main_thread()}


def test_closing_during_work_leaves_no_thread(opened, qtbot):
    opened.docks.wind.yaw.setValue(8)
    assert opened.close()
    qtbot.waitUntil(lambda: "smart-worker" not in [thread.name for thread in threading.enumerate()])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux loads them so")
def test_torchs_libraries_are_loaded_before_python_asks_for_them():
    script = """
import sys
from pathlib import Path
from smart_viewer.imports import import_libraries

def report(event, arguments):
    if event == "import" and arguments[0] == "torch._C" and arguments[1]:
        print("libtorch_cpu.so" in Path("/proc/self/maps").read_text())

sys.addaudithook(report)
import_libraries()
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["True"]


def test_qt_is_never_imported_on_another_thread(tmp_path):
    script = """
import sys, threading
from smart_viewer.cli import entry

def watch(event, arguments):
    if event == "import" and threading.current_thread() is not threading.main_thread():
        print(arguments[0])

sys.addaudithook(watch)
entry()
"""
    command = [sys.executable, "-c", script, SALOON, "--screenshot", tmp_path / "car.png"]
    imported = subprocess.check_output(command, text=True).split()
    assert "torch" in imported
    assert not [name for name in imported if name.startswith(("PySide6", "qtpy"))]
