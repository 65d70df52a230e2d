from dataclasses import replace

import numpy as np
import pytest
import torch

from smart_core import SmartError
from smart_core.training.evaluation import evaluate
from smart_core.training.recipes import PRESETS
from smart_core.training.trainer import Budget, split_cases, train

FAST = PRESETS["fast"]
TINY = replace(
    FAST,
    model=replace(FAST.model, dim=48, heads=2, blocks=2, latent_points=32, sampled_points=32),
    batch_size=2,
    surface_queries=128,
    volume_queries=128,
)


@pytest.fixture(scope="module")
def cases(few_cases):
    return [case.thinned(2048, 1024, 1024) for case in few_cases]


def test_training_lowers_the_held_out_error(cases):
    barely, briefly = (train(cases, TINY, Budget(steps=steps)) for steps in (1, 80))
    assert briefly.errors["test"]["cp"] < 0.75 * barely.errors["test"]["cp"]
    assert briefly.errors["test"] == evaluate(briefly, split_cases(cases)["test"])


def test_held_out_cases_play_no_part_in_the_weights(cases):
    spoilt = [c if c.split == "train" else replace(c, surface=c.surface + 9) for c in cases]
    first, second = (train(each, TINY, Budget(steps=4)) for each in (cases, spoilt))
    torch.testing.assert_close(first.network.state_dict(), second.network.state_dict())
    assert first.normalisation == second.normalisation


def test_a_paper_recipe_trains_on_positions_alone(cases):
    paper = PRESETS["paper-wing"]
    small = replace(paper.model, dim=48, blocks=2, latent_points=32, sampled_points=32)
    recipe = replace(paper, model=small, surface_queries=64, volume_queries=64)
    model = train(cases, recipe, Budget(steps=3))
    assert model.network.features is None
    assert np.isfinite(model.errors["validation"]["velocity"])


def test_a_store_that_holds_nothing_out_still_gets_validated(cases):
    splits = split_cases([replace(case, split="train") for case in cases])
    assert {name: len(members) for name, members in splits.items()} == {"train": 5, "validation": 1}


def test_a_loss_that_is_not_finite_stops_the_run(cases):
    with pytest.raises(SmartError, match="not finite"):
        train([replace(cases[1], surface=cases[1].surface * np.nan)], TINY, Budget(steps=2))


@pytest.mark.parametrize("budget", [{"minutes": 0}, {"minutes": np.nan}, {"steps": 0}])
def test_a_budget_must_be_positive(budget):
    with pytest.raises(SmartError):
        Budget(**budget)
