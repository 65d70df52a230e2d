import csv
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from smart_core import Surrogate
from smart_core.cli import train
from smart_core.data.store import CaseStore
from tests.helpers import SALOON, TINY_FLAGS

STEPS = 30
ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1"}
# Dies with half of its third checkpoint on disk.
DYING = """
import os, pathlib, signal
from smart_core.cli.train import entry
write, writes = pathlib.Path.write_bytes, []
def dying(path, data):
    writes.append(path)
    if len(writes) == 3:
        write(path, data[: len(data) // 2])
        os.kill(os.getpid(), signal.SIGKILL)
    return write(path, data)
pathlib.Path.write_bytes = dying
entry()
"""


@pytest.fixture(scope="module")
def store(few_cases, tmp_path_factory):
    store = CaseStore(tmp_path_factory.mktemp("store"))
    for case in few_cases:
        store.add(case.thinned(1024, 512, 512))
    return store.folder


@pytest.fixture(scope="module")
def arguments(store):
    settings = ("--set", "checkpoint_seconds=0", "--set", "precision=float32")
    return [*map(str, (store, "--steps", STEPS, *TINY_FLAGS, *settings))]


def started(*arguments, python=("-m", train.__name__)):
    return subprocess.Popen([sys.executable, *python, *map(str, arguments)], env=ONE_THREAD)


@pytest.fixture(scope="module")
def unbroken(arguments, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    assert started(*arguments, "--out", folder).wait() == 0
    return folder


def losses(run):
    with (run / "metrics.csv").open() as file:
        return {int(row["step"]): float(row["loss"]) for row in csv.DictReader(file)}


def test_a_run_leaves_its_metrics_its_curve_and_a_model_that_predicts(unbroken):
    board = EventAccumulator(str(unbroken)).Reload()
    assert {event.step: event.value for event in board.Scalars("loss")} == pytest.approx(
        losses(unbroken)
    )
    assert list(losses(unbroken)) == list(range(1, STEPS + 1))
    assert (unbroken / "curve.png").stat().st_size > 5000
    assert np.isfinite(
        Surrogate.load(unbroken / "model.safetensors").predict(SALOON, force=True).cd
    )


def test_killed_twice_a_run_resumes_to_the_same_weights(arguments, unbroken, tmp_path):
    assert started(*arguments, "--out", tmp_path, python=("-c", DYING)).wait() == -signal.SIGKILL
    assert list(losses(tmp_path)) == [1, 2]
    second = started("--resume", "--out", tmp_path)
    while len(losses(tmp_path)) < 8:
        assert second.poll() is None
        time.sleep(0.005)
    second.kill()
    second.wait()
    assert not (tmp_path / "model.safetensors").exists()
    assert started(*arguments, "--resume", "--out", tmp_path).wait() == 0
    for name in ("model.safetensors", "checkpoint.safetensors"):
        torch.testing.assert_close(
            load_file(tmp_path / name), load_file(unbroken / name), atol=0, rtol=0
        )
    assert losses(tmp_path) == losses(unbroken)
    assert list(tmp_path.glob(".*")) == []


def test_two_processes_learn_what_one_does(arguments, unbroken, tmp_path):
    torchrun = ("-m", "torch.distributed.run", "--nproc-per-node=2", "--standalone")
    torchrun += ("--local-addr=127.0.0.1", "-m", train.__name__)
    assert started(*arguments, "--out", tmp_path, python=torchrun).wait() == 0
    assert losses(tmp_path) == pytest.approx(losses(unbroken), rel=2e-3)
    together, alone = (load_file(run / "checkpoint.safetensors") for run in (tmp_path, unbroken))
    name = "network.blocks.0.mlp.up.weight"
    torch.testing.assert_close(together[name], alone[name], atol=2e-3, rtol=0)


def test_a_run_is_never_overwritten_nor_resumed_as_another(command, arguments, unbroken, tmp_path):
    before = (unbroken / "model.safetensors").read_bytes()
    assert "never overwritten" in command(train, *arguments, "--out", unbroken)[2]
    assert "finished already" in command(train, "--resume", "--out", unbroken)[2]
    assert (unbroken / "model.safetensors").read_bytes() == before
    assert "no run to resume" in command(train, "--resume", "--out", tmp_path)[2]
    (tmp_path / "run.json").write_bytes((unbroken / "run.json").read_bytes())
    assert "other options" in command(train, "--resume", "--out", tmp_path, "--seed", 5)[2]


def test_options_come_from_a_toml_file_and_flags_win(command, store, tmp_path):
    config = tmp_path / "run.toml"
    config.write_text(f"data = '{store}'\nout = 'run'\nepochs = 900\nlearning_rate = 1e-3\n")
    status, out, _ = command(train, "--config", config, "--minutes", 0.005, *TINY_FLAGS)
    assert (status, "Held-out error, test" in out) == (0, True)
    training = Surrogate.load(tmp_path / "run/model.safetensors").model.training
    assert training["recipe"]["learning_rate"] == 1e-3
    assert training["steps"] < 900


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("learning_rte = 1", "run.toml: unknown key 'learning_rte'; is it 'learning_rate'?"),
        ("batch_size = 'many'", "batch_size cannot be 'many'"),
        ("batch_size = 0", "batch_size must be positive"),
        ("minutes = nan", "minutes cannot be nan"),
        ("minutes = 1\nsteps = 2", "give one budget"),
        ("heads = 7", "dim must be"),
        ("minutes = ", "not valid TOML"),
        ("data = '.'", "not a case store"),
    ],
)
def test_bad_options_get_one_line_and_begin_no_run(command, tmp_path, text, cause):
    (tmp_path / "run.toml").write_text(text)
    status, _, err = command(train, "--config", tmp_path / "run.toml", "--out", tmp_path / "run")
    assert (status, err.count("\n"), cause in err) == (1, 1, True)
    assert not (tmp_path / "run").exists()


def test_redraw_trains_on_full_samples_and_leaves_the_store_alone(command, store, tmp_path):
    before = {path: path.read_bytes() for path in store.iterdir()}
    code, out, _ = command(train, store, "--redraw", "--steps", 2, "--out", tmp_path, *TINY_FLAGS)
    assert (code, "Wrote" in out) == (0, True)
    counts = [(c.sample_count, c.surface_count) for c in CaseStore(tmp_path / "cases").files()]
    assert counts == [(16384, 512)] * len(before)
    assert {path: path.read_bytes() for path in store.iterdir()} == before


def test_redraw_keeps_a_case_whose_body_comes_out_differently(command, few_cases, tmp_path):
    store = CaseStore(tmp_path / "store")
    first, second = (case.thinned(1024, 512, 512) for case in few_cases[1:3])
    store.add(replace(first, sample=second.sample))
    store.add(second)
    run = tmp_path / "run"
    code, _, err = command(train, store.folder, "--redraw", "--steps", 2, "--out", run, *TINY_FLAGS)
    assert (code, f"{first.name}: its body is not the one" in err) == (0, True)
    assert [case.sample_count for case in CaseStore(run / "cases").files()] == [1024, 16384]
