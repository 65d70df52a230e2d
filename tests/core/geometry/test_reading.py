import gzip
import struct
from unittest.mock import patch

import numpy as np
import pytest
import pyvista as pv
import trimesh
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from smart_core import SmartError
from smart_core.geometry import reading
from smart_core.geometry.polydata import to_polydata
from smart_core.geometry.reading import read_assembly, read_mesh
from smart_core.geometry.shapes import Mesh, welded
from tests.helpers import as_mesh, as_trimesh, brick, save

BALL = as_mesh(trimesh.creation.icosphere(2))
BINARY = as_trimesh(BALL).export(file_type="stl")
TEXT = as_trimesh(BALL).export(file_type="stl_ascii").encode()
SUFFIXES = [".stl", ".obj", ".ply", ".glb", ".3mf", ".vtp", ".vtk"]
reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def written(tmp_path, suffix):
    path = tmp_path / f"ball{suffix}"
    if suffix.startswith(".vt"):
        to_polydata(BALL).save(path)
        return path
    return save(BALL, path)


def read_bytes(tmp_path, data, name="car.stl"):
    (tmp_path / name).write_bytes(data)
    return read_mesh(tmp_path / name).mesh


def assert_is_ball(mesh):
    assert len(mesh.faces) == len(BALL.faces)
    assert as_trimesh(mesh).volume == pytest.approx(as_trimesh(BALL).volume, rel=1e-5)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_format_gives_the_same_mesh_under_any_name(tmp_path, suffix):
    data = written(tmp_path, suffix).read_bytes()
    assert_is_ball(read_bytes(tmp_path, data, f"Größe 車 v1.2{suffix.upper()}"))
    assert_is_ball(read_bytes(tmp_path, gzip.compress(data), f"ball{suffix}.gz"))


@pytest.mark.parametrize(
    "data",
    [
        b"solid but binary".ljust(80) + BINARY[80:],
        BINARY + b"\n",
        TEXT.replace(b"\n", b"\r\n"),
        TEXT.replace(b"\n", b"\r"),
        TEXT.upper(),
        b"\xef\xbb\xbf" + TEXT,
        TEXT.replace(b"solid", b"solid vertex \xe9\xff", 1),
        b"solid empty\nendsolid empty\n" + TEXT,
    ],
    ids=["solid header", "extra byte", "crlf", "cr", "capitals", "bom", "odd name", "two solids"],
)
def test_stl_as_people_save_it(tmp_path, data):
    assert_is_ball(read_bytes(tmp_path, data))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no triangles"),
        (b"solid a\nendsolid a\n", "no triangles"),
        (bytes(84), "no triangles"),
        (BINARY[:80] + struct.pack("<I", 2**32 - 1) + BINARY[84:], "claims 4,294,967,295"),
        (BINARY[:96] + struct.pack("<f", np.nan) + BINARY[100:], "NaN"),
        (TEXT.replace(b".", b","), "three plain numbers"),
        (b"Dear colleague,\n" * 50, "not an STL"),
    ],
    ids=["empty", "no facets", "zero count", "lying header", "nan", "decimal comma", "prose"],
)
def test_a_bad_stl_is_named_with_its_cause(tmp_path, data, cause):
    with pytest.raises(SmartError, match=f"car.stl: .*{cause}"):
        read_bytes(tmp_path, data)


@reusing_files
@given(share=st.floats(0.01, 0.97))
@pytest.mark.parametrize(
    "form", ["text.stl", "text.ply", ".stl", ".ply", ".glb", ".3mf", ".vtp", ".vtk"]
)
def test_a_cut_off_file_is_never_read_in_part(tmp_path, form, share):
    texts = {"text.stl": TEXT, "text.ply": as_trimesh(BALL).export(None, "ply", encoding="ascii")}
    data = texts.get(form) or written(tmp_path, form).read_bytes()
    with pytest.raises(SmartError, match=r"cut\w*\.\w+: "):
        read_bytes(tmp_path, data[: int(share * len(data))], f"cut{form}")


