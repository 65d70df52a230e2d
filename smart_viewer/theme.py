"""Colours, the style sheet and the toolbar's icons."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

WINDOW = "#20242c"
FIELD = "#161920"
RAISED = "#2d333e"
BORDER = "#3a4150"
TEXT = "#e3e7ee"
MUTED = "#98a2b3"
ACCENT = "#4da3ff"
SKY = ("#2a303b", "#14171d")
GROUND = "#333a47"
GROUND_LINES = "#4a5364"
BARE_BODY = "#8d939c"
BOX = "#ffb347"
TRUST = {"inside": "#5fd38d", "edge": "#ffc857", "outside": "#ff7b72"}

_STYLE_SHEET = f"""
QToolBar {{ border: 0; border-bottom: 1px solid {BORDER}; padding: 3px; spacing: 2px; }}
QToolButton {{ padding: 4px 7px; border-radius: 4px; }}
QToolButton:hover {{ background: {RAISED}; }}
QToolButton:checked {{ background: {BORDER}; }}
QDockWidget {{ font-weight: 600; }}
QDockWidget::title {{ background: {RAISED}; padding: 5px 8px; }}
QStatusBar {{ color: {MUTED}; border-top: 1px solid {BORDER}; }}
QPushButton {{
    background: {RAISED}; border: 1px solid {BORDER}; border-radius: 4px; padding: 5px 10px;
}}
QPushButton:hover {{ border-color: {ACCENT}; }}
QPushButton:checked {{ border-color: {BOX}; color: {BOX}; }}
QPushButton[role="primary"] {{ background: {ACCENT}; color: {FIELD}; font-weight: 600; }}
QLabel[role="muted"] {{ color: {MUTED}; }}
QLabel[role="figure"] {{ font-size: 26px; font-weight: 600; }}
QLabel[role="heading"] {{ font-size: 24px; font-weight: 600; }}
QLabel[role="caption"] {{ background: {FIELD}; font-weight: 600; padding: 6px; }}
QFrame[role="drop"] {{ border: 2px dashed {BORDER}; border-radius: 14px; background: {FIELD}; }}
QFrame[role="banner"] {{ background: #4a3520; border-bottom: 1px solid {BOX}; }}
"""

_GLYPHS = {
    "open": "M3 19V5h6l2 3h9v3M3 19l3-8h16l-3 8z",
    "picture": "M3 7h4l2-3h6l2 3h4v12H3zM8 13a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "perspective": "M12 3l8 4v10l-8 4-8-4V7zM4 7l8 4 8-4M12 11v10",
    "side": "M2 16v-4l4-1 4-4h6l4 4 2 1v4zM6 16a1.6 1.6 0 0 0 3 2M15 16a1.6 1.6 0 0 0 3 2",
    "top": "M6 7h13q3 0 3 5t-3 5H6q-4 0-4-5t4-5M9 7q-2 5 0 10M17 7q1 5 0 10",
    "front": "M4 19v-7l3-7h10l3 7v7M4 12h16M4 17h16M7 14.5h2M15 14.5h2",
    "streamlines": "M2 8q5 0 7-2t6 0 7 2M2 13q5 0 7-2t6 0 7 2M2 18h20",
    "zoom": "M3 10a7 7 0 1 0 14 0a7 7 0 1 0-14 0M15 15l6 6M7 8h6v4H7z",
    "slice": "M5 8l14-5v13l-14 5z",
    "box": "M5 5h14v14H5zM3 12h4M17 12h4M12 3v4M12 17v4",
}


def apply_theme(application: QApplication) -> None:
    application.setStyle("Fusion")
    role = QPalette.ColorRole
    palette = QPalette(QColor(RAISED), QColor(WINDOW))
    palette.setColor(role.Base, FIELD)
    palette.setColor(role.Highlight, ACCENT)
    palette.setColor(role.HighlightedText, FIELD)
    for text in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(text, TEXT)
        palette.setColor(QPalette.ColorGroup.Disabled, text, "#667085")
    application.setPalette(palette)
    application.setStyleSheet(_STYLE_SHEET)


def glyph(name: str) -> QIcon:
    drawing = (
        f'<svg viewBox="0 0 24 24"><path d="{_GLYPHS[name]}" fill="none" stroke="{TEXT}" '
        'stroke-width="1.6" stroke-linejoin="round" stroke-linecap="round"/></svg>'
    )
    pixmap = QPixmap(72, 72)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(drawing.encode()).render(painter)
    return QIcon(pixmap)
