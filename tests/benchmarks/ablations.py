"""The paper's ablations on the bundled cases, as a Markdown table.

python tests/benchmarks/ablations.py STEPS [KEY=VALUE...]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from smart_core import assets
from smart_core.data.store import CaseStore
from smart_core.settings import parse_assignments
from smart_core.training.options import Options
from smart_core.training.run import RunFolder
from smart_core.training.splits import split_cases
from smart_core.training.trainer import Trainer

ABLATIONS = (
    {},
    {"latent_points": 32},
    {"latent_points": 512},
    {"modulated_encoding": False},
    {"scaffold": False},
    {"geometry_attention": False},
    {"cross_layer": False},
)


def main(steps, *settings):
    splits = split_cases(CaseStore(assets.CORPUS).files())
    # Without validation cases the last weights count, as in the paper.
    del splits["validation"]
    # Positions alone, as in the paper: our features would hide what the encoder does.
    shared = {"features": 0, "anchored": False, "position_width": 0} | parse_assignments(settings)
    print("| Change | Cp | Velocity |\n|---|---|---|")
    for changes in ABLATIONS:
        with TemporaryDirectory() as folder:
            options = Options(steps=int(steps), changes=shared | changes)
            errors = Trainer(splits, options, RunFolder(Path(folder))).train().errors["test"]
        print(
            f"| {changes or 'none'} | {errors['cp']:.1%} | {errors['velocity']:.1%} |", flush=True
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
