"""Tables of settings, from TOML or the command line, checked against a dataclass."""

import difflib
import math
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from smart_core.errors import SmartError


def read_table(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SmartError(f"{path}: cannot be read ({error.strerror})") from error
    except ValueError as error:
        raise SmartError(f"{path}: not valid TOML in UTF-8 ({error})") from error


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """NAME=VALUE strings. A value is read as in TOML, and a bare word as text."""
    table = {}
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        if not equals:
            raise SmartError(f"--set takes NAME=VALUE, not {assignment!r}")
        try:
            table[name.strip()] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            table[name.strip()] = text
    return table


def checked(table: Mapping[str, Any], *kinds: type) -> dict[str, Any]:
    """The table with each value as the field of that name in one of the dataclasses wants it."""
    hints = {name: hint for kind in kinds for name, hint in get_type_hints(kind).items()}
    values = {}
    for name, value in table.items():
        if name not in hints:
            near = difflib.get_close_matches(name, hints, 1)
            raise SmartError(f"unknown key {name!r}" + (f"; is it {near[0]!r}?" if near else ""))
        try:
            values[name] = _converted(value, hints[name])
        except (TypeError, ValueError):
            choices = get_args(hints[name]) if get_origin(hints[name]) is Literal else ()
            advice = f"; it is one of {', '.join(choices)}" if choices else ""
            raise SmartError(f"{name} cannot be {value!r}{advice}") from None
    return values


def _converted(value: Any, hint: Any) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        for option in arguments:
            try:
                return _converted(value, option)
            except (TypeError, ValueError):
                continue
    elif origin is tuple and isinstance(value, list | tuple):
        kinds = arguments[:1] * len(value) if arguments[-1] is ... else arguments
        return tuple(_converted(*pair) for pair in zip(value, kinds, strict=True))
    elif origin is dict and isinstance(value, dict):
        return {key: _converted(item, arguments[1]) for key, item in value.items()}
    elif hint is float:
        if type(value) in (int, float) and math.isfinite(value):
            return float(value)
    elif type(value) is hint or (origin is Literal and value in arguments):
        return value
    raise TypeError
