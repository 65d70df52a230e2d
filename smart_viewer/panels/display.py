"""What is coloured and over what range, and where the streamlines and the slice are."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from smart_core.study.quantities import IN_AIR, ON_SURFACE, Limits, Quantity, available
from smart_viewer.panels.widgets import Choice, Number, Slider, button, label, row_of
from smart_viewer.picture import Picture
from smart_viewer.session import Display, range_key

AXES = {"x": 0, "y": 1, "z": 2}
SEEDING = {"Upwind and wake": "both", "Upwind": "rake", "In the wake": "wake"}
SLICE_STEPS = 100


class _Range(QWidget):
    """The ends of one colour bar, in its own unit."""

    changed = Signal(str, object)  # a range's key, and its Limits

    def __init__(self, is_difference: bool) -> None:
        super().__init__()
        self._is_difference, self._key, self._factor = is_difference, "", 1.0
        self.low, self.high = (Number(-1e6, 1e6, 2, 0.1, "") for _ in range(2))
        ends = ("Δ ±", self.high) if is_difference else ("from", self.low, "to", self.high)
        layout = row_of(*(label(end, "muted") if isinstance(end, str) else end for end in ends))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        for number in (self.low, self.high):
            number.setMinimumWidth(60)
            number.valueChanged.connect(self._report)

    def display(self, picture: Picture, quantity: Quantity) -> None:
        scale = picture.scale(quantity, self._is_difference)
        self._key, self._factor = range_key(quantity.name, self._is_difference), scale.factor
        size = quantity.difference * scale.factor
        for number, end in zip((self.low, self.high), scale.shown_limits, strict=True):
            number.fit(size / 2)
            number.display(end)

    def _report(self) -> None:
        high = self.high.value()
        low = -high if self._is_difference else self.low.value()
        if low < high:
            self.changed.emit(self._key, (low / self._factor, high / self._factor))


class DisplayPanel(QWidget):
    changed = Signal(object)  # some fields of a Display

    def __init__(self) -> None:
        super().__init__()
        self._ranges: dict[str, Limits] = {}
        self.surface, self.air = (
            Choice({name: name for name in each}) for each in (ON_SURFACE, IN_AIR)
        )
        self.unit = Choice({"as coefficients": False, "in Pa": True})
        # Of the surface and the air, then of their differences.
        self.ranges = [_Range(is_difference) for is_difference in (False, False, True, True)]
        self.seeds, self.seeding = Slider(10, 300), Choice(SEEDING)
        self.seeds.setToolTip("How many streamlines")
        self.slice_axis, self.slice_at = Choice(AXES), Slider(0, SLICE_STEPS)
        self.slice_at.setToolTip("Where in the box")
        self._form = form = QFormLayout(self)
        form.setVerticalSpacing(4)
        for title, choice, index in (("Surface", self.surface, 0), ("Air", self.air, 1)):
            form.addRow(title, choice)
            form.addRow("", self.ranges[index])
            form.addRow("", self.ranges[index + 2])
        form.addRow("Stresses", row_of(self.unit, button("Reset", lambda: self._set(ranges=()))))
        form.addRow("Lines", row_of(self.seeding, self.seeds))
        form.addRow("Slice at", row_of(self.slice_axis, self.slice_at))
        self.surface.chosen.connect(lambda name: self._set(surface=name))
        self.air.chosen.connect(lambda name: self._set(air=name))
        self.unit.chosen.connect(lambda on: self._set(in_pascals=on))
        self.seeding.chosen.connect(lambda how: self._set(seeding=how, streamlines=True))
        self.seeds.valueChanged.connect(lambda count: self._set(seeds=count, streamlines=True))
        self.slice_axis.chosen.connect(lambda axis: self._set(slice_axis=axis, slice=True))
        self.slice_at.valueChanged.connect(
            lambda at: self._set(slice_at=at / SLICE_STEPS, slice=True)
        )
        for each in self.ranges:
            each.changed.connect(self._set_range)

    def display(self, shown: Display, picture: Picture) -> None:
        fields, self._ranges = picture.surrogate.model.scope.fields, dict(shown.ranges)
        for choice, quantities in ((self.surface, ON_SURFACE), (self.air, IN_AIR)):
            choice.offer({name: name for name in available(quantities, fields)})
        for air_only in (
            self.air,
            self.ranges[1],
            self.seeding,
            self.seeds,
            self.slice_axis,
            self.slice_at,
        ):
            air_only.setEnabled("velocity" in fields)
        for name in ("surface", "air", "seeds", "seeding", "slice_axis"):
            getattr(self, name).display(getattr(shown, name))
        self.unit.display(shown.in_pascals)
        self.slice_at.display(round(shown.slice_at * SLICE_STEPS))
        for index, each in enumerate(self.ranges):
            self._form.setRowVisible(each, index < 2 or picture.compare != "nothing")
            if picture.session.display == shown:
                each.display(picture, (picture.surface, picture.air)[index % 2])

    def _set_range(self, key: str, limits: Limits) -> None:
        self._set(ranges=tuple((self._ranges | {key: limits}).items()))

    def _set(self, **changes: object) -> None:
        self.changed.emit(changes)
