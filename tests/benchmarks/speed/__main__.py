"""Every speed figure, beside the authors' code or our own paper preset in float32.

python -m tests.benchmarks.speed [--peer CHECKOUT] [--only PART...]

The window's part needs a display: xvfb-run -s "-screen 0 1600x1000x24".
"""

import argparse
from functools import partial
from importlib import import_module
from pathlib import Path

import torch

from tests.benchmarks.speed.peer import Authors, OwnPreset
from tests.benchmarks.speed.timing import DEVICE

# Those up to "draw" need neither VTK nor Qt.
PARTS = {
    "parity": "decoding.parity",
    "queries": "decoding.queries_a_second",
    "paper": "decoding.paper_models",
    "step": "training.step_times",
    "learning": "training.time_to_error",
    "draw": "training.draw_times",
    "lines": "files.streamline_error",
    "files": "files.file_times",
    "window": "window.window_times",
    "stream": "files.streaming",
}
SLOW_PARTS = ("learning", "stream")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, help="a checkout of the authors' code, outside ours")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=PARTS,
        default=[part for part in PARTS if part not in SLOW_PARTS],
        help=f"by default all but {' and '.join(SLOW_PARTS)}, which take many minutes",
    )
    parser.add_argument("--minutes", type=float, help="for the paper's recipe in 'learning'")
    arguments = parser.parse_args()
    baseline = partial(Authors, arguments.peer) if arguments.peer else OwnPreset
    on_gpu = DEVICE.type == "cuda"
    print(torch.cuda.get_device_name() if on_gpu else f"{torch.get_num_threads()} CPU threads")
    for part in arguments.only:
        module, function = PARTS[part].split(".")
        torch.manual_seed(0)
        measure = getattr(import_module(f"{__package__}.{module}"), function)
        measure(arguments.minutes if part == "learning" else baseline)


if __name__ == "__main__":
    main()
