"""Working the window as a user would."""

import numpy as np
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
PATIENCE = 120_000


def drop(window, *paths, over=None):
    """Send a drop through the native window, which picks the widget as it would for a user."""
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    over = over or window.stage
    where = over.mapTo(window, over.rect().center())
    rest = Qt.DropAction.CopyAction, data, LEFT, PLAIN
    QApplication.sendEvent(window.windowHandle(), QDragEnterEvent(QPointF(where), *rest))
    QApplication.sendEvent(window.windowHandle(), QDropEvent(QPointF(where), *rest))


def drag(qtbot, widget, start, shift):
    qtbot.mousePress(widget, LEFT, PLAIN, start)
    for share in (0.3, 0.6, 1):
        qtbot.mouseMove(widget, start + shift * share)
    qtbot.mouseRelease(widget, LEFT, PLAIN, start + shift)


def choose(choice, title):
    choice.setCurrentText(title)
    choice.textActivated.emit(title)


def click_row(qtbot, rows, row):
    qtbot.mouseClick(rows.viewport(), LEFT, PLAIN, rows.visualItemRect(rows.item(row, 1)).center())


def column(rows, heading):
    headings = [rows.horizontalHeaderItem(i).text() for i in range(rows.columnCount())]
    return [rows.item(row, headings.index(heading)).text() for row in range(rows.rowCount())]


def box_of(window):
    return window.picture.box_of(window.session)


def captions(window):
    return [caption.text() for caption in window.stage.scene.captions if caption.isVisible()]


def pixels(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3].astype(int)
