"""The meshes that a pane draws: the body, streamlines, a slice and the reversed-flow bubble."""

from collections.abc import Callable
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
import pyvista as pv
from scipy import ndimage

from smart_core.analysis.box import Box
from smart_core.analysis.streamlines import COARSE, FINE, Detail, Streamlines, find_seeds, trace
from smart_core.flow import Flow
from smart_core.geometry.body import Geometry
from smart_core.geometry.skin import Skin
from smart_core.study.differences import surface_values
from smart_core.study.quantities import Quantity, in_air
from smart_viewer.library import Memo
from smart_viewer.picture import VALUES, Pane, Picture

SLICE_POINTS = {COARSE: 2000, FINE: 20_000}
NOTABLE = 0.15  # of a difference's scale
BUBBLE_POINTS = {COARSE: 3000, FINE: 40_000}
# In body lengths: air flows backwards no further from the body than this.
BUBBLE_REACH = np.array([[0.0, -0.05, -0.05], [0.7, 0.05, 0.05]])


class PaneMaker:
    def __init__(self) -> None:
        self.air = Memo()
        self._skins: WeakKeyDictionary[Geometry, dict[bool, Skin]] = WeakKeyDictionary()

    def skin(self, geometry: Geometry, light: bool = False) -> Skin:
        skins = self._skins.setdefault(geometry, {})
        if light not in skins:
            skins[light] = Skin(geometry, light)
        return skins[light]

    def first_skin(self, geometry: Geometry) -> Skin:
        """A new body is shown light, which is quick to make and to draw, until it is `detailed`."""
        return self.skin(geometry, light=not self.is_detailed(geometry))

    def bare(self, caption: str, geometry: Geometry) -> Pane:
        return Pane(caption, geometry, self.first_skin(geometry).mesh)

    def coloured(
        self, picture: Picture, caption: str, flow: Flow, less: Flow | None = None
    ) -> Pane:
        values = None
        if _knows(picture.surface, flow, less):
            key = picture.surface, flow, less
            values = self.air.get(key, lambda: surface_values(picture.surface, flow, less))
        skin = self.first_skin(flow.geometry)
        pane = Pane(caption, flow.geometry, skin.mesh, flow, less, values)
        return replace(pane, body=self._body(picture, pane, skin))

    def detailed(self, picture: Picture) -> Picture:
        """With each pane's whole body, and the light one that stands in for it during a move."""

        def with_both(pane: Pane) -> Pane:
            skins = (self.skin(pane.geometry, light) for light in (False, True))
            whole, light = (self._body(picture, pane, skin) for skin in skins)
            return replace(pane, body=whole, light_body=light)

        return replace(picture, panes=tuple(map(with_both, picture.panes)))

    def is_detailed(self, geometry: Geometry) -> bool:
        return False in self._skins.get(geometry, {})

    def _body(self, picture: Picture, pane: Pane, skin: Skin) -> pv.PolyData:
        values = pane.sample_values
        box = picture.box_of(picture.session) if picture.session.display.surface_in_box else None

        def painted() -> pv.PolyData:
            mesh = skin.mesh.copy(deep=False)
            if values is not None:
                shown = box.contains(mesh.points) if box else True
                mesh[VALUES] = np.where(shown, skin.spread(values), np.nan)
            return mesh

        # The very same mesh tells the view that there is nothing to send to the renderer.
        return self.air.get((skin, picture.surface, pane.flow, pane.less, box), painted)

    def has_air(self, picture: Picture, detail: Detail) -> bool:
        return self._air_key(picture, detail) in self.air

    def with_air(self, picture: Picture, detail: Detail, is_stale: Callable[[], bool]) -> Picture:
        def all_air() -> list[dict[str, pv.DataSet | None]]:
            memos = Memo(), self.air
            return [_Air(picture, p, detail, is_stale, *memos).meshes() for p in picture.panes]

        airs = self.air.get(self._air_key(picture, detail), all_air)
        panes = (replace(pane, **air) for pane, air in zip(picture.panes, airs, strict=True))  # type: ignore[arg-type]
        return replace(picture, panes=tuple(panes))

    def _air_key(self, picture: Picture, detail: Detail) -> tuple:
        shown = picture.session.display
        return (
            *((pane.flow, pane.less) for pane in picture.panes),
            *(picture.box_of(picture.session), detail, picture.air, shown.bubble),
            shown.streamlines and (shown.seeds, shown.seeding, picture.scale(picture.air, True)),
            shown.slice and (shown.slice_axis, shown.slice_at),
        )


