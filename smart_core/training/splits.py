"""Which cases train, which choose the model, and which only judge it."""

import hashlib
from collections.abc import Sequence

from smart_core.data.case_file import CaseFile
from smart_core.errors import SmartError

HELD_OUT_SHARE = 0.1
# The fewest shapes from which one is spared for a split.
FEWEST = {"test": 6, "validation": 2}

Splits = dict[str, list[CaseFile]]


def split_cases(cases: Sequence[CaseFile]) -> Splits:
    """By each case's own split. One that the store lacks takes a tenth of the training shapes."""
    splits: Splits = {}
    for case in cases:
        splits.setdefault(case.split, []).append(case)
    if "train" not in splits:
        raise SmartError(f"{cases[0].path.parent}: there is no case to train on: all are held out")
    for name, fewest in FEWEST.items():
        shapes = sorted({_shape_key(case) for case in splits["train"]})
        if name not in splits and len(shapes) >= fewest:
            spared = shapes[: max(1, round(HELD_OUT_SHARE * len(shapes)))]
            splits[name] = [case for case in splits["train"] if _shape_key(case) in spared]
            splits["train"] = [case for case in splits["train"] if case not in splits[name]]
    return splits


def _shape_key(case: CaseFile) -> bytes:
    """In an order that has nothing to do with how the cases are numbered."""
    return hashlib.sha256(str(case.source.get("shape", case.name)).encode()).digest()
