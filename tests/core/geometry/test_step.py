import pytest

from smart_core import SmartError
from smart_core.geometry.reading import read_mesh
from tests.helpers import as_trimesh, brick

SOLID = brick((0, 0, 0), (4000, 1800, 1400))


def step_text(mesh, unit):
    """A faceted solid in ISO 10303-21."""
    entities = []

    def add(entity):
        entities.append(f"#{len(entities) + 1}={entity};")
        return f"#{len(entities)}"

    def numbers(vector):
        return ",".join(f"{value:.3f}" for value in vector)

    points = [add(f"CARTESIAN_POINT('',({numbers(vertex)}))") for vertex in mesh.vertices]
    faces = []
    for corners, normal in zip(mesh.faces, as_trimesh(mesh).face_normals, strict=True):
        loop = add(f"POLY_LOOP('',({','.join(points[corner] for corner in corners)}))")
        direction = add(f"DIRECTION('',({numbers(normal)}))")
        axes = add(f"AXIS2_PLACEMENT_3D('',{points[corners[0]]},{direction},$)")
        bound, plane = add(f"FACE_OUTER_BOUND('',{loop},.T.)"), add(f"PLANE('',{axes})")
        faces.append(add(f"FACE_SURFACE('',({bound}),{plane},.T.)"))
    shell = add(f"CLOSED_SHELL('',({','.join(faces)}))")
    solid, length = add(f"FACETED_BREP('',{shell})"), add(f"(LENGTH_UNIT()NAMED_UNIT(*){unit})")
    context = add(
        f"(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT(({length}))"
        "REPRESENTATION_CONTEXT('',''))"
    )
    shape = add(f"FACETED_BREP_SHAPE_REPRESENTATION('',({solid}),{context})")
    application = add("APPLICATION_CONTEXT('')")
    product = add(f"""PRODUCT('a','a','',({add(f"PRODUCT_CONTEXT('',{application},'')")}))""")
    version = add(f"PRODUCT_DEFINITION_FORMATION('','',{product})")
    stage = add(f"PRODUCT_DEFINITION_CONTEXT('',{application},'design')")
    definition = add(f"PRODUCT_DEFINITION('','',{version},{stage})")
    add(
        f"""SHAPE_DEFINITION_REPRESENTATION({add(f"PRODUCT_DEFINITION_SHAPE('','',{definition})")},{shape})"""
    )
    header = (
        "ISO-10303-21;HEADER;FILE_DESCRIPTION((''),'2;1');FILE_NAME('','',(''),(''),'','','');"
        "FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));ENDSEC;DATA;"
    )
    return "\n".join([header, *entities, "ENDSEC;END-ISO-10303-21;"])


@pytest.mark.parametrize(("prefix", "units"), [(".MILLI.", "mm"), ("$", "m")])
def test_step_keeps_its_own_coordinates_and_states_their_unit(tmp_path, prefix, units):
    (tmp_path / "car.STEP").write_text(step_text(SOLID, f"SI_UNIT({prefix},.METRE.)"))
    mesh, stated = read_mesh(tmp_path / "car.STEP")
    assert stated == units
    assert mesh.bounds == pytest.approx(SOLID.bounds, abs=0.01)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:900], "cut off"),
        (lambda text: text[:900] + "\n(((\n" + text[-30:], "damaged|no triangles"),
        (lambda text: text.replace("DATA;", "DATA;#999=DOCUMENT_FILE('a.stp');"), "other files"),
    ],
)
def test_a_bad_step_file_is_named_and_standard_output_stays_clean(tmp_path, capfd, spoil, cause):
    (tmp_path / "car.stp").write_text(spoil(step_text(SOLID, "SI_UNIT(.MILLI.,.METRE.)")))
    with pytest.raises(SmartError, match=f"car.stp: .*({cause})"):
        read_mesh(tmp_path / "car.stp")
    assert capfd.readouterr().out == ""
