from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smart_core import assets
from smart_core.analysis.forces import integrate_forces
from smart_core.truth import solved_flow
from tests.helpers import brick, prepared

SAMPLE = prepared(brick()).sample


def forces(cp=0.0, friction=0.0):
    surface = np.zeros((len(SAMPLE), 4))
    surface[:, 0], surface[:, 1] = cp, friction
    return integrate_forces(SAMPLE.points, SAMPLE.area_vectors, surface, SAMPLE.frontal_area)


@given(offset=st.floats(-100, 100))
def test_pressure_on_the_nose_is_drag_whatever_the_offset(offset):
    found = forces(cp=offset + (SAMPLE.normals[:, 0] < -0.9))
    assert (found.cd, found.cs, found.cl) == pytest.approx((1, 0, 0), abs=0.01)
    # It acts 0.2 above the moment centre, and lifts the nose.
    assert found.c_pitch == pytest.approx(0.2, abs=0.01)


def test_suction_on_the_roof_is_lift():
    assert forces(cp=-0.3 * (SAMPLE.normals[:, 2] > 0.9)).cl == pytest.approx(1, abs=0.01)


def test_friction_adds_drag():
    assert forces(friction=0.003).cd == pytest.approx(0.003 * 1.64 / 0.12, rel=0.01)


@pytest.mark.parametrize("index", assets.SHOWCASES)
def test_a_flows_sample_integrates_to_the_solvers_own_drag(corpus, index):
    truth = solved_flow(corpus.read(assets.case_name(index)))
    assert replace(truth, solved_forces=None).cd == pytest.approx(truth.cd, rel=0.04)
