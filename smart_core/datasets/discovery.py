"""Finding a dataset's cases on disk, and recognising a layout."""

import glob
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any

from smart_core.datasets.description import Description, known_descriptions, load_description
from smart_core.datasets.vtk_files import array_names, holds_volume
from smart_core.errors import SmartError

DESCRIPTION_FILE = "dataset.toml"
_TOKEN = re.compile(r"(\{\w+\}|\*)")


@dataclass(frozen=True)
class RawCase:
    name: str
    description: Description
    surface: Path  # which may be missing
    geometry: Path | None = None
    volume: tuple[Path, ...] = ()  # one file, or the parts that it was split into
    shear_file: Path | None = None
    parameters_file: Path | None = None
    split: str = "train"
    lacks: str | None = None  # a kind of file that the dataset's other cases have


def find_dataset(path: Path, changes: dict[str, Any] | None = None) -> list[RawCase]:
    """The cases of a TOML description, or of a folder that has one or a known layout."""
    if not path.exists():
        raise SmartError(f"{path}: no such file or folder")
    toml = path / DESCRIPTION_FILE if path.is_dir() else path
    if toml.is_file():
        description = load_description(toml).changed(changes or {})
        if cases := find_cases(description, toml.parent):
            return cases
        raise SmartError(f"{toml}: no file in its folder matches {description.surface!r}")
    for description in known_descriptions().values():
        cases = find_cases(description.changed(changes or {}), path)
        if any(map(_is_of_its_dataset, cases[:8])):
            return cases
    advice = "unpack its archives first, or " if any(path.rglob("*.tar.gz")) else ""
    raise SmartError(
        f"{path}: not a case store, and not in a known layout; {advice}describe it in "
        f"{DESCRIPTION_FILE}"
    )


def find_cases(description: Description, folder: Path) -> list[RawCase]:
    """Patterns may start at any depth, and above `folder` too."""
    folder = folder.absolute()
    found: dict[tuple[Path, str], RawCase] = {}
    for pattern in description.surface_patterns:
        files = folder.rglob(_TOKEN.sub("*", PurePosixPath(pattern).name))
        taken = {case.surface for case in found.values()}
        matches = [_match(pattern, file) for file in files if file not in taken]
        bases = {base for base, _ in filter(None, matches)}
        for base, words in (
            *filter(None, matches),
            *_unsolved(description, pattern, bases, folder),
        ):
            case = _raw_case(description, pattern, base, words)
            if not _is_listed(description.skip, words):
                found.setdefault((base, case.name), case)
    several = len({base for base, _ in found}) > 1
    cases = [
        replace(case, name="-".join([*_below(base, folder), case.name])) if several else case
        for (base, _), case in found.items()
    ]
    return _made_alike(sorted(cases, key=lambda case: _natural(case.name)))


def recognise_files(paths: Sequence[Path]) -> RawCase:
    """One solved flow, given as its surface file and perhaps its volume and CAD files."""
    paths = [path.absolute() for path in paths]
    for path in paths:
        if not path.exists():
            raise SmartError(f"{path}: no such file or folder")
        if path.is_dir() or path.suffix.lower() in (".foam", ".toml"):
            return find_dataset(path.parent if path.suffix.lower() == ".foam" else path)[0]
    for case in _possible_cases(paths):
        if set(paths) <= {case.surface, *case.volume} and _is_of_its_dataset(case):
            return case
    volumes = [path for path in paths if holds_volume(path)]
    surfaces = [path for path in paths if path not in volumes]
    if len(surfaces) != 1 or len(volumes) > 1:
        raise SmartError(
            f"{paths[0]}: a solved flow is one surface file, with at most one volume file"
        )
    return RawCase(surfaces[0].stem, Description(), surfaces[0], volume=tuple(volumes))


def _possible_cases(paths: Sequence[Path]) -> Iterator[RawCase]:
    known = list(known_descriptions().values())
    for description in (*known, *map(_in_one_folder, known)):
        for surface in description.surface_patterns:
            for pattern in filter(None, (surface, description.volume)):
                if match := _match(pattern, paths[0]):
                    yield _raw_case(description, surface, *match)


