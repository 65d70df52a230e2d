import threading

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication, QFileDialog

from smart_core import assets
from smart_core.conditions import Conditions
from smart_core.model.network import Smart
from smart_viewer.scene.box_handles import CENTRE, FACES
from smart_viewer.theme import apply_theme
from smart_viewer.window import MainWindow
from tests.helpers import SALOON, save, wing

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
PATIENCE = 60_000


@pytest.fixture
def window(qtbot, qapp):
    apply_theme(qapp)
    window = MainWindow()
    qtbot.addWidget(window)
    with qtbot.waitExposed(window):
        window.show()
    return window


@pytest.fixture
def finishing(qtbot, window):
    return lambda: qtbot.waitSignal(window.finished, timeout=PATIENCE)


@pytest.fixture
def opened(window, finishing):
    with finishing():
        window.open_files([SALOON])
    return window


def drop(window, path, over=None):
    """Send a drop through the native window, which picks the widget as it would for a user."""
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    over = over or window
    where = over.mapTo(window, over.rect().center())
    rest = Qt.DropAction.CopyAction, data, LEFT, PLAIN
    QApplication.sendEvent(window.windowHandle(), QDragEnterEvent(QPointF(where), *rest))
    QApplication.sendEvent(window.windowHandle(), QDropEvent(QPointF(where), *rest))


def drag(qtbot, widget, start, shift):
    qtbot.mousePress(widget, LEFT, PLAIN, start)
    for share in (0.3, 0.6, 1):
        qtbot.mouseMove(widget, start + shift * share)
    qtbot.mouseRelease(widget, LEFT, PLAIN, start + shift)


def box_of(window):
    return window.picture.box_of(window.session)


def pixels(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3].astype(int)


def test_a_drop_shows_pressure_streamlines_and_the_apis_forces(window, finishing, saloon_flow):
    pictures = []
    window.worker.pictured.connect(pictures.append)
    with finishing():
        drop(window, SALOON)
    assert window.picture.panes[0].flow.forces == saloon_flow.forces
    assert window.results.cd.text() == f"{saloon_flow.cd:.3f}"
    assert window.scene.captions[0].text() == "SMART prediction"
    surface, coarse, fine = (picture.panes[0].streamlines for picture in pictures)
    assert surface is None
    assert 0 < len(coarse.points) < len(fine.points) / 2
    red, green, blue = np.moveaxis(pixels(window.scene.plotter), -1, 0)
    assert ((red > 2 * green) & (red > 90)).sum() > 100, "the stagnation point"
    assert ((green > red + 40) & (green > blue + 20)).sum() > 3000, "the streamlines"


def test_a_drop_on_the_3d_view_or_a_panel_opens_the_file_too(opened, finishing):
    for name, over in (("pickup.ply", opened.scene.plotter), ("saloon.ply", opened.wind.speed)):
        with finishing():
            drop(opened, assets.EXAMPLES / name, over)
        assert opened.windowTitle().startswith(name)


def test_the_open_dialog_and_the_examples_open_files(window, finishing, qtbot, monkeypatch):
    with finishing():
        qtbot.mouseClick(window.welcome.examples["Sports car"], LEFT)
    assert window.picture.geometry.name.endswith("sports_car.ply")
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_, **__: ([str(SALOON)], ""))
    with finishing():
        window.browse()
    assert window.picture.geometry.name == str(SALOON)


