"""smart-viewer"""

import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer
from PySide6.QtCore import Qt
from PySide6.QtGui import QSurfaceFormat
from PySide6.QtWidgets import QApplication

from smart_core.cli import common
from smart_core.errors import SmartError
from smart_core.files import check_writable
from smart_viewer.window import TITLE, MainWindow

app = common.new_app()


@app.command()
def main(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Designs or one body's parts, CFD, or a session.", readable=False),
    ] = None,
    model: common.ModelFile = None,
    truth: Annotated[
        list[Path] | None,
        typer.Option(
            help="CFD to compare with: VTP, VTU, an OpenFOAM folder or a case. Repeatable.",
            readable=False,
        ),
    ] = None,
    screenshot: Annotated[
        Path | None, typer.Option(help="Save the window as a PNG once the result is in, and exit.")
    ] = None,
) -> None:
    """Open the viewer."""
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        raise SmartError("there is no display; on a server, run it under xvfb-run")
    if screenshot:
        if screenshot.suffix.lower() != ".png":
            raise SmartError(f"{screenshot}: a screenshot's name must end in .png")
        check_writable(screenshot)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    application = new_application()
    window = MainWindow(model and model.absolute(), remembers=not screenshot)
    window.show()
    failures: list[str] = []
    if screenshot:
        window.failed.connect(failures.append)
        for ending in (window.finished, window.failed):
            ending.connect(lambda: application.exit(), Qt.ConnectionType.QueuedConnection)
    if files or truth:
        window.open_files(files or [], truth)
    if files or truth or not screenshot:
        application.exec()
    if screenshot:
        application.processEvents()
        window.save_screenshot(screenshot)
        window.close()
    if failures:
        common.show_error(failures[0])
    if window.is_working:
        # It is deep in a library call that has nothing to save, and would hold up the exit.
        os._exit(bool(failures))
    raise typer.Exit(bool(failures))


def new_application() -> QApplication:
    # Wayland takes the format only from the default, set before the first window.
    surface = QSurfaceFormat()
    surface.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    surface.setVersion(3, 2)
    surface.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    QSurfaceFormat.setDefaultFormat(surface)
    application = QApplication(sys.argv[:1])
    application.setApplicationName(TITLE)
    return application


def entry() -> None:
    common.run(app)
