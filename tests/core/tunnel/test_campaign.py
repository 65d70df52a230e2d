from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from smart_core import Surrogate
from smart_core.cli import cfd
from smart_core.data.store import CaseStore
from smart_core.errors import SmartError
from smart_core.flow import Flow
from smart_core.geometry.sampling import SAMPLE_SIZE
from smart_core.training.evaluation import field_for, score
from smart_core.tunnel import campaign
from smart_core.tunnel.openfoam import TunnelError
from smart_core.vehicles.catalogue import TURNS, vehicle

PLANS = [campaign.plan(index) for index in range(2 * len(campaign.SERIES))]


def test_no_shape_is_in_two_splits():
    assert len({(p.shape, p.slot.split) for p in PLANS}) == len({p.shape for p in PLANS})


def test_a_variant_stands_in_its_base_shapes_wind():
    for variant in (p for p in PLANS if p.slot.variant):
        base = PLANS[variant.shape]
        assert replace(variant, index=base.index, slot=replace(variant.slot, variant=0)) == base


def test_the_plan_covers_yaw_reynolds_number_resolution_and_styles():
    plans = PLANS[:500]
    yaws, reynolds = [p.yaw for p in plans if p.yaw], [p.reynolds for p in plans]
    standard = [p for p in plans if p.slot.resolution == "standard"]
    assert len(yaws) >= 150
    assert -15 <= min(yaws) < -14 < 14 < max(yaws) <= 15
    assert 0.7e6 <= min(reynolds) < 0.8e6 < 35e6 < max(reynolds) <= 40e6
    assert len(standard) >= 100
    assert sum(p.yaw != 0 for p in standard) >= 30
    assert {TURNS[p.shape % len(TURNS)] for p in PLANS if p.slot.split == "test"} == set(TURNS)


@pytest.fixture
def solved(monkeypatch, few_cases):
    """The indices that reach the tunnel, where case 3 fails."""
    indices = []

    def solve_planned(planned, on_progress):
        indices.append(planned.index)
        if planned.index == 3:
            raise TunnelError("the solution diverged")
        return replace(few_cases[0], name=planned.name)

    monkeypatch.setattr(cfd, "find_openfoam", lambda: None)
    monkeypatch.setattr(campaign, "solve_planned", solve_planned)
    return indices


def test_a_campaign_splits_resumes_and_stores_no_failure(solved, tmp_path):
    def run(*options):
        return CliRunner().invoke(cfd.app, ["campaign", str(tmp_path), "--cases", "6", *options])

    assert run("--part", "1/2").exit_code == 0
    assert solved == [0, 2, 4]
    result = run()
    assert solved == [0, 2, 4, 1, 3, 5]
    assert (result.exit_code, "case-0003: the solution diverged" in result.stderr) == (1, True)
    assert CaseStore(tmp_path).names() == [f"case-000{index}" for index in (0, 1, 2, 4, 5)]


def test_a_campaign_can_leave_the_held_out_cases(solved, tmp_path):
    CliRunner().invoke(cfd.app, ["campaign", str(tmp_path), "--cases", "13", "--training"])
    assert solved == [3, 4, 5, 6, 7, 8, 9, 11, 12]


def test_only_a_symmetric_training_case_is_kept_as_mirror_pairs(corpus):
    whole = corpus.read("case-0000")

    def is_paired(case):
        points = campaign.thinned_for_corpus(case).sample.points
        return np.array_equal(points[1::2], points[::2] * [1, -1, 1])

    assert whole.source["half_model"]
    assert not is_paired(whole)
    assert is_paired(replace(whole, split="train"))
    assert not is_paired(replace(corpus.read("case-0027"), split="train"))


def test_a_stored_full_sample_is_scored_by_the_forces_that_its_mesh_gets(few_cases, tmp_path):
    thin, model, store = few_cases[1], Surrogate.load().model, CaseStore(tmp_path)
    store.add(campaign.fully_sampled(thin))
    full, geometry = store.read(thin.name), campaign.campaign_geometry(thin)
    flow = Flow(geometry, thin.conditions, field_for(model, full))
    rescale = geometry.sample.frontal_area / thin.sample.frontal_area
    expected = {"cd": flow.cd * rescale, "cl": flow.cl * rescale}
    assert score(model, full).predicted == pytest.approx(expected, abs=3e-4)
    assert full.thinned(1000, 100, 100).drag_areas is None


def test_a_case_is_drawn_as_the_shape_that_it_was_solved_with(corpus):
    case = corpus.read("case-1054")
    assert campaign.campaign_geometry(case).share_on_wall(case.sample) > 0.98
    assert campaign.campaign_mesh(replace(case, source=case.source | {"finish": "boxy"})) is None
    # The first release drew a plain vehicle here, and named no finish.
    released = replace(case, source={"shape": 1054})
    assert len(campaign.campaign_mesh(released).faces) == len(vehicle(1054).mesh.faces)


def test_a_fully_sampled_case_keeps_its_flow_where_it_was(few_cases):
    thin, other = few_cases[1:3]
    full = campaign.fully_sampled(thin)
    assert len(full.sample) == SAMPLE_SIZE > len(thin.sample)
    assert np.array_equal(full.wall.points, thin.wall.points)
    assert np.array_equal(full.wall.area_vectors, thin.wall.area_vectors)
    assert full.sample.frontal_area == thin.sample.frontal_area
    foreign = replace(thin, name="my-car")
    assert campaign.fully_sampled(foreign) is foreign
    with pytest.raises(SmartError, match=f"{thin.name}: its body is not the one"):
        campaign.fully_sampled(replace(thin, sample=other.sample))
