from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from smart_core import SmartError, assets
from smart_core.data.case import Wall
from smart_core.data.case_file import CaseFile
from smart_core.data.store import CaseStore
from smart_core.model.field import PredictedField
from smart_core.model.trained import TrainedModel
from smart_core.training import examples, muon
from smart_core.training import trainer as training
from smart_core.training.batches import Batches, repeated
from smart_core.training.options import Options
from smart_core.training.processes import Processes
from smart_core.training.recipes import PRESETS
from smart_core.training.run import RunFolder
from smart_core.training.splits import split_cases
from smart_core.training.trainer import Trainer
from tests.helpers import TINY


@pytest.fixture
def stored(tmp_path_factory):
    def stored(cases):
        store = CaseStore(tmp_path_factory.mktemp("store"))
        for case in cases:
            store.add(case)
        return store.files()

    return stored


@pytest.fixture
def train(stored, tmp_path_factory):
    def train(cases, steps, preset="fast", base=None, **changes):
        options = Options(preset=preset, steps=steps, changes=({} if base else TINY) | changes)
        run = RunFolder(tmp_path_factory.mktemp("run"))
        return Trainer(split_cases(stored(cases)), options, run, base).train()

    return train


@pytest.fixture(scope="module")
def cases(few_cases):
    return [case.thinned(2048, 1024, 1024) for case in few_cases]


def test_training_lowers_the_held_out_error(train, cases):
    barely, briefly = (train(cases, steps) for steps in (1, 80))
    assert briefly.errors["test"]["cp"] < 0.75 * barely.errors["test"]["cp"]
    assert briefly.margins["cd"] < barely.margins["cd"]


