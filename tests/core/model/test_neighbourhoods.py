import torch
from hypothesis import given
from hypothesis import strategies as st

from smart_core.model.distances import nearest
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
