import statistics
import time

import torch

from smart_core.model.hardware import best_device

DEVICE = best_device()


def medians(work, rounds=5):
    """Seconds for each of some named functions. They take turns, after one round unmeasured."""
    times = {name: [] for name in work}
    for _ in range(rounds + 1):
        for name, run in work.items():
            start = time.perf_counter()
            run()
            if DEVICE.type != "cpu":
                torch.accelerator.synchronize()
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(taken[1:]) for name, taken in times.items()}
