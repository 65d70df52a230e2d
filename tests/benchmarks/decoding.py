"""Queries a second: the bundled model, features included, beside the paper's car model.

python tests/benchmarks/decoding.py [--peer CHECKOUT] [CAD_FILE]
"""

import argparse
import statistics
import sys
import time
from pathlib import Path

import numpy as np
import torch

from smart_core import Surrogate, assets
from smart_core.analysis.box import WHOLE_CAR, preset_boxes
from smart_core.model.config import PAPER_PRESETS
from smart_core.model.network import Smart

QUERIES = 16384  # of each kind, as in the paper
ROUNDS = 5
CAR = PAPER_PRESETS["paper-car"]


def authors_decoder(checkout, geometry):
    sys.path.insert(0, str(checkout / "smart"))
    from models.smart.smart import SMART

    network = SMART(
        parameter_channels=0,
        latent_dim=CAR.dim,
        latent_geometry_points=CAR.latent_points,
        subsampled_geometry_points=CAR.sampled_points,
        num_encoder_decoder_blocks=CAR.blocks,
        pos_scale_factor=CAR.position_scale,
    ).eval()
    encoded = network.encode(geometry, None)
    return lambda queries: network.decode(*encoded, None, queries)


def paper_preset_decoder(geometry):
    network = Smart(CAR).eval()
    latents = network.encode(geometry, torch.empty(1, 0))
    return lambda queries: network.decode(latents, queries)


@torch.inference_mode()
def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", default=assets.EXAMPLES / "pickup.ply")
    parser.add_argument("--peer", type=Path, help="a checkout of the authors' code")
    arguments = parser.parse_args()

    flow = Surrogate.load().predict(arguments.file)
    sample = flow.geometry.sample.first(QUERIES)
    box = preset_boxes(flow.geometry.mesh.bounds)[WHOLE_CAR]
    air = (box.low + box.size * np.random.default_rng(0).random((QUERIES, 3))).astype(np.float32)
    geometry = torch.tensor(sample.points)[None]
    queries = torch.tensor(np.concatenate([sample.points, air]))[None]
    if arguments.peer:
        baseline, decode = "authors' code", authors_decoder(arguments.peer, geometry)
    else:
        baseline, decode = "our paper-car preset in float32", paper_preset_decoder(geometry)

    work = {
        baseline: lambda: decode(queries),
        "surface": lambda: flow.field.surface(sample.points, sample.normals),
        "volume": lambda: flow.field.volume(air),
    }
    times = {name: [] for name in work}
    for _ in range(ROUNDS + 1):
        for name, run in work.items():
            start = time.perf_counter()
            run()
            times[name].append(time.perf_counter() - start)
    seconds = {name: statistics.median(taken[1:]) for name, taken in times.items()}
    theirs = 2 * QUERIES / seconds[baseline]
    print(f"{torch.get_num_threads()} threads; {baseline}: {theirs:,.0f} queries a second")
    for name, rate in (
        ("surface", QUERIES / seconds["surface"]),
        ("volume", QUERIES / seconds["volume"]),
        ("half of each", 2 * QUERIES / (seconds["surface"] + seconds["volume"])),
    ):
        print(f"bundled model, {name}: {rate:,.0f} ({rate / theirs:.1f} times)")


if __name__ == "__main__":
    main()
