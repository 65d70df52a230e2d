"""From a solver's files to a case in the body frame."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from smart_core.analysis.forces import integrate_forces
from smart_core.conditions import Conditions
from smart_core.data.case import CHANNEL_MIRROR, FIELDS, SURFACE, Case, Wall
from smart_core.datasets.description import UnclearError
from smart_core.datasets.discovery import RawCase
from smart_core.datasets.raw import RawFlow, RawSurface, read_raw
from smart_core.datasets.scales import Scale, bernoulli_scale, far_wind, find_scales
from smart_core.errors import SmartError, naming
from smart_core.geometry.atlas import Atlas
from smart_core.geometry.body import Geometry
from smart_core.geometry.clues import with_image
from smart_core.geometry.inference import infer_placement
from smart_core.geometry.loading import placed
from smart_core.geometry.placement import Placement, PlacementOptions, axis_name
from smart_core.geometry.polydata import distances_to, lightened
from smart_core.geometry.reading import read_mesh
from smart_core.geometry.scenery import without_scenery
from smart_core.geometry.shapes import MIRROR, Mesh, SurfaceSample, bounds_of, paired

# In body lengths.
FREE_AIR_HEIGHT = 0.6
MISFIT = 0.05  # between the bounds of the CAD and of the solved surface
FURTHEST_SOLVED = 0.008  # from a point of the CAD to the solved surface
# Single cells of some sets hold pressures that no flow has, and would swamp any error.
CP_RANGE = (-15.0, 3.0)
MEAN_FRICTION_RANGE = (1e-4, 0.05)
WINDING_PROBES, SOUND_WINDING = 5000, 0.93
MOST_STRAIGHT_SIDE_FORCE = 0.1


def convert(
    raw_case: RawCase, atlas: Atlas, most_points: int | None = None
) -> tuple[Case, Geometry]:
    """`atlas` places a body whose description leaves its axes or units open."""
    raw = read_raw(raw_case)
    cad = read_mesh(raw_case.geometry).mesh if raw_case.geometry else raw.surface.mesh
    with naming(raw_case.surface):
        _check_finite(raw)
        geometry = _geometry(raw_case.name, raw, cad, atlas)
        conditions, scale = find_scales(raw, geometry.placement)
        solved = geometry.placement.place(raw.surface.mesh)
        wall, surface = _on_the_wall(raw.surface, solved, geometry, conditions, scale)
        points, volume = _in_the_air(raw, geometry.placement, conditions, scale, most_points)
        if is_half := _is_half(wall, geometry):
            wall = Wall(*(paired(rows, MIRROR) for rows in (wall.points, wall.area_vectors)))
            points = paired(points, MIRROR)
            surface, volume = (paired(v, CHANNEL_MIRROR[SURFACE]) for v in (surface, volume))
        area = geometry.sample.frontal_area
        forces = integrate_forces(wall.points, wall.area_vectors, surface, area, conditions.alpha)
        is_guess = raw.volume is None and raw.description.yaw is None
        if is_guess and abs(forces.cs) > MOST_STRAIGHT_SIDE_FORCE:
            raise UnclearError(
                "its side force suggests a crosswind that it does not state: set yaw"
            )
    on_wall, in_air = _shuffled(len(surface)), _shuffled(len(volume))
    has_air_pressure = raw.volume is not None and raw.volume.pressure is not None
    present = (True, raw.surface.shear is not None, has_air_pressure, raw.volume is not None)
    case = Case(
        name=raw_case.name,
        sample=geometry.sample,
        surface=surface[on_wall],
        volume_points=points[in_air],
        volume=volume[in_air],
        parameters=conditions.parameters(geometry.placement.length),
        forces=forces,
        placement=geometry.placement,
        conditions=conditions,
        source={key: getattr(raw.description, key) for key in ("solver", "name", "credit")},
        split=raw_case.split,
        mesh=lightened(geometry.mesh),
        solver_wall=Wall(wall.points[on_wall], wall.area_vectors[on_wall]),
        fields=tuple(name for name, is_there in zip(FIELDS, present, strict=True) if is_there),
        ambient=scale.ambient / scale.dynamic,
        drag_areas=geometry.drag_areas,
        unmeshed=_left_out(geometry.sample, solved, is_half) if raw_case.geometry else None,
    )
    if most_points:
        case = case.thinned(len(case.sample), most_points, most_points)
    return case, geometry


def _check_finite(raw: RawFlow) -> None:
    arrays = [*vars(raw.surface).values(), *(vars(raw.volume).values() if raw.volume else ())]
    if not all(np.isfinite(each).all() for each in arrays if isinstance(each, np.ndarray)):
        raise SmartError("its flow holds values that are NaN or infinite")


def _geometry(name: str, raw: RawFlow, cad: Mesh, atlas: Atlas) -> Geometry:
    described, flow_axis = raw.description, raw.description.flow_axis
    cad, left_out = (cad, []) if described.free_air else without_scenery(cad)
    if flow_axis is None and raw.volume:
        flow_axis = axis_name(far_wind(raw.volume, cad.bounds.mean(axis=0)))
    up_axis = described.up_axis or ("+z" if described.free_air else None)
    options = PlacementOptions(described.units, flow_axis, up_axis, free_air=described.free_air)
    found = infer_placement(cad, options, atlas)
    if found.doubts:
        raise UnclearError("its axes or units are unclear: set flow_axis, up_axis and units")
    placement, up = found.placement, found.placement.rotation[2]
    ground = None if described.ground is None else described.ground * up.sum()
    if ground is None and raw.domain is not None:
        ground = (raw.domain @ up).min()
    if ground is not None and not described.free_air:
        frame = found.mesh.bounds, placement.units, placement.flow_axis, placement.up_axis
        clearance = float((found.mesh.bounds @ up).min() - ground) / placement.size
        is_aloft = clearance > FREE_AIR_HEIGHT
        placement = Placement.aloft(*frame) if is_aloft else Placement.fit(*frame, clearance)
        caster = found.caster.reframed(found.placement, placement)
        # The last assumption was about the ground.
        found = replace(
            found, placement=placement, caster=caster, assumptions=found.assumptions[:-1]
        )
    return placed(name, replace(found, assumptions=left_out + found.assumptions))


def _on_the_wall(
    raw: RawSurface, solved: Mesh, geometry: Geometry, conditions: Conditions, scale: Scale
) -> tuple[Wall, np.ndarray]:
    placement = geometry.placement
    triangles = _outward_areas(solved, geometry) / raw.owners.shape[1]
    area_vectors = np.column_stack(
        [
            np.bincount(raw.owners.ravel(), column.repeat(raw.owners.shape[1]), len(raw.points))
            for column in triangles.T
        ]
    ).astype(np.float32)
    # Points that belong to no face stand for nothing.
    kept = np.linalg.norm(area_vectors, axis=1) > 0
    wall = Wall(placement.to_body(raw.points[kept]), area_vectors[kept])
    values = np.zeros((kept.sum(), 4), dtype=np.float32)
    values[:, 0] = ((raw.pressure[kept].astype(float) - scale.ambient) / scale.dynamic).clip(
        *CP_RANGE
    )
    if raw.shear is not None:
        friction = raw.shear[kept] @ placement.rotation.T / scale.dynamic
        mean = np.average(friction @ conditions.direction, weights=wall.areas)
        if not MEAN_FRICTION_RANGE[0] < abs(mean) < MEAN_FRICTION_RANGE[1]:
            raise UnclearError(
                f"its mean skin friction would be {abs(mean):.2g}, so its shear is not in the "
                'pressure\'s unit: name another array as shear, or "" for none'
            )
        # Solvers differ in whose force it is. On the body, it points downwind on the whole.
        values[:, 1:] = friction * np.sign(mean)
    return wall, values


def _outward_areas(mesh: Mesh, geometry: Geometry) -> np.ndarray:
    """Each triangle's area vector, turned to the air whatever its winding."""
    areas, sample = mesh.area_vectors, geometry.sample
    misfit = np.abs(mesh.bounds - geometry.mesh.bounds)
    if max(misfit[:, [0, 2]].max(), misfit[:, 1].min()) > MISFIT:
        raise SmartError(
            "its surface holds more than the body, such as the ground, or does not lie where its "
            "geometry file's does"
        )
    tree = KDTree(sample.points)

    def facing(rows: slice) -> np.ndarray:
        centres = mesh.vertices.take(mesh.faces[rows].T, axis=0).mean(axis=0)
        return np.einsum("ij,ij->i", areas[rows], sample.normals[tree.query(centres)[1]])

    probes = facing(slice(None, None, len(areas) // WINDING_PROBES + 1))
    # One sign for all is surer where it holds: the nearest point may be across a thin edge.
    if abs(probes.sum()) > SOUND_WINDING * np.abs(probes).sum():
        return areas * np.sign(probes.sum())
    return areas * np.where(facing(slice(None)) < 0, -1, 1)[:, None]


def _left_out(sample: SurfaceSample, solved: Mesh, is_half: bool) -> Wall | None:
    """The parts of the CAD that the solver's surface lacks, such as wheels in another file."""
    solved = lightened(solved)
    whole = with_image(solved, 1, 0.0) if is_half else solved
    far = distances_to(whole, sample.points) > FURTHEST_SOLVED
    return Wall(sample.points[far], sample.area_vectors[far]) if far.any() else None


def _in_the_air(
    raw: RawFlow, placement: Placement, conditions: Conditions, scale: Scale, most: int | None
) -> tuple[np.ndarray, np.ndarray]:
    if raw.volume is None:
        return np.empty((0, 3), dtype=np.float32), np.empty((0, 4), dtype=np.float32)
    rows = _shuffled(len(raw.volume.points))[:most] if most else slice(None)
    points = placement.to_body(raw.volume.points[rows])
    values = np.zeros((len(points), 4), dtype=np.float32)
    values[:, 1:] = raw.volume.velocity[rows] @ (placement.rotation.T / conditions.speed)
    if raw.volume.pressure is not None:
        pressure = raw.volume.pressure[rows].astype(float)
        if raw.description.pressure_unit == "coefficient":
            scale = bernoulli_scale(points, np.linalg.norm(values[:, 1:], axis=1), pressure)
        values[:, 0] = ((pressure - scale.ambient) / scale.dynamic).clip(*CP_RANGE)
    return points, values


def _is_half(wall: Wall, geometry: Geometry) -> bool:
    return np.ptp(bounds_of(wall.points)[:, 1]) < 0.6 * np.ptp(geometry.mesh.bounds[:, 1])


def _shuffled(count: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(count)
