from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smart_core.analysis.box import PRESET_NAMES, SMALLEST_SIDE, Box, preset_boxes
from smart_core.analysis.streamlines import COARSE, FINE, find_seeds, trace
from smart_core.errors import CancelledError

corners = st.tuples(*[st.floats(-5, 5)] * 3)


class Formula:
    def __init__(self, velocity):
        self.velocity, self.asked = velocity, []

    def volume(self, points):
        self.asked.append(points)
        return np.column_stack([np.zeros(len(points)), self.velocity(points)])


def lines_in(flow, box):
    return trace(flow, box, find_seeds(flow, box), COARSE)


def test_a_vortex_gives_circles(saloon_flow):
    centre = np.array([3, 0, 1])
    flow = replace(saloon_flow, field=Formula(lambda points: np.cross([0, 1, 0], points - centre)))
    lines = trace(flow, Box((2.5, -0.5, 0.5), (3.5, 0.5, 1.5)), np.array([[3.2, 0, 1]]), FINE)
    assert len(lines.points) > 300
    assert np.linalg.norm(lines.points - centre, axis=1) == pytest.approx(0.2, abs=0.002)


def test_fine_steps_are_short_in_a_bend_and_long_on_the_straight(saloon_flow):
    def velocity(points):
        x = points[:, 0]
        return np.column_stack([x * 0 + 1, x * 0, 1 / np.cosh((x - 3) / 0.03) ** 2])

    flow = replace(saloon_flow, field=Formula(velocity))
    points = trace(flow, Box((2, -1, 0), (4, 1, 2)), np.array([[2.0001, 0, 1]]), FINE).points
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    assert steps.max() > 8 * steps.min()
    assert points[-1] == pytest.approx([4, 0, 1.06], abs=0.003)


def test_a_line_ends_where_the_air_comes_to_rest_and_ties_no_knot(saloon_flow):
    rest = np.array([3.0, 0, 1])
    flow = replace(saloon_flow, field=Formula(lambda points: 40 * (rest - points)))
    points = trace(flow, Box((2, -1, 0), (4, 1, 2)), np.array([[2.5, 0.1, 1]]), FINE).points
    assert points[-1] == pytest.approx(rest, abs=0.05)
    assert (np.diff(points[:, 0]) > 0).all()


def test_a_line_stops_at_the_body_even_if_the_field_does_not(saloon_flow):
    flow = replace(
        saloon_flow, field=Formula(lambda points: np.tile([1.0, 0, 0], (len(points), 1)))
    )
    lines = trace(flow, Box((-0.3, -0.3, 0), (1.5, 0.3, 0.4)), np.array([[-0.2, 0, 0.1]]), FINE)
    assert -0.02 < lines.points[:, 0].max() < 0.05


@pytest.mark.parametrize("preset", PRESET_NAMES)
def test_only_air_inside_the_box_is_queried(saloon_flow, preset):
    box = preset_boxes(saloon_flow.geometry.mesh.bounds)[preset]
    spy = Formula(lambda points: saloon_flow.field.volume(points)[:, 1:])
    lines = lines_in(replace(saloon_flow, field=spy), box)
    assert len(lines.lengths) > 10
    assert box.contains(np.concatenate(spy.asked)).all()
    assert saloon_flow.geometry.in_air(lines.points).all()


def test_a_smaller_box_gives_finer_lines_and_the_wake_gets_its_own(saloon_flow):
    boxes = preset_boxes(saloon_flow.geometry.mesh.bounds)
    whole, wake = (lines_in(saloon_flow, boxes[name]) for name in ("Whole car", "Wake"))
    steps = [np.median(np.linalg.norm(np.diff(x.points, axis=0), axis=1)) for x in (whole, wake)]
    assert steps[1] < 0.5 * steps[0]
    assert saloon_flow.field.volume(wake.points)[:, 1].min() < -0.05


def test_a_box_inside_the_body_has_no_lines(saloon_flow):
    assert len(lines_in(saloon_flow, Box((0.45, -0.05, 0.1), (0.55, 0.05, 0.15))).points) == 0


def test_stale_work_stops(saloon_flow):
    with pytest.raises(CancelledError):
        trace(saloon_flow, Box((1, 0, 0), (2, 1, 1)), np.ones((1, 3)), FINE, lambda: True)


@given(a=corners, b=corners, shift=corners, face=st.integers(0, 5), position=st.floats(-9, 9))
def test_a_box_stays_above_the_ground_and_never_collapses(a, b, shift, face, position):
    box = Box.between(a, b)
    moved, resized = box.moved(np.array(shift)), box.with_face(*divmod(face, 3), position)
    assert moved.size == pytest.approx(box.size)
    for each in (box, moved, resized):
        assert each.low[2] >= 0
        assert each.size.min() >= SMALLEST_SIDE * 0.999
