"""Running OpenFOAM's programs and writing their dictionaries."""

import os
import shutil
import subprocess
from collections import deque
from collections.abc import Generator, Mapping
from pathlib import Path
from threading import Event, Thread
from typing import Any

from smart_core.errors import CancelledError, SmartError

INSTALL_LINE = "micromamba create -n openfoam -c conda-forge openfoam=2412"


class TunnelError(SmartError):
    """OpenFOAM is missing, or gave no usable solution."""


def find_openfoam() -> Path:
    """The folder of OpenFOAM's programs."""
    solver = shutil.which("simpleFoam")
    if solver is None:
        raise TunnelError(
            f"OpenFOAM was not found: simpleFoam is not on PATH. Install it with `{INSTALL_LINE}`, "
            "then run `micromamba activate openfoam`"
        )
    return Path(solver).resolve().parent


def run_program(
    case: Path, program: str, *arguments: str, cancel: Event | None = None
) -> Generator[str, None, None]:
    """Yield a program's lines. Closing the generator, or `cancel`, ends the program."""
    programs = find_openfoam()
    # An environment that is on PATH but not activated has no WM_PROJECT_DIR.
    environment = {"WM_PROJECT_DIR": str(programs.parent), **os.environ, "PWD": str(case)}
    last_lines: deque[str] = deque(maxlen=60)
    with (
        (case / f"log.{program}").open("w", encoding="utf-8") as log,
        subprocess.Popen(
            [programs / program, *arguments],
            cwd=case,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        cancel = cancel or Event()
        Thread(target=_kill_on_cancel, args=(process, cancel), daemon=True).start()
        try:
            for line in process.stdout or ():
                log.write(line)
                last_lines.append(line.strip())
                yield line
            process.wait()
        finally:
            process.kill()
    if cancel.is_set():
        raise CancelledError
    if process.returncode:
        raise TunnelError(f"{program} failed: {_cause(list(last_lines), process.returncode)}")


def _kill_on_cancel(process: subprocess.Popen[str], cancel: Event) -> None:
    # A program can be silent for many seconds, so its output cannot set the pace.
    while process.poll() is None:
        if cancel.wait(0.1):
            process.kill()
            return


def _cause(lines: list[str], status: int) -> str:
    for index, line in enumerate(lines):
        if "FOAM FATAL" in line:
            return " ".join(lines[index + 1 : index + 3]).strip()
    if any("sigFpe" in line for line in lines):
        return "the solution diverged"
    return f"exit status {status}"


def write_dictionary(path: Path, entries: Mapping[str, Any], kind: str = "dictionary") -> None:
    header = {"version": 2.0, "format": "ascii", "class": kind, "object": path.name}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_entries({"FoamFile": header, **entries}), encoding="ascii")


def _entries(entries: Mapping[str, Any]) -> str:
    return "".join(
        f"{key} {foam_text(value)}{'' if isinstance(value, Mapping) else ';'}\n"
        for key, value in entries.items()
    )


def foam_text(value: Any) -> str:
    """A Python value in OpenFOAM's syntax."""
    if isinstance(value, Mapping):
        return f"{{\n{_entries(value)}}}"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | int | float):
        return str(value)
    return f"({' '.join(map(foam_text, value))})"