def test_dragging_the_box_into_the_wake_predicts_there_alone(opened, finishing, qtbot, monkeypatch):
    with finishing():
        qtbot.mouseClick(opened.probe.presets["Front"], LEFT)
    monkeypatch.setattr(Smart, "encode", lambda *_: pytest.fail("the geometry was encoded again"))
    opened.look("Side")
    before, camera = box_of(opened), opened.scene.plotter.camera.position
    start = opened.scene.handles.position_of(CENTRE).toPoint()
    with finishing():
        drag(qtbot, opened.scene.plotter, start, QPoint(650, 0))
    box, lines = box_of(opened), opened.picture.panes[0].streamlines
    assert box.low[0] > 0.7
    assert box.size == pytest.approx(before.size)
    assert box.contains(lines.points).all()
    assert lines.speeds.min() < 0.2
    assert opened.scene.plotter.camera.position == camera
    length = opened.picture.geometry.placement.length
    assert opened.probe.bounds[0, 0].value() == pytest.approx(box.low[0] * length, abs=0.01)


def test_a_face_handle_resizes_and_elsewhere_the_mouse_orbits(opened, finishing, qtbot):
    before, view = box_of(opened), opened.scene.plotter
    start = opened.scene.handles.position_of(1 + FACES.index((1, 2))).toPoint()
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
        opened.probe.bounds[0, 0].setValue(3.0)
        opened.probe.surface_in_box.setChecked(True)
        opened.commands.slice.trigger()
    picture = opened.picture
    metres = picture.skin.mesh.points[:, 0] * picture.geometry.placement.length
    assert np.isnan(picture.panes[0].cp[metres < 2.99]).all()
    assert np.isfinite(picture.panes[0].cp[metres > 3.01]).mean() > 0.95
    assert box_of(opened).contains(picture.panes[0].slice.points.reshape(-1, 3)).all()


def test_of_many_quick_changes_the_last_is_shown(opened, finishing, qtbot, surrogate):
    computed = []
    opened.worker.pictured.connect(lambda picture: computed.append(picture.conditions))
    with finishing():
        for _ in range(10):
            qtbot.keyClick(opened.wind.yaw, Qt.Key.Key_Up)
        opened.wind.speed.setValue(40)
        opened.wind.density.setValue(1.0)
    assert opened.picture.conditions == Conditions(40, 10, 1.0)
    assert opened.picture.panes[0].flow.forces == surrogate.predict(SALOON, 40, 10, 1.0).forces
    assert len(set(computed)) < 6
    opened.commands.pressure_unit.setCurrentText("Pa")
    assert opened.scene.pressure_bar.limits == (-800, 800)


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
    assert window.picture.panes == ()
    assert not window.results.cd.text()[-1].isdigit()
    with finishing():
        qtbot.mouseClick(window.question_banner.action, LEFT)
    assert "outside" in window.scene.captions[0].text()


def test_flipping_turns_the_car_round(opened, finishing, qtbot):
    with finishing():
        qtbot.mouseClick(opened.placement.flip, LEFT)
    placement = opened.picture.geometry.placement
    assert (placement.flow_axis, placement.up_axis) == ("-x", "+z")


def test_a_held_out_case_opens_beside_its_truth_with_one_camera(window, finishing, qtbot, corpus):
    with finishing():
        qtbot.mouseClick(window.welcome.examples[assets.SHOWCASES[27]], LEFT)
    scene, case = window.scene, corpus.read("case-0027")
    assert [caption.text() for caption in scene.captions] == [
        "SMART prediction",
        "Ground truth: CFD (OpenFOAM simpleFoam)",
    ]
    assert window.picture.held_out
    assert window.results.true_cd.text() == f"CFD {case.forces.cd:.3f}"
    assert window.wind.yaw.value() == case.parameters["yaw"]
    before = np.array_split(pixels(scene.plotter), 2, axis=1)
    drag(qtbot, scene.plotter, QPoint(scene.plotter.width() - 100, 30), QPoint(-150, 40))
    after = np.array_split(pixels(scene.plotter), 2, axis=1)
    assert all((old != new).mean() > 0.05 for old, new in zip(before, after, strict=True))


def test_closing_during_work_leaves_no_thread(opened, qtbot):
    opened.wind.yaw.setValue(8)
    assert opened.close()
    qtbot.waitUntil(lambda: "smart-worker" not in [thread.name for thread in threading.enumerate()])