@reusing_files
@given(junk=st.binary(max_size=400), suffix=st.sampled_from([*SUFFIXES, ".step", ".stl.gz"]))
def test_junk_gets_one_line_that_names_the_file(tmp_path, junk, suffix):
    with pytest.raises(SmartError, match=r"^[^\n]*junk\.[^\n]*$"):
        read_bytes(tmp_path, junk, f"junk{suffix}")


def test_obj_as_people_save_it_and_cut_off(tmp_path):
    text = as_trimesh(BALL).export(file_type="obj", header=None).strip().encode()
    for data in (
        text,
        b"\xef\xbb\xbf" + text,
        b"# Gr\xf6\xdfe\n" + text,
        text.replace(b"\n", b"\r"),
    ):
        assert_is_ball(read_bytes(tmp_path, data, "ball.obj"))
    for share in (0.3, 0.75):
        with pytest.raises(SmartError, match=r"cut.obj: (cut off|damaged)"):
            read_bytes(tmp_path, text[: int(share * len(text))].strip(), "cut.obj")


def test_missing_files_folders_and_other_kinds(tmp_path):
    (tmp_path / "notes.txt").touch()
    for name, cause in (("gone.stl", "No such file"), (".", "not a file"), ("notes.txt", "format")):
        with pytest.raises(SmartError, match=cause):
            read_mesh(tmp_path / name)


def test_the_size_limit_holds_for_archives_too(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MOST_BYTES", 5000)
    for name, data in (("big.stl", BINARY), ("big.stl.gz", gzip.compress(bytes(10**6)))):
        with pytest.raises(SmartError, match="larger than the limit"):
            read_bytes(tmp_path, data, name)


def test_a_stray_vertex_does_not_stretch_the_bounds(tmp_path):
    stray = Mesh(np.vstack([[[90, 90, 90]], BALL.vertices]), BALL.faces + 1)
    assert read_mesh(save(stray, tmp_path / "ball.ply")).mesh.bounds.max() == pytest.approx(1)


def test_a_scene_applies_its_transforms(tmp_path):
    scene = trimesh.Scene()
    for shift in (0, 5):
        move = trimesh.transformations.translation_matrix([shift, 0, 0])
        scene.add_geometry(as_trimesh(BALL), transform=move)
    scene.export(tmp_path / "two.glb")
    assert read_mesh(tmp_path / "two.glb").mesh.bounds[:, 0] == pytest.approx([-1, 6])


def test_a_mesh_file_cannot_pull_in_another_file(tmp_path):
    parts = trimesh.Scene(as_trimesh(BALL)).export(file_type="gltf", merge_buffers=True)
    header = parts.pop("model.gltf")
    for name, data in parts.items():
        (tmp_path / name).write_bytes(data)
    header += b" " * (-len(header) % 4)
    glb = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(header), len(header), b"JSON") + header
    with pytest.raises(SmartError):
        read_bytes(tmp_path, glb, "linked.glb")


def test_3mf_states_its_units(tmp_path):
    assert read_mesh(written(tmp_path, ".3mf")).units == "mm"
    assert read_mesh(written(tmp_path, ".stl")).units is None


def test_an_assembly_joins_its_files(tmp_path):
    paths = [save(BALL, tmp_path / "a.stl"), save(brick(), tmp_path / "b.obj")]
    volume = as_trimesh(BALL).volume + as_trimesh(brick()).volume
    assert as_trimesh(read_assembly(paths).mesh).volume == pytest.approx(volume, rel=1e-5)


def test_a_point_cloud_has_no_faces(tmp_path):
    pv.PolyData(BALL.vertices).save(tmp_path / "cloud.vtp")
    cloud = read_mesh(tmp_path / "cloud.vtp").mesh
    assert (len(cloud.vertices), len(cloud.faces)) == (len(BALL.vertices), 0)


@given(st.integers(1, 300), st.integers(1, 4), st.sampled_from(["f4", "f8"]))
def test_welding_shares_vertices_and_moves_no_corner(count, places, kind):
    triangles = np.random.default_rng(count).integers(places, size=(count, 3, 3)).astype(kind)
    with patch("smart_core.geometry.shapes._WELDED_AT_ONCE", 100):
        mesh = welded(triangles)
    assert np.array_equal(mesh.vertices[mesh.faces], triangles)
    assert len(mesh.vertices) <= (count // 100 + 1) * places**3
