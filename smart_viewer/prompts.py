"""What the window asks when it cannot go on by itself."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from smart_viewer.panels.questions import Questions
from smart_viewer.picture import Picture
from smart_viewer.session import Design, Session

if TYPE_CHECKING:
    from smart_viewer.window import MainWindow


def ask_if_held_back(window: MainWindow, picture: Picture) -> None:
    banner = window.stage.question_banner
    if picture.is_refused:
        actions = {"Predict anyway": lambda: window.change(forced=True)}
        if picture.session.design.files and not picture.geometry.placement.free_air:
            actions = {"Solve it with CFD": window.verify} | actions
        reasons = "; ".join(picture.trust.reasons)
        banner.say(f"No flow is predicted, because {reasons}.", actions, stays=True)
    elif picture.geometry.doubt:
        window.docks.bring_up(window.docks.placement)
        banner.say(
            "The file's orientation or units are unclear. Check that the nose faces the wind "
            "and the size is right, or correct them under Placement.",
            {"They are right": window.docks.placement.confirm},
            stays=True,
        )
    else:
        banner.hide()


def ask_about_truth(
    window: MainWindow, session: Session, index: int, message: str, arrays: tuple[str, ...]
) -> None:
    design = session.designs[index]
    truth = design.truth
    assert truth
    questions = Questions(window, message, arrays, truth.answers)

    def try_again() -> None:
        window.error_banner.hide()
        answered = replace(design, truth=replace(truth, answers=questions.answers))
        window.go_to(session.with_design(index, answered))

    questions.accepted.connect(try_again)
    questions.finished.connect(questions.deleteLater)
    questions.open()


def offer_the_other_reading(window: MainWindow, files: tuple[Path, ...]) -> None:
    """Of several files that have just been opened."""
    readings = {
        "one body": (Design(files),),
        "separate designs": tuple(Design((file,)) for file in files),
    }
    taken, other = reversed(readings) if len(window.session.designs) > 1 else readings
    offer = {f"Open as {other}": lambda: window.open_designs(readings[other])}
    window.note_banner.say(f"The {len(files)} files are taken as {taken}.", offer)