class _Air:
    """Of one pane. `raw` shares what the flows answered between the panes; `kept` outlasts them."""

    def __init__(
        self,
        picture: Picture,
        pane: Pane,
        detail: Detail,
        is_stale: Callable[[], bool],
        raw: Memo,
        kept: Memo,
    ) -> None:
        self._picture, self._pane, self._detail, self._raw = picture, pane, detail, raw
        self._is_stale, self._quantity, self._kept = is_stale, picture.air, kept
        self._display, self._box = picture.session.display, picture.box_of(picture.session)

    def meshes(self) -> dict[str, pv.DataSet | None]:
        flow, less, shown = self._pane.flow, self._pane.less, self._display
        if flow is None or not _knows(self._quantity, flow, less):
            return {}
        return {
            "streamlines": self._streamlines(flow, less) if shown.streamlines else None,
            "slice": self._slice(flow, less) if shown.slice else None,
            "bubble": self._bubble(flow) if shown.bubble and less is None else None,
        }

    def _streamlines(self, flow: Flow, less: Flow | None) -> pv.PolyData | None:
        def traced() -> Streamlines:
            # One set of seeds for all, so that the panes differ only where the flows do.
            flows = [p.flow for p in self._picture.panes[:2] if p.flow and p.flow.has_air]
            asked = flows[-1], self._box, self._display.seeds, self._display.seeding
            starts = self._kept.get(asked, lambda: find_seeds(*asked))
            return trace(flow, self._box, starts, self._detail, self._is_stale)

        lines = self._raw.get((flow, "lines"), traced)
        if not len(lines.lengths):
            return None
        starts = lines.lengths.cumsum() - lines.lengths
        cells = np.insert(np.arange(len(lines.points)), starts, lines.lengths)
        mesh = pv.PolyData(lines.points, lines=cells)
        values = in_air(self._quantity, lines.values)
        if less is None:
            mesh[VALUES] = values
            return mesh
        mesh[VALUES] = np.nan_to_num(values - in_air(self._quantity, less.volume(lines.points)))
        # Where the flows agree, lines would only hide the body.
        least = NOTABLE * self._picture.scale(self._quantity, is_difference=True).limits[1]
        mesh["size"] = np.abs(mesh[VALUES])
        notable = mesh.clip_scalar(scalars="size", value=least, invert=False)
        return notable if notable.n_cells else None

    def _slice(self, flow: Flow, less: Flow | None) -> pv.DataSet | None:
        axis, box = self._display.slice_axis, self._box
        lattice = box.lattice(SLICE_POINTS[self._detail], axis)
        lattice[..., axis] = box.low[axis] + self._display.slice_at * box.size[axis]
        sheet = pv.StructuredGrid(*np.moveaxis(lattice, -1, 0))

        def values(of: Flow) -> np.ndarray:
            return in_air(
                self._quantity, self._raw.get((of, "slice"), lambda: of.volume(sheet.points))
            )

        shown = (values(flow) - values(less) if less else values(flow)).reshape(
            lattice.shape[2::-1]
        )
        is_solid = np.isnan(shown)
        if is_solid.all():
            return None
        # Cells that reach into the body take the nearest air's value, and so leave no gap.
        nearest = ndimage.distance_transform_edt(
            is_solid, return_distances=False, return_indices=True
        )
        sheet[VALUES] = shown[tuple(nearest)].ravel()
        return sheet.extract_points(~is_solid.ravel())  # type: ignore[arg-type]

    def _bubble(self, flow: Flow) -> pv.PolyData | None:
        low, high = flow.geometry.mesh.bounds + BUBBLE_REACH
        low, high = np.maximum(low, self._box.low), np.minimum(high, self._box.high)
        if (low >= high).any():
            return None
        counts = Box(tuple(low), tuple(high)).counts(BUBBLE_POINTS[self._detail])
        grid = pv.ImageData(dimensions=counts, origin=low, spacing=(high - low) / (counts - 1))
        values = flow.volume(grid.points.astype(np.float32))
        # Solid counts as slow forward flow, which closes the bubble just inside the wall.
        along = np.where(np.isnan(values[:, 0]), 0.02, values[:, 1:] @ flow.conditions.direction)
        surface = grid.contour([0], along, compute_normals=True, compute_scalars=False)
        return surface if surface.n_cells else None


def _knows(quantity: Quantity, *flows: Flow | None) -> bool:
    return all({*quantity.needs} <= {*flow.field.fields} for flow in flows if flow)
