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


@pytest.fixture(scope="module")
def in_pairs(corpus, tmp_path_factory):
    """A symmetric case, and the file that holds it as mirror pairs."""
    case = replace(corpus.read("case-0000").thinned(16384, 16384, 10), mesh=None)
    store = CaseStore(tmp_path_factory.mktemp("pairs"))
    store.add(replace(case, name="plain"), compact=True)
    store.add(case.in_mirror_pairs(), compact=True)
    return case, store


def test_mirror_pairs_keep_the_flow_in_about_half_the_room(in_pairs):
    case, store = in_pairs
    before, after = case.wall, (back := store.read(case.name)).wall
    assert store.path(case.name).stat().st_size < 0.6 * store.path("plain").stat().st_size
    assert np.array_equal(back.surface[::2], case.surface[before.points[:, 1] > 0])
    forces = integrate_forces(after.points, after.area_vectors, back.surface, 1)
    expected = integrate_forces(before.points, before.area_vectors, case.surface, 1)
    assert (forces.cd, forces.cl) == pytest.approx((expected.cd, expected.cl), rel=0.05)
    assert forces.cs == pytest.approx(0, abs=1e-6)


@given(start=st.integers(0, 16_000), length=st.integers(1, 20_000))
def test_any_run_of_mirror_pairs_reads_as_that_part_of_the_whole(in_pairs, start, length):
    case, store = in_pairs
    file = case_file.CaseFile(store.path(case.name))
    whole, part = file.read(), file.read(case_file.Run(start, length))
    assert file.sample_count == file.surface_count == len(whole.surface)
    assert (part.surface == np.roll(whole.surface, -start, axis=0)[:length]).all()
    assert (part.wall.points == np.roll(whole.wall.points, -start, axis=0)[:length]).all()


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
