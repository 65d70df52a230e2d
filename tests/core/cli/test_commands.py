import json

import pytest
import pyvista as pv

from smart_core.cli import cfd, predict
from smart_core.data.store import CaseStore
from smart_core.geometry.placement import Placement
from smart_core.geometry.polydata import to_polydata
from smart_core.geometry.shapes import Mesh
from smart_core.vehicles.bluff import BluffDesign, build_bluff
from tests.helpers import SALOON, save


def test_predict_prints_the_apis_numbers_and_nothing_else(command, surrogate):
    status, out, _ = command(predict, SALOON, "--json", "--speed", 40, "--yaw", -5)
    result, flow = json.loads(out), surrogate.predict(SALOON, speed=40, yaw=-5)
    assert (status, result["cd"], result["cl"]) == (0, flow.cd, flow.cl)
    assert (result["units"], result["flow_axis"], result["up_axis"]) == ("m", "+x", "+z")
    assert result["drag"] == pytest.approx(0.5 * 1.225 * 40**2 * result["frontal_area"] * flow.cd)
    assert (result["file"], result["trust"]) == (str(SALOON), flow.trust.level)


def test_in_a_batch_the_good_files_still_finish(command, tmp_path):
    bad = tmp_path / "[bold]cut.stl"
    bad.write_bytes(b"solid cut\n facet")
    status, out, err = command(predict, bad, SALOON)
    assert status == 1
    assert err == f"error: {bad}: cut off: the text does not end with 'endsolid'\n"
    assert "Cd 0." in out
    assert "Assumed: wind along +x" in out


def test_out_overlays_the_cad_file(command, surrogate, saloon, tmp_path):
    turned = Mesh(1000 * (saloon.vertices + 1) @ Placement("mm", "-z", "+y").rotation, saloon.faces)
    path, box = save(turned, tmp_path / "car.v2.stl"), (-1500, -500, 1100, 2500, -7500, -6000)
    assert command(predict, path, "--out", tmp_path / "out", "--box", *box)[0] == 0
    surface, volume = (pv.read(tmp_path / "out" / f"car.v2.{kind}") for kind in ("vtp", "vti"))
    assert surface.bounds == pytest.approx(turned.bounds.T.ravel(), abs=25)
    assert surface.points[surface["Cp"].argmax(), 2] > turned.bounds[1, 2] - 1000
    assert surface.field_data["origin"][0] == "SMART prediction"
    assert volume.bounds == pytest.approx(box, abs=0.1)
    expected = surrogate.predict(path).velocity(volume.points[::97])
    assert volume["U"][::97] == pytest.approx(expected, abs=0.3)


def test_out_never_overwrites_an_input_or_another_result(command, saloon, tmp_path):
    to_polydata(saloon).save(tmp_path / "saloon.vtp")
    before = (tmp_path / "saloon.vtp").read_bytes()
    assert "is an input" in command(predict, tmp_path / "saloon.vtp", "--out", tmp_path)[2]
    assert (
        "collide" in command(predict, tmp_path / "saloon.vtp", SALOON, "--out", tmp_path / "o")[2]
    )
    assert (tmp_path / "saloon.vtp").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--speed", "-3"], "speed"),
        (["--units", "yards"], "units"),
        (["--box", 1, 0, 0, 1, 0, 1], "--box"),
        (["--model", SALOON], "not a SMART model"),
        (["--out", SALOON / "results"], "cannot be written"),
    ],
)
def test_bad_options_get_one_line(command, arguments, cause):
    status, out, err = command(predict, SALOON, *arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err


@pytest.mark.openfoam
def test_cfd_solves_a_yawed_file_into_a_store(command, tmp_path):
    path = save(build_bluff(BluffDesign()), tmp_path / 'a "b"; #include $x.stl')
    options = ["--resolution", "coarse", "--yaw", 10, "--json", "--out", tmp_path]
    status, out, err = command(cfd, "solve", path, *options, "--store", tmp_path / "store")
    result, store = json.loads(out), CaseStore(tmp_path / "store")
    assert (status, result["origin"]) == (0, "CFD (OpenFOAM simpleFoam)")
    assert result["cs"] > 0.2, "a wind towards +y pushes the body towards +y"
    assert "iteration 50, Cd" in err
    assert [store.read(name).forces.cd for name in store.names()] == [result["cd"]]
    assert pv.read(path.with_suffix(".vtp"))["Cp"].max() == pytest.approx(1, abs=0.05)
