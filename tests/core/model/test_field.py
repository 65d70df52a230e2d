from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
import torch
import trimesh

from smart_core import Surrogate, assets
from smart_core.analysis.metrics import relative_l2
from smart_core.conditions import free_stream
from smart_core.data.case import CHANNEL_MIRROR
from smart_core.geometry.shapes import MIRROR, Mesh
from smart_core.model.config import PAPER_PRESETS
from smart_core.model.features import INPUT_MIRROR, Surroundings
from smart_core.model.field import PredictedField
from smart_core.model.hardware import FEW_POINTS
from smart_core.model.network import Smart
from smart_core.model.potential import PotentialFlow
from smart_core.model.trained import Normalisation
from tests.helpers import prepared


@pytest.fixture
def case(few_cases):
    return few_cases[0]


def test_mirroring_the_body_and_the_wind_mirrors_the_features(case):
    def inputs(sample, air, yaw):
        surroundings = Surroundings(sample, torch.tensor(free_stream({"yaw": yaw})[1:]))
        on_wall = map(torch.tensor, (sample.points[:300], sample.normals[:300]))
        return torch.cat([surroundings.inputs(*on_wall), surroundings.inputs(torch.tensor(air))])

    air = case.volume_points[:300]
    mirrored = inputs(case.sample.mirrored(), air * MIRROR, -7)
    torch.testing.assert_close(
        mirrored, inputs(case.sample, air, 7) * INPUT_MIRROR, atol=1e-3, rtol=0
    )


@pytest.mark.parametrize("count", [40, 900])
def test_mirroring_the_body_and_the_wind_mirrors_the_flow_exactly(surrogate, case, count):
    def answers(sample, air, yaw):
        field = PredictedField(
            surrogate.model, sample, case.parameters | {"yaw": yaw}, torch.float32
        )
        return np.hstack(
            [field.surface(sample.points[:count], sample.normals[:count]), field.volume(air)]
        )

    air = case.volume_points[:count]
    mirrored = answers(case.sample.mirrored(), air * MIRROR, -7)
    assert mirrored * CHANNEL_MIRROR == pytest.approx(answers(case.sample, air, 7), abs=2e-4)


def test_potential_flow_about_a_sphere_is_the_textbooks():
    sphere = trimesh.creation.icosphere(4, radius=0.5)
    sample = prepared(Mesh(sphere.vertices + np.array([0.5, 0, 0.6]), sphere.faces)).sample
    # Shrunk to a car's size.
    points, normals = (
        torch.tensor(0.4 * sample.points),
        torch.tensor(sample.normals),
    )
    flow = PotentialFlow(points, normals, torch.tensor([1.0, 0, 0]), ground=False)
    speeds = flow.velocities(points + 0.04 * normals)[:, 0].norm(dim=1)
    cosine, cube = normals[:, 0], (0.2 / 0.24) ** 3
    exact = ((cosine * (1 - cube)) ** 2 + (1 - cosine**2) * (1 + cube / 2) ** 2).sqrt()
    assert (speeds - exact).abs().mean() < 0.02


def test_chunks_and_company_do_not_change_a_prediction(surrogate, case):
    field = PredictedField(surrogate.model, case.sample, case.parameters, torch.float32)
    points, normals = case.sample.points[:500], case.sample.normals[:500]
    whole = field.surface(points, normals), field.volume(case.volume_points[:500])
    field.chunk_size = 37
    assert field.surface(points[::-2], normals[::-2]) == pytest.approx(whole[0][::-2], abs=1e-3)
    assert field.volume(case.volume_points[499::-2]) == pytest.approx(whole[1][::-2], abs=1e-3)


def test_the_sample_gets_the_answers_of_any_other_points_in_each_wind(surrogate, saloon_flow):
    sample, usual = saloon_flow.geometry.sample, saloon_flow.conditions.parameters(4.5)
    for yaw in (0, 9):
        field = PredictedField(surrogate.model, sample, usual | {"yaw": yaw}, torch.float32)
        others = field.surface(sample.points[::7], sample.normals[::7])
        assert field.surface(sample.points, sample.normals)[::7] == pytest.approx(others, abs=2e-3)


def test_reduced_precision_stays_close_to_float32(surrogate, case):
    fast, plain = (
        PredictedField(surrogate.model, case.sample, case.parameters, precision).surface(
            case.sample.points[:2000], case.sample.normals[:2000]
        )
        for precision in (torch.bfloat16, torch.float32)
    )
    assert 0 < relative_l2(fast[:, 0], plain[:, 0]) < 0.005


def test_the_papers_long_memory_is_rounded_and_its_layers_are_not(surrogate, case):
    torch.manual_seed(0)
    config = replace(PAPER_PRESETS["paper-ahmed"], latent_points=600, sampled_points=64, blocks=2)
    scaling = Normalisation([4, 5, 6, 7], [0] * 8, [1] * 8, {})
    model = replace(surrogate.model, network=Smart(config), normalisation=scaling)
    air, wind = case.volume_points[:600], free_stream(case.parameters)
    fast, plain = (
        PredictedField(model, case.sample, case.parameters, precision).volume(air) - wind
        for precision in (torch.bfloat16, torch.float32)
    )
    assert 0 < relative_l2(fast, plain) < 0.0005


def test_a_streamlines_few_queries_are_not_rounded(surrogate, case):
    fast, plain = (
        PredictedField(surrogate.model, case.sample, case.parameters, precision)
        for precision in (torch.bfloat16, torch.float32)
    )
    assert (fast.volume(case.volume_points[:120]) == plain.volume(case.volume_points[:120])).all()


def test_asking_for_the_compiler_changes_nothing_on_a_cpu(case):
    air = np.resize(case.volume_points, (2 * FEW_POINTS + 2, 3))
    with patch.object(torch, "compile", None):
        plain, asked = (
            Surrogate.load(compile=wanted).predict(assets.EXAMPLES / "saloon.ply").field.volume(air)
            for wanted in (False, True)
        )
    assert (asked == plain).all()


@pytest.mark.filterwarnings("ignore:flex_attention called without")
def test_the_features_are_the_same_as_written_for_the_compiler(case):
    surroundings = Surroundings(case.sample, torch.tensor(free_stream({"yaw": 5})[1:]))
    air = torch.tensor(case.volume_points[:200])
    plain = surroundings.inputs(air)
    with patch.object(torch.compiler, "is_compiling", lambda: True):
        written = surroundings.inputs(air)
    assert not written.equal(plain)
    torch.testing.assert_close(written, plain, atol=2e-3, rtol=0)


def test_far_away_there_is_only_the_free_stream(surrogate, case):
    field = PredictedField(surrogate.model, case.sample, case.parameters)
    far = np.array([[-30, 0, 0.2], [90, 0, 0.2], [0.5, 7, 0.1], [0.5, 0, 1e4]])
    assert (field.volume(far) == free_stream(case.parameters)).all()
    assert field.volume(np.array([[-1.2, 0.6, 0.8]])) == pytest.approx(
        field.volume(far[:1]), abs=0.04
    )


def test_several_threads_give_the_same_answer_every_time(surrogate, case):
    wall, threads = case.wall, torch.get_num_threads()
    torch.set_num_threads(4)
    try:
        fields = [PredictedField(surrogate.model, case.sample, case.parameters) for _ in range(3)]
        answers = {field.surface(wall.points, wall.normals).tobytes() for field in fields}
    finally:
        torch.set_num_threads(threads)
    assert len(answers) == 1
