"""A session as a JSON file. It names the CAD and CFD files, and does not hold them."""

import json
import os
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from smart_core.analysis.box import PRESET_NAMES, Box
from smart_core.conditions import Conditions
from smart_core.errors import SmartError
from smart_core.files import atomic_path
from smart_core.geometry.placement import PlacementOptions
from smart_core.settings import checked
from smart_core.study.quantities import IN_AIR, ON_SURFACE
from smart_core.study.references import References
from smart_viewer.session import Design, Display, Session, Truth

SUFFIX = ".smart"
FORMAT = "smart-session"
VERSION = 1
MOST_BYTES = 2**22

Camera = tuple[float, ...]  # its position, then what it looks at


def save_session(session: Session, camera: Camera, path: Path) -> None:
    def located(file: Path) -> list[str]:
        """Both ways, so that the session can move with its files or without them."""
        ways = [str(file.absolute())]
        with suppress(ValueError):  # on another drive
            ways.insert(0, Path(os.path.relpath(file, path.parent)).as_posix())
        return ways

    state = asdict(session)
    for fleeting in ("dragging", "incoming"):
        del state[fleeting]
    for design in state["designs"]:
        del design["stamp"]
    document = {"format": FORMAT, "version": VERSION, "camera": camera, "session": state}
    with atomic_path(path) as draft:
        draft.write_text(json.dumps(document, indent=1, default=located), encoding="utf-8")


def load_session(path: Path) -> tuple[Session, Camera]:
    def found(ways: list[str]) -> Path:
        candidates = [Path(os.path.normpath(path.absolute().parent / way)) for way in ways]
        return next((each for each in candidates if each.exists()), candidates[-1])

    def design(state: dict[str, Any]) -> Design:
        truth = state["truth"] and _built(
            Truth, state["truth"], paths=tuple(map(found, state["truth"]["paths"]))
        )
        return Design(tuple(map(found, state["files"])), truth).stamped()

    try:
        if path.stat().st_size > MOST_BYTES:
            raise ValueError("it is far too large")
        document = json.loads(path.read_bytes())
        if document["format"] != FORMAT:
            raise ValueError("it is some other JSON")
        if document["version"] > VERSION:
            raise ValueError("a newer release of SMART Viewer wrote it")
        state = document["session"]
        box = state["box"] if state["box"] in PRESET_NAMES else Box.between(*state["box"].values())
        session = _built(
            Session,
            state,
            model=state["model"] and found(state["model"]),
            designs=tuple(map(design, state["designs"])),
            options=_built(PlacementOptions, state["options"]),
            conditions=state["conditions"] and _built(Conditions, state["conditions"]),
            references=_built(References, state["references"]),
            display=_built(Display, state["display"]),
            box=box,
        )
        _check(session)
        return session, tuple(map(float, document["camera"]))
    except OSError as error:
        raise SmartError(f"{path}: cannot be read ({error.strerror})") from error
    except (SmartError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise SmartError(f"{path}: not a session that can be opened ({error})") from error


def _built[T](kind: type[T], state: dict[str, Any], **ready: Any) -> T:
    plain = {key: value for key, value in state.items() if value is not None and key not in ready}
    return kind(**checked(plain, kind), **ready)


def _check(session: Session) -> None:
    display = session.display
    if not (0 <= session.selected < len(session.designs) and all(d.paths for d in session.designs)):
        raise ValueError("it lacks its design")
    if (
        display.surface not in ON_SURFACE
        or display.air not in IN_AIR
        or not 0 < display.seeds < 1000
    ):
        raise ValueError("its display settings are unknown")
