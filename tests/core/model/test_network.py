from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from smart_core.model.config import PAPER_PRESETS, ModelConfig
from smart_core.model.encodings import rotate, rotations
from smart_core.model.network import Smart

SMALL = ModelConfig(
    dim=48, blocks=3, latent_points=16, sampled_points=24, heads=2, features=5, parameters=2
)


def random_problem(seed, batch=1, config=SMALL):
    torch.manual_seed(seed)
    width = 3 + config.features
    inputs = torch.rand(batch, 100, width), torch.rand(batch, 2), torch.rand(batch, 40, width)
    return Smart(config).eval(), *inputs


@pytest.mark.parametrize(
    ("preset", "count"),
    [
        ("paper-car", 1_810_880),
        ("paper-ahmed", 7_147_964),
        ("paper-suv", 7_147_964),
        ("paper-wing", 11_373_500),
    ],
)
def test_the_paper_presets_have_the_published_size(preset, count):
    assert sum(weights.numel() for weights in Smart(PAPER_PRESETS[preset]).parameters()) == count


@given(seed=st.integers(0, 2**16))
def test_rounding_spares_what_all_values_share(seed):
    network, geometry, parameters, queries = random_problem(seed)
    with torch.no_grad():
        for block in network.blocks:
            block.latent_attention.key_value.bias[SMALL.dim :] += 30
        latents = network.encode(geometry, parameters)
        exact, rounded = network.decode(latents, queries), network.rounded(latents, torch.bfloat16)
        with torch.autocast("cpu", torch.bfloat16):
            fast = network.decode(rounded, queries)
    assert 0 < (fast - exact).norm() / exact.norm() < 0.001


@given(seed=st.integers(0, 2**16), chunk=st.integers(1, 40))
def test_an_answer_depends_neither_on_other_queries_nor_on_chunking(seed, chunk):
    network, geometry, parameters, queries = random_problem(seed)
    latents = network.encode(geometry, parameters)
    order = torch.randperm(40)
    chunks = [network.decode(latents, part) for part in queries[:, order].split(chunk, dim=1)]
    torch.testing.assert_close(torch.cat(chunks, dim=1), network.decode(latents, queries)[:, order])


@given(seed=st.integers(0, 2**16), batch=st.integers(2, 4))
def test_a_batch_equals_its_members_alone(seed, batch):
    network, *inputs = random_problem(seed, batch)
    alone = [network(*(part[[member]] for part in inputs)) for member in range(batch)]
    torch.testing.assert_close(network(*inputs), torch.cat(alone))


def test_the_scaffold_each_blocks_sample_and_the_parameters_all_matter():
    network, geometry, parameters, queries = random_problem(0)
    answer = network(geometry, parameters, queries)
    for start in (0, 16, 40, 64):
        moved = geometry.clone()
        moved[:, start : start + 16] += 0.3
        assert not torch.equal(network(moved, parameters, queries), answer)
    assert not torch.equal(network(geometry, parameters + 1, queries), answer)


@pytest.mark.parametrize(
    "without", [None, "modulated_encoding", "scaffold", "geometry_attention", "cross_layer"]
)
def test_every_weight_is_trained_in_every_ablation(without):
    network, *inputs = random_problem(
        0, config=replace(SMALL, **{without: False} if without else {})
    )
    assert torch.equal(network(*inputs), random_problem(0)[0](*inputs)) == (without is None)
    network(*inputs).square().sum().backward()
    assert [name for name, weights in network.named_parameters() if not weights.grad.any()] == []


def test_a_short_geometry_is_read_round_again():
    network, geometry, parameters, queries = random_problem(0, config=replace(SMALL, features=0))
    short = geometry[:, :30]
    torch.testing.assert_close(
        network(short, parameters, queries), network(short.repeat(1, 3, 1), parameters, queries)
    )


@given(shift=st.floats(-20, 20))
def test_rotary_attention_sees_only_relative_position(shift):
    torch.manual_seed(0)
    heads, positions = torch.randn(1, 2, 1, 16), 10 * torch.rand(1, 2, 3)

    def score(where):
        return rotate(heads, rotations(where, 16, 100.0)).prod(dim=1).sum().item()

    assert score(positions + shift) == pytest.approx(score(positions), abs=1e-3)
    assert score(2 * positions) != pytest.approx(score(positions), abs=1e-3)


def test_an_anchored_scaffold_is_steadier_for_averaging_and_for_more_points():
    def spread(width, count):
        config = replace(SMALL, anchored=True, patch_width=width)
        network, _, parameters, queries = random_problem(0, config=config)
        return (
            network(torch.rand(12, count, 8), parameters.expand(12, -1), queries.expand(12, -1, -1))
            .std(0)
            .mean()
        )

    assert spread(0.1, 3000) < 0.5 * spread(0.1, 100)
    assert spread(0.1, 3000) < 0.5 * spread(1e-4, 3000)
