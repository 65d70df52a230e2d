import os
import re
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
import torch

from smart_core.model.field import PredictedField
from smart_core.model.hardware import on_each_chunk


@pytest.mark.skipif(sys.platform != "linux", reason="asks GNU OpenMP for its settings")
@pytest.mark.parametrize(("chosen", "spins"), [({}, False), ({"OMP_WAIT_POLICY": "ACTIVE"}, True)])
def test_waiting_threads_leave_the_cores_to_others_unless_the_user_chooses(chosen, spins):
    inherited = {name: value for name, value in os.environ.items() if "OMP_" not in name}
    settings = subprocess.run(
        [sys.executable, "-c", "import smart_core.model.hardware"],
        env=inherited | chosen | {"OMP_DISPLAY_ENV": "verbose"},
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    assert (int(re.search(r"GOMP_SPINCOUNT = '(\d+)'", settings)[1]) > 10_000) == spins


@pytest.mark.parametrize("threads", [1, 2, 3])
def test_answers_do_not_depend_on_the_threads_and_torch_keeps_its_own(
    surrogate, few_cases, monkeypatch, request, threads
):
    case, usual = few_cases[0], torch.get_num_threads()
    field = PredictedField(surrogate.model, case.sample, case.parameters, torch.float32)
    rows = case.sample.points[:1600], case.sample.normals[:1600], case.volume_points[:1600]

    def answers(points, normals, air):
        return np.hstack([field.surface(points, normals), field.volume(air)])

    few = answers(*(each[::20] for each in rows))
    monkeypatch.setattr("smart_core.threads.MOST_THREADS", threads)
    request.addfinalizer(lambda: torch.set_num_threads(usual))
    torch.set_num_threads(threads)
    assert answers(*rows)[::20] == pytest.approx(few, abs=1e-3)
    assert torch.get_num_threads() == threads


@pytest.mark.parametrize("threads", [1, 2, 3])
def test_chunks_take_as_many_threads_as_torch_may_use(monkeypatch, request, threads):
    def work(_):
        time.sleep(0.02)
        return threading.get_ident()

    usual = torch.get_num_threads()
    monkeypatch.setattr("smart_core.threads.MOST_THREADS", 8)
    request.addfinalizer(lambda: torch.set_num_threads(usual))
    torch.set_num_threads(threads)
    assert len(set(on_each_chunk(work, range(16)))) == threads
