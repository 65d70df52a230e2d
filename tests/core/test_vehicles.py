from dataclasses import replace

import numpy as np
import pytest

from smart_core.geometry.clues import axles
from smart_core.vehicles.bluff import BluffDesign, build_bluff, random_bluff
from smart_core.vehicles.car import build_car
from smart_core.vehicles.catalogue import FINISHES, TURNS, finished_vehicle, vehicle
from smart_core.vehicles.design import STYLES, random_car, small_change
from tests.helpers import as_trimesh, prepared


@pytest.mark.parametrize("style", STYLES)
def test_every_style_is_a_closed_symmetric_vehicle(style):
    design = random_car(style, np.random.default_rng(1))
    mesh = build_car(design, spacing=0.008)
    assert as_trimesh(mesh).is_watertight
    assert prepared(mesh).is_symmetric()
    assert np.ptp(mesh.bounds, axis=0)[0] == pytest.approx(1, abs=0.08)
    assert (mesh.bounds[0, 2] < 0) == (design.wheels != "none")
    assert style in TURNS


@pytest.mark.parametrize("finish", FINISHES)
def test_a_finished_vehicle_is_symmetric_and_has_an_inside(finish):
    geometry = prepared(finished_vehicle(5, finish).mesh)
    assert geometry.is_symmetric()
    assert geometry.two_sided < 0.01


def test_real_wheels_can_be_spoked_or_left_out():
    plain = replace(random_car("saloon", np.random.default_rng(1)), wheels="wells", warp=0)
    solid, spoked, empty = (
        as_trimesh(build_car(replace(plain, **changes), spacing=0.006))
        for changes in ({}, {"rim_depth": 0.005, "spokes": 4}, {"wheels": "empty"})
    )
    # Each spoke closes one more loop, which takes two from Euler's number.
    assert solid.euler_number - spoked.euler_number == 4 * 4 * 2
    assert abs(empty.volume) < abs(spoked.volume) < abs(solid.volume)
    assert empty.bounds[0, 2] > 0 > solid.bounds[0, 2]


def test_a_bay_lets_air_in_behind_the_nose_and_keeps_the_wheels_on():
    plain = replace(random_car("suv", np.random.default_rng(1)), wheels="wells", warp=0)
    solid, hollow = (
        prepared(build_car(replace(plain, front_bay=bay), spacing=0.005)) for bay in (0, 0.3)
    )
    behind_nose = np.array([[0.09, 0, plain.clearance + 0.025]], dtype=np.float32)
    assert hollow.in_air(behind_nose).all()
    assert not solid.in_air(behind_nose).any()
    assert axles(hollow.sample) == pytest.approx(axles(solid.sample), abs=0.01)


def test_a_number_always_gives_the_same_shape():
    assert np.array_equal(vehicle(3).mesh.vertices, vehicle(3).mesh.vertices)


@pytest.mark.parametrize("seed", range(10))
def test_a_variant_differs_in_one_dimension(seed):
    random = np.random.default_rng(seed)
    design = random_car("saloon", random)
    name, variant = small_change(design, random, 1 + seed % 2)
    assert [key for key, value in vars(design).items() if vars(variant)[key] != value] == [name]


def test_the_default_bluff_body_is_ahmeds():
    geometry = prepared(build_bluff(BluffDesign()))
    assert geometry.dimensions == pytest.approx([1.044, 0.389, 0.288], abs=1e-4)
    assert geometry.frontal_area == pytest.approx(0.112032, rel=1e-3)


def test_bluff_bodies_span_ahmedmls_range():
    designs = [random_bluff(np.random.default_rng(seed)) for seed in range(500)]
    for name, low, high in (
        ("length", 0.8, 1.2),
        ("height", 0.25, 0.315),
        ("width", 0.3, 0.5),
        ("nose_radius", 0.08, 0.12),
        ("slant_length", 0.075, 0.25),
        ("slant_height", 0.026, 0.217),
    ):
        values = [getattr(design, name) for design in designs]
        assert min(values) < low < high < max(values), name
