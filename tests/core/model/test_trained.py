from dataclasses import asdict, replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from smart_core import SmartError, Surrogate, assets
from smart_core.model.trained import FORMAT, VERSION, TrainedModel, read_tensors, write_tensors
from tests.helpers import SALOON


def test_a_model_survives_its_file(surrogate, tmp_path):
    surrogate.model.save(tmp_path / "copy.safetensors")
    copy = TrainedModel.load(tmp_path / "copy.safetensors")
    torch.testing.assert_close(copy.network.state_dict(), surrogate.model.network.state_dict())
    assert (copy.normalisation, copy.errors) == (
        surrogate.model.normalisation,
        surrogate.model.errors,
    )
    np.testing.assert_equal(asdict(copy.atlas), asdict(surrogate.model.atlas))


def test_a_version_2_model_opens_and_predicts_the_same(saloon_flow, tmp_path):
    _, header, tensors = read_tensors(assets.MODEL, FORMAT, VERSION)
    kept = {name: part for name, part in tensors.items() if name != "atlas.intricacies"}
    write_tensors(tmp_path / "old.safetensors", FORMAT, 2, header, kept)
    flow = Surrogate.load(tmp_path / "old.safetensors").predict(SALOON)
    assert (flow.forces, flow.trust) == (saloon_flow.forces, saloon_flow.trust)


def test_a_version_1_model_opens_without_intervals(surrogate, saloon_flow, tmp_path):
    _, header, tensors = read_tensors(assets.MODEL, FORMAT, VERSION)
    scaling = header["normalisation"]
    old = {name: header[name] for name in ("architecture", "training", "errors")}
    old["normalisation"] = {
        "mean": scaling["mean"],
        "std": scaling["std"],
        "parameter_ranges": scaling["inputs"],
    }
    write_tensors(tmp_path / "old.safetensors", FORMAT, 1, old, tensors)
    flow = Surrogate.load(tmp_path / "old.safetensors").flow(
        saloon_flow.geometry, saloon_flow.conditions
    )
    assert (flow.forces, flow.interval("cd")) == (saloon_flow.forces, None)


def test_the_bundled_model_learnt_from_real_cfd_and_never_from_held_out_shapes(surrogate, corpus):
    training = surrogate.model.training
    trained_on = [corpus.read(name) for name in training["cases"]["train"]]
    assert len(trained_on) >= 390
    assert training["solvers"] == ["OpenFOAM simpleFoam"]
    assert {case.split for case in trained_on} == {"train"}
    assert {assets.case_name(index) for index in assets.SHOWCASES} <= {*training["cases"]["test"]}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(assets.MODEL.read_bytes()[:-999]), "damaged"),
        (lambda path: torch.save({"weights": 1}, path), "not a SMART model"),
        (lambda path: save_file(load_file(assets.MODEL), path), "not a SMART model"),
        (lambda path: save_file({}, path, {"format": FORMAT, "version": "99"}), "newer release"),
        (lambda path: None, "no such file"),
    ],
)
def test_a_bad_model_file_is_named_with_its_cause(tmp_path, spoil, cause):
    spoil(tmp_path / "bad.safetensors")
    with pytest.raises(SmartError, match=f"bad.safetensors: .*{cause}"):
        TrainedModel.load(tmp_path / "bad.safetensors")


def test_errors_on_real_vehicles_are_quoted_before_the_kinder_held_out_ones(surrogate):
    real, held_out = surrogate.model.errors_to_expect
    assert f"real vehicles: {surrogate.model.errors['real vehicles']['cd']:.0%} in Cd" in real
    assert "held-out CFD cases" in held_out
    assert replace(surrogate.model, errors={}).errors_to_expect == []