def _in_one_folder(description: Description) -> Description:
    """For files that were copied out of their run's folder, if their names still tell."""
    kinds = {"geometry": description.geometry, "volume": description.volume}
    names = {kind: PurePosixPath(pattern).name for kind, pattern in kinds.items() if pattern}
    surface = PurePosixPath(description.surface_patterns[0]).name
    return description.changed(names | {"surface": surface if "{case}" in surface else ()})


def _is_of_its_dataset(case: RawCase) -> bool:
    """Several datasets share a layout, and differ in their arrays."""
    wanted = case.description.pressure
    try:
        return case.surface.is_file() and (not wanted or wanted in array_names(case.surface))
    except SmartError:
        return case.geometry is not None


def _match(pattern: str, file: Path) -> tuple[Path, dict[str, str]] | None:
    """The folder that the pattern starts in, and the words in its braces."""
    parts, seen = [], set()
    for token in _TOKEN.split(pattern):
        if _TOKEN.fullmatch(token) and token != "*":
            name = token[1:-1]
            parts.append(f"(?P={name})" if name in seen else f"(?P<{name}>[^/]+?)")
            seen.add(name)
        else:
            parts.append("[^/]*" if token == "*" else re.escape(token))
    match = re.fullmatch(f"(.*/){''.join(parts)}", file.as_posix())
    if match is None or file.name.startswith("."):
        return None
    return Path(match[1]), match.groupdict()


def _unsolved(
    description: Description, pattern: str, bases: set[Path], folder: Path
) -> Iterator[tuple[Path, dict[str, str]]]:
    """Cases known by their folder or their geometry, so that a missing surface is reported."""
    signs = [str(PurePosixPath(pattern).parent), description.geometry or ""]
    for sign in signs:
        if set(_TOKEN.findall(pattern)) <= set(_TOKEN.findall(sign)) and sign != "{case}":
            for base in bases:
                paths = base.glob(_TOKEN.sub("*", sign))
                inside = [path for path in paths if path.is_relative_to(folder)]
                yield from filter(None, (_match(sign, path) for path in inside))


def _raw_case(description: Description, pattern: str, base: Path, words: dict[str, str]) -> RawCase:
    def filled(text: str, escape: Any = str) -> str:
        return re.sub(r"\{(\w+)\}", lambda match: escape(words.get(match[1], match[0])), text)

    def files(text: str | None) -> list[Path]:
        names = glob.glob(filled(text, glob.escape), root_dir=base) if text else []  # noqa: PTH207
        return [base / name for name in sorted(names)]

    def first(text: str | None) -> Path | None:
        return next(iter(files(text)), None)

    # A case is named by the parts of its path in which its words first appear.
    parts = PurePosixPath(pattern).with_suffix("").parts
    telling = dict.fromkeys(next(p for p in parts if f"{{{word}}}" in p) for word in words)
    pieces = [file for file in files(description.volume) if file.suffix == ".part"]
    whole = [file for file in files(description.volume) if file not in pieces]
    held_out = [n for n in ("test", "validation") if _is_listed(getattr(description, n), words)]
    return RawCase(
        name=filled("-".join(telling)).replace("*", ""),
        description=description,
        surface=first(pattern) or base / filled(pattern),
        geometry=first(description.geometry),
        volume=tuple(whole[:1] or pieces),
        shear_file=first(description.shear_file),
        parameters_file=first(description.parameters_file),
        split=next(iter(held_out), "train"),
    )


def _is_listed(entries: tuple[int | str, ...], words: dict[str, str]) -> bool:
    key, number = "-".join(words.values()), words["case"]
    return any(
        fnmatch(key, entry)
        if isinstance(entry, str)
        else number.isdecimal() and int(number) == entry
        for entry in entries
    )


def _made_alike(cases: list[RawCase]) -> list[RawCase]:
    """A kind of file that most cases have is needed of all; one that most lack is left out."""
    for kind, empty in (("volume", ()), ("shear_file", None)):
        having = [bool(getattr(case, kind)) for case in cases if case.surface.exists()]
        if sum(having) > len(having) / 2:
            cases = [case if getattr(case, kind) else replace(case, lacks=kind) for case in cases]
        else:
            cases = [replace(case, **{kind: empty}) for case in cases]  # type: ignore[arg-type]
    return cases


def _below(base: Path, folder: Path) -> tuple[str, ...]:
    return base.relative_to(folder).parts if base.is_relative_to(folder) else ()


def _natural(name: str) -> list[str]:
    return [part.zfill(12) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]
