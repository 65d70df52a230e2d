"""Colours, the style sheet and the toolbar's icons."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication


@dataclass(frozen=True)
class Theme:
    window: str
    field: str
    raised: str
    border: str
    text: str
    muted: str
    accent: str
    banner: str
    sky: tuple[str, str]
    ground: str
    ground_lines: str
    box: str
    trust: tuple[str, str, str]  # inside, edge, outside


THEMES = {
    "Dark": Theme(
        window="#20242c",
        field="#161920",
        raised="#2d333e",
        border="#3a4150",
        text="#e3e7ee",
        muted="#98a2b3",
        accent="#4da3ff",
        banner="#4a3520",
        sky=("#2a303b", "#14171d"),
        ground="#333a47",
        ground_lines="#4a5364",
        box="#ffb347",
        trust=("#5fd38d", "#ffc857", "#ff7b72"),
    ),
    "Light": Theme(
        window="#f1f3f6",
        field="#ffffff",
        raised="#e3e7ed",
        border="#c5ccd6",
        text="#1c2330",
        muted="#5a6578",
        accent="#1667c4",
        banner="#ffefd2",
        sky=("#f4f6f9", "#d3dbe6"),
        ground="#c9d0da",
        ground_lines="#aab3c1",
        box="#c96a00",
        trust=("#14753d", "#8f5e00", "#b3261e"),
    ),
}
BARE_BODY = "#8d939c"
BUBBLE = "#e05fb0"
_applied = [THEMES["Dark"]]

_STYLE_SHEET = """
QToolBar {{ border: 0; border-bottom: 1px solid {border}; padding: 3px; spacing: 1px; }}
QToolButton {{ padding: 4px 4px; border-radius: 4px; }}
QToolButton:hover {{ background: {raised}; }}
QToolButton:checked {{ background: {border}; }}
QDockWidget {{ font-weight: 600; }}
QDockWidget::title {{ background: {raised}; padding: 5px 8px; }}
QTableView::item {{ padding: 0 5px; }}
QStatusBar {{ color: {muted}; border-top: 1px solid {border}; }}
QPushButton {{
    background: {raised}; border: 1px solid {border}; border-radius: 4px; padding: 4px 10px;
}}
QPushButton:hover {{ border-color: {accent}; }}
QPushButton:checked {{ border-color: {box}; color: {box}; }}
QPushButton[role="primary"]:enabled {{ background: {accent}; color: {field}; font-weight: 600; }}
QLabel[role="muted"] {{ color: {muted}; }}
QLabel[role="busy"] {{ color: {accent}; }}
QLabel[role="figure"] {{ font-size: 26px; font-weight: 600; }}
QLabel[role="heading"] {{ font-size: 24px; font-weight: 600; }}
QLabel[role="caption"] {{ background: {field}; font-weight: 600; padding: 6px; }}
QFrame[role="drop"] {{ border: 2px dashed {border}; border-radius: 14px; background: {field}; }}
QFrame[role="note"] {{ background: {raised}; border-bottom: 1px solid {border}; }}
QFrame[role="banner"] {{ background: {banner}; border-bottom: 1px solid {box}; }}
"""

_GLYPHS = {
    "open": "M3 19V5h6l2 3h9v3M3 19l3-8h16l-3 8z",
    "report": "M6 3h9l4 4v14H6zM9 12h7M9 16h7M9 8h3",
    "perspective": "M12 3l8 4v10l-8 4-8-4V7zM4 7l8 4 8-4M12 11v10",
    "side": "M2 16v-4l4-1 4-4h6l4 4 2 1v4zM6 16a1.6 1.6 0 0 0 3 2M15 16a1.6 1.6 0 0 0 3 2",
    "top": "M6 7h13q3 0 3 5t-3 5H6q-4 0-4-5t4-5M9 7q-2 5 0 10M17 7q1 5 0 10",
    "rear": "M4 19v-7l3-7h10l3 7v7M4 12h16M4 17h16M7 14.5h2M15 14.5h2",
    "streamlines": "M2 8q5 0 7-2t6 0 7 2M2 13q5 0 7-2t6 0 7 2M2 18h20",
    "zoom": "M3 10a7 7 0 1 0 14 0a7 7 0 1 0-14 0M15 15l6 6M7 8h6v4H7z",
    "slice": "M5 8l14-5v13l-14 5z",
    "bubble": "M4 5v14M4 6q17 0 17 6T4 18M14 12H8l2-2M8 12l2 2",
    "box": "M5 5h14v14H5zM3 12h4M17 12h4M12 3v4M12 17v4",
    "designs": "M3 5h18v14H3zM3 10h18M3 14.5h18M9 5v14",
    "plots": "M3 4v16h18M6 16l4-6 4 3 6-8",
}


def current() -> Theme:
    return _applied[0]


def apply_theme(name: str) -> None:
    theme = _applied[0] = THEMES[name]
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.raised), QColor(theme.window))
    palette.setColor(role.Base, theme.field)
    palette.setColor(role.Highlight, theme.accent)
    palette.setColor(role.Link, theme.accent)
    palette.setColor(role.HighlightedText, theme.field)
    for text in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(text, theme.text)
        palette.setColor(QPalette.ColorGroup.Disabled, text, "#7d8798")
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(_STYLE_SHEET.format(**vars(theme)))


def glyph(name: str) -> QIcon:
    drawing = (
        f'<svg viewBox="0 0 24 24"><path d="{_GLYPHS[name]}" fill="none" stroke="{current().text}" '
        'stroke-width="1.6" stroke-linejoin="round" stroke-linecap="round"/></svg>'
    )
    pixmap = QPixmap(72, 72)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(drawing.encode()).render(painter)
    return QIcon(pixmap)
