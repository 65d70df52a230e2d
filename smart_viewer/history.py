"""Undo and redo, and where to go on from after a failure."""

from collections import deque
from dataclasses import dataclass, replace

from smart_viewer.session import Session

DEPTH = 200


class History:
    def __init__(self) -> None:
        self.past: deque[Session] = deque(maxlen=DEPTH)
        self.future: deque[Session] = deque()

    def leave(self, session: Session) -> None:
        """A drag counts once, and files that are still being looked into not at all."""
        session = replace(session, incoming=None)
        if session.designs and not session.dragging and session not in list(self.past)[-1:]:
            self.past.append(session)
            self.future.clear()

    def undo(self, present: Session) -> Session:
        return _stepped(present, self.past, self.future)

    def redo(self, present: Session) -> Session:
        return _stepped(present, self.future, self.past)


def _stepped(present: Session, source: deque[Session], target: deque[Session]) -> Session:
    while source:
        # The files are read as they are now, and an open plot stays open.
        other = source.pop().restamped().with_plot(present.display.plot)
        if other != present:
            target.append(replace(present, incoming=None, dragging=False))
            return other
    return present


@dataclass(frozen=True)
class Failure:
    session: Session
    message: str
    design: int | None = None  # that could not be read
    in_truth: bool = False
    arrays: tuple[str, ...] | None = None  # if the user could settle it: those to choose from


def recovered(session: Session, failure: Failure, good: Session) -> Session:
    """The session less what failed. `good` is the last that was shown."""
    if session.incoming:
        return replace(session, incoming=None)
    if failure.design is not None and session.model == good.model:
        index, design = failure.design, session.designs[failure.design]
        earlier = [each for each in good.designs if each.paths == design.paths and each != design]
        if earlier:
            # A file caught half saved: the next save reloads it.
            return session.with_design(index, earlier[0])
        if failure.in_truth and design.files:
            return session.with_design(index, replace(design, truth=None))
        if design not in good.designs and len(session.designs) > 1:
            return session.without(index)
    fallback = replace(good, display=session.display, dragging=False)
    return fallback if fallback != session else Session(display=session.display)
