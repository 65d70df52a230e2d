from dataclasses import replace

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smart_core import SmartError
from smart_core.analysis.forces import integrate_forces
from smart_core.data import case_file
from smart_core.data.store import CaseStore
from smart_core.tunnel.campaign import plan
from tests.helpers import brick


@settings(max_examples=8)
@given(seed=st.integers(0, 2**16), scale=st.floats(0.01, 500))
def test_values_come_back_within_half_a_step(few_cases, tmp_path_factory, seed, scale):
    volume = np.random.default_rng(seed).normal(0, scale, few_cases[0].volume.shape)
    case = replace(few_cases[0], volume=volume, mesh=brick())
    cases = CaseStore(tmp_path_factory.mktemp("store"))
    cases.add(case, compact=True)
    back = cases.read(case.name)
    assert np.abs(back.volume - volume).max() <= case_file.STEPS["volume"] / 2 + 1e-6 * scale
    assert (back.mesh.faces == case.mesh.faces).all()
    assert (back.forces, back.source, back.split) == (case.forces, case.source, case.split)


@given(start=st.integers(0, 3071), length=st.integers(1, 5000))
def test_any_run_of_points_reads_as_that_part_of_the_whole(corpus, few_cases, start, length):
    whole, run = few_cases[0], case_file.Run(start, length)
    part = case_file.CaseFile(corpus.path(whole.name)).read(run, run)
    assert (part.volume == np.roll(whole.volume, -start, axis=0)[:length]).all()
    assert (part.wall.points == np.roll(whole.wall.points, -start, axis=0)[:length]).all()
    assert (part.surface == np.roll(whole.surface, -start, axis=0)[:length]).all()


def test_a_stored_case_is_never_replaced(few_cases, tmp_path):
    cases, case = CaseStore(tmp_path), few_cases[0]
    cases.add(case)
    before = cases.path(case.name).read_bytes()
    with pytest.raises(SmartError, match="never overwritten"):
        cases.add(replace(few_cases[1], name=case.name))
    assert cases.path(case.name).read_bytes() == before


def test_a_failed_write_leaves_nothing(few_cases, tmp_path):
    with pytest.raises(TypeError):
        CaseStore(tmp_path).add(replace(few_cases[0], source={"not JSON": object()}))
    assert list(tmp_path.iterdir()) == []


def test_damaged_foreign_and_newer_files_are_named(few_cases, tmp_path):
    cases = CaseStore(tmp_path)
    cases.add(replace(few_cases[0], name="newer"))
    cases.path("cut").write_bytes(cases.path("newer").read_bytes()[:5000])
    h5py.File(cases.path("foreign"), "w").close()
    with h5py.File(cases.path("newer"), "r+") as file:
        file.attrs["version"] = case_file.VERSION + 1
    for name, cause in (("cut", "not a readable"), ("foreign", "not a SMART"), ("newer", "newer")):
        with pytest.raises(SmartError, match=f"{name}.h5: .*{cause}"):
            cases.read(name)


def test_the_corpus_is_the_campaign_and_holds_sound_flows(corpus):
    drag_ratios = []
    for case in map(corpus.read, corpus.names()):
        planned = plan(int(case.name.removeprefix("case-")))
        assert (case.split, case.parameters["yaw"]) == (planned.slot.split, planned.yaw), case.name
        assert 0.8 < case.surface[:, 0].max() < 1.2, case.name
        known = case.sample.first(len(case.surface))
        forces = integrate_forces(
            known.points, known.area_vectors, case.surface, known.frontal_area
        )
        drag_ratios.append(forces.cd / case.forces.cd)
    # One thinned sample integrates to about 6% of the solver's drag, but without bias.
    assert np.mean(drag_ratios) == pytest.approx(1, abs=0.02)
    assert np.std(drag_ratios) < 0.08
