from dataclasses import replace

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from smart_core.geometry.shapes import spread_directions, unit
from smart_core.model.distances import nearest
from smart_core.model.exposure import on_outer_skin
from smart_core.model.features import Surroundings


@given(seed=st.integers(0, 2**16), count=st.integers(1, 2100))
def test_nearest_finds_the_nearest(seed, count):
    torch.manual_seed(seed)
    places = torch.rand(count, 3)
    points = torch.cat([places[:50], torch.rand(600, 3)])
    distances = torch.cdist(points.double(), places.double())
    found = distances.gather(1, nearest(points, places)[:, None])[:, 0]
    assert (found - distances.amin(1)).max() < 1e-3


def test_a_points_features_are_the_same_alone_as_in_a_tile(saloon_flow):
    sample = saloon_flow.geometry.sample
    points, normals = torch.tensor(sample.points), torch.tensor(sample.normals)
    inputs = Surroundings(sample, torch.tensor([1.0, 0, 0])).inputs
    alone = [inputs(points[[row]], normals[[row]]) for row in range(100)]
    torch.testing.assert_close(torch.cat(alone), inputs(points, normals)[:100], atol=5e-3, rtol=0)


def test_what_lies_behind_a_grille_does_not_change_how_the_air_sees_the_body(saloon_flow):
    sample = saloon_flow.geometry.sample
    across = np.random.default_rng(0).uniform([-0.1, 0.07], [0.1, 0.12], (500, 2))
    radiator = np.float32(np.column_stack([np.full(500, 0.08), across]))
    opened = replace(
        sample,
        points=np.concatenate([radiator, sample.points]),
        normals=np.concatenate([np.float32([[-1, 0, 0]] * 500), sample.normals]),
        wetted_area=sample.wetted_area * (1 + 500 / len(sample)),
    )
    air, wind = torch.tensor([[-0.02, 0, 0.1], [0.05, 0, 0.19]]), torch.tensor([1.0, 0, 0])

    def change(outer_skin):
        before, after = (
            Surroundings(each, wind, outer_skin=outer_skin).inputs(air) for each in (sample, opened)
        )
        return (after - before).abs().max()

    assert change(outer_skin=True) < 1e-4
    assert change(outer_skin=False) > 0.1


@given(seed=st.integers(0, 2**16), count=st.sampled_from([4096, 16384]))
def test_all_of_a_convex_body_is_outer_skin(seed, count):
    radii = np.float32(np.random.default_rng(seed).uniform(0.2, 0.45, 3))
    directions = spread_directions(count)
    points, normals = map(torch.tensor, (directions * radii, unit(directions / radii)))
    assert len(on_outer_skin(points, normals, 4 * np.pi * radii.mean() ** 2)) > 0.995 * count