def test_the_time_left_is_not_thrown_by_validating(stored, cases, tmp_path, monkeypatch):
    now = [0]

    def lasting(seconds, work):
        def timed(*arguments):
            now[0] += seconds
            return work(*arguments)

        return timed

    monkeypatch.setattr(training, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(Batches, "draw", lasting(1, Batches.draw))
    monkeypatch.setattr(training, "summarise", lasting(2, training.summarise))
    reports = []
    Trainer(split_cases(stored(cases)), Options(steps=32, changes=TINY), RunFolder(tmp_path)).train(
        lambda status: reports.append((now[0], status))
    )
    ended = reports[-1][0]
    guesses = [at + status.seconds_left for at, status in reports if status.validation]
    assert guesses[2:] == pytest.approx([ended] * 6, rel=0.1)


def test_a_run_keeps_its_recipe_when_the_preset_changes(stored, cases, tmp_path, monkeypatch):
    splits, run = split_cases(stored(cases)), RunFolder(tmp_path)
    options = Options(steps=1, changes=TINY)
    recipe = options.recipe(None)
    run.begin(options, recipe, splits)
    monkeypatch.setitem(PRESETS, "fast", PRESETS["fast"].changed({"mlp_ratio": 3, "stretch": 0}))
    model = Trainer(splits, options, run).train()
    assert run.recorded_recipe() == recipe != options.recipe(None)
    assert model.network.config.mlp_ratio == recipe.model.mlp_ratio
    assert model.training["recipe"]["stretch"] == recipe.stretch


def test_a_checkpoint_of_another_size_is_named_and_kept(stored, cases, tmp_path):
    splits, run = split_cases(stored(cases)), RunFolder(tmp_path)
    Trainer(splits, Options(steps=1, changes=TINY), run).train()
    before = run.checkpoint.read_bytes()
    with pytest.raises(SmartError, match=r"checkpoint.safetensors: its network is not the size"):
        Trainer(splits, Options(steps=1), run)
    assert run.checkpoint.read_bytes() == before


def test_test_cases_play_no_part_in_the_model(train, cases):
    spoilt = [replace(c, surface=c.surface + 9) if c.split == "test" else c for c in cases]
    first, second = (train(each, 4) for each in (cases, spoilt))
    torch.testing.assert_close(first.network.state_dict(), second.network.state_dict())
    assert (first.normalisation, first.margins) == (second.normalisation, second.margins)
    assert first.errors["test"] != second.errors["test"]


def test_a_paper_recipe_learns_pressure_and_velocity_from_positions(train, cases):
    model = train(cases, 3, "paper-wing")
    assert (model.network.features, model.scope.fields) == (None, ("pressure", "velocity"))
    assert (model.network.config.channels, model.scope.mirrored) == (4, False)
    assert model.network.config.box == model.scope.extent
    assert np.isfinite(model.errors["validation"]["velocity"])


def test_a_surface_only_set_gives_a_model_without_air(train, cases):
    bare = [replace(case.thinned(1024, 512, 0), fields=("pressure",)) for case in cases]
    model = train(bare, 3)
    assert (model.scope.fields, model.network.config.channels) == (("pressure",), 1)
    field = PredictedField(model, cases[0].sample, cases[0].parameters)
    surface = field.surface(cases[0].wall.points, cases[0].wall.normals)
    assert (surface[:, 0].any(), surface[:, 1:].any()) == (True, False)
    with pytest.raises(SmartError, match="only one of it and"):
        train([cases[1], cases[2], bare[3], cases[4]], 1)


def test_fine_tuning_starts_from_the_model_and_remembers_what_that_saw(train, cases):
    bundled = TrainedModel.load(assets.MODEL)
    adapted, fresh = train(cases, 3, base=TrainedModel.load(assets.MODEL)), train(cases, 3)
    assert adapted.normalisation == bundled.normalisation
    assert adapted.errors["test"]["cp"] < 0.7 * fresh.errors["test"]["cp"]
    assert not torch.equal(adapted.network.head[0].weight, bundled.network.head[0].weight)
    assert adapted.has_trained_on("case-0103")


@pytest.mark.parametrize(("count", "sizes"), [(1, [1]), (2, [1, 1]), (5, [4, 1]), (6, [4, 1, 1])])
def test_a_store_that_holds_nothing_out_is_split_by_shape(stored, cases, count, sizes):
    files = stored(replace(case, split="train") for case in cases[:count])
    splits = split_cases(files)
    assert [len(members) for members in splits.values()] == sizes
    assert {name: set(members) for name, members in split_cases(files[::-1]).items()} == {
        name: set(members) for name, members in splits.items()
    }


def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_the_last_good_state(
    stored, cases, tmp_path
):
    options = Options(steps=20, checkpoint_seconds=0, changes=TINY)
    trainer = Trainer(split_cases(stored(cases)), options, RunFolder(tmp_path))

    def spoil(status):
        if trainer.progress.step == 3:
            trainer.model.network.head[0].weight.data.fill_(3e38)

    with pytest.raises(
        SmartError, match=r"not finite at step 4: the network overflowed.*checkpoint"
    ):
        trainer.train(spoil)
    assert RunFolder(tmp_path).load()[0].step == 3
    assert not RunFolder(tmp_path).model.exists()


def test_a_draw_from_a_large_case_reads_no_more_than_it_needs(
    stored, cases, surrogate, monkeypatch
):
    random, count = np.random.default_rng(0), 5 * examples.KEPT_POINTS
    points = random.random((count, 3), np.float32)
    values = np.column_stack([points[:, 0], points])
    wall = Wall(points, np.full((count, 3), 1e-5, np.float32))
    large = replace(cases[1], solver_wall=wall, surface=values, volume_points=points, volume=values)
    files, read, sizes = stored([large]), CaseFile.read, []

    def spy(*arguments, **options):
        sizes.append(len((case := read(*arguments, **options)).volume) + len(case.surface))
        return case

    monkeypatch.setattr(CaseFile, "read", spy)
    recipe = Options(changes={"stretch": 0, "shift": 0, "batch_size": 1}).recipe(surrogate.model)
    batches = Batches(files, surrogate.model, recipe, 0, Processes())
    first, second = batches.draw(0), batches.draw(1)
    assert max(sizes) == recipe.surface_queries + recipe.volume_queries
    assert not torch.equal(first.queries, second.queries)
    scaling = surrogate.model.normalisation
    cp = first.surface_targets[0, :, 0] * scaling.std[0] + scaling.mean[0]
    torch.testing.assert_close(cp, first.queries[0, : len(cp), 0])


def test_a_draw_takes_one_point_of_each_mirror_pair(stored, few_cases, surrogate):
    files = stored([few_cases[1].in_mirror_pairs()])
    recipe = Options(changes={"stretch": 0, "shift": 0, "batch_size": 1}).recipe(surrogate.model)
    batch = Batches(files, surrogate.model, recipe, 0, Processes()).draw(0)
    points = batch.queries[0, : recipe.surface_queries, :3]
    assert len(points.abs().unique(dim=0)) == len(points)
    assert (points[:, 1] > 0).float().mean() == pytest.approx(0.5, abs=0.01)


def test_an_epoch_repeats_the_fine_and_the_most_intricate_cases():
    cases = [SimpleNamespace(name=n, parameters={"fidelity": n % 2}) for n in range(20)]
    model = SimpleNamespace(
        atlas=SimpleNamespace(intricacies=np.arange(20)),
        normalisation=SimpleNamespace(inputs={"fidelity": [0, 1]}),
    )
    drawn = np.bincount([case.name for case in repeated(cases, model, PRESETS["fast"])])
    assert drawn.tolist() == [1, 2] * 9 + [3, 3]


def test_our_muon_is_torchs(monkeypatch):
    monkeypatch.setattr(muon, "fast_precision", lambda device: torch.bfloat16)
    torch.manual_seed(0)
    start = [torch.randn(shape) for shape in ((48, 32), (48, 32), (32, 64))]
    ours, theirs = ([weights.clone().requires_grad_() for weights in start] for _ in range(2))
    optimisers = (
        muon.Muon(ours, torch.tensor(0.01), 0.1),
        torch.optim.Muon(theirs, 0.01, 0.1, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(3):
        for mine, other in zip(ours, theirs, strict=True):
            mine.grad = other.grad = torch.randn_like(mine)
        for optimiser in optimisers:
            optimiser.step()
    torch.testing.assert_close(ours, theirs, atol=5e-4, rtol=0)
