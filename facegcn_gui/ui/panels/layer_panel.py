"""The list of layers, with the opacity and size of the highlighted one, and the limits of the colour map on view."""

import math

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QFormLayout,
    QHeaderView,
    QSlider,
    QSpinBox,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ...core.colour_scale import ColourMap
from ...core.workflows.layers import MAP_LAYERS, Layer
from ..stage.viewport import visible_viewports
from ..state.session import Session
from ..state.view_options import Style
from ..widgets import plain_label, row_of, styled

# Each layer's key, and what it shows. The View menu is made from this too.
LAYERS = {
    Layer.TEXTURE: ("1", "The scan's own colours"),
    Layer.DETECTED: ("2", "Detected landmarks, and where missing ones belong"),
    Layer.CORRECTED: ("3", "Landmarks that a person has placed, and those that follow them"),
    Layer.AUGMENTED: ("4", "Face-GCN's extra landmarks"),
    Layer.PATHS: ("5", "The geodesics that augmented landmarks lie midway along"),
    Layer.GRAPH: ("6", "The edges of Face-GCN's graph"),
    Layer.PATCHES: ("7", "The skin that the vertices nearest each landmark cover"),
    Layer.CONTOURS: ("8", "The six geodesic contours of PLS matching"),
    Layer.DISTANCES: ("9", "The seven distances of PLS matching"),
    Layer.LABELS: ("0", "Each landmark's name, or its number if the scheme's names are long"),
    Layer.TRAILS: ("T", "Where the selected landmarks, or all of them, go during the sequence"),
    Layer.RINGS: ("Shift+T", "Rings at equal steps along the surface from the selected landmark"),
    Layer.ARROWS: ("V", "Arrows from where the skin is on the neutral frame to where it is now"),
    Layer.WIREFRAME: ("Shift+W", "The template mesh, as it lies on the skin"),
    Layer.DEFORMATION: ("D", "How far the skin is from where it is on the neutral frame"),
    Layer.STRETCH: ("Shift+D", "How much the skin has stretched or bunched since the neutral frame"),
    Layer.SHAPE_ASYMMETRY: ("B", "How far the face stands out beyond the other side's mirror image"),
    Layer.MOVEMENT_ASYMMETRY: ("Shift+B", "How much further the skin has moved than on the other side"),
}
WITHOUT_OPACITY = MAP_LAYERS | {Layer.TEXTURE}  # Whatever map is on view has controls of its own.
WITHOUT_SIZE = WITHOUT_OPACITY | {Layer.PATCHES}
MAX_LIMIT = 1e6


class LayerPanel(QWidget):
    def __init__(self, session: Session, pages: QWidget) -> None:
        super().__init__()
        self._options, self._pages, self._layers_shown = session.options, pages, session.options.layers
        self.list = styled(QTreeWidget(), columnCount=2, headerHidden=True, rootIsDecorated=False)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The arrow keys and Space belong to playback.
        self.items = {layer: QTreeWidgetItem(self.list, [layer.value, key]) for layer, (key, _) in LAYERS.items()}
        for layer, item in self.items.items():
            item.setToolTip(0, LAYERS[layer][1])
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setSizeHint(0, QSize(0, self.fontMetrics().height() + 3))
            item.setForeground(1, Qt.GlobalColor.gray)
        header = styled(self.list.header(), stretchLastSection=False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.opacity, self.size_factor = _percent_slider(10, 100), _percent_slider(40, 300)
        self.map_opacity = _percent_slider(10, 100)
        self.patch_points = styled(QSpinBox(), minimum=1, maximum=2000, suffix=" vertices", keyboardTracking=False)
        self.only_selected = QCheckBox("Selected only")
        self.low, self.high = (styled(QDoubleSpinBox(), keyboardTracking=False, minimumWidth=50) for _ in range(2))
        self._limits, self._limits_title = styled(QWidget(), layout=row_of(self.low, self.high)), plain_label()

        self._form = QFormLayout(verticalSpacing=3)
        self._form.addRow("Opacity", self.opacity)
        self._form.addRow("Size", self.size_factor)
        self._form.addRow("Size", self.patch_points)
        self._form.addRow("", self.only_selected)
        self._form.addRow(self._limits_title)
        self._form.addRow(self._limits)
        self._form.addRow("Opacity", self.map_opacity)
        layout = styled(QVBoxLayout(self), spacing=4)
        layout.setContentsMargins(4, 0, 4, 4)
        layout.addWidget(self.list, stretch=1)
        layout.addLayout(self._form)

        self.list.setCurrentItem(self.items[Layer.DETECTED])
        self._refresh()
        self.list.itemChanged.connect(lambda item: self._options.toggle(self._layer_of(item)))
        self.list.currentItemChanged.connect(self._show_controls)
        for control in (self.opacity, self.size_factor):
            control.valueChanged.connect(self._set_style)
        for box in (self.low, self.high):
            box.valueChanged.connect(self._set_limits)
        self.patch_points.valueChanged.connect(lambda count: setattr(self._options, "patch_points", count))
        self.map_opacity.valueChanged.connect(lambda percent: setattr(self._options, "map_opacity", percent / 100))
        self.only_selected.toggled.connect(lambda only: setattr(self._options, "only_selected_patch", only))
        self._options.changed.connect(self._refresh)
        self._options.map_shown.connect(self._show_limits)

    @property
    def _layer(self) -> Layer:
        return self._layer_of(self.list.currentItem())

    @property
    def _colour_map(self) -> ColourMap | None:
        return next(filter(None, (one.picture.colour_map for one in visible_viewports(self._pages))), None)

    def _layer_of(self, item: QTreeWidgetItem | None) -> Layer:
        assert item
        return list(LAYERS)[self.list.indexOfTopLevelItem(item)]

    def _refresh(self) -> None:
        """A layer that has just been switched on is highlighted, so that its controls are at hand."""
        layers, before = self._options.layers, self._layers_shown
        self._layers_shown = layers
        with QSignalBlocker(self.list):
            for layer, item in self.items.items():
                item.setCheckState(0, Qt.CheckState.Checked if layer in layers else Qt.CheckState.Unchecked)
                if layer in layers - before:
                    self.list.setCurrentItem(item)
        self._show_controls()

    def _show_controls(self) -> None:
        options, layer = self._options, self._layer
        style = options.look.style(layer)
        for control, value in (
            (self.opacity, round(100 * style.opacity)),
            (self.map_opacity, round(100 * options.map_opacity)),
            (self.size_factor, round(100 * style.size)),
            (self.patch_points, options.patch_points),
        ):
            with QSignalBlocker(control):
                control.setValue(value)
        with QSignalBlocker(self.only_selected):
            self.only_selected.setChecked(options.only_selected_patch)
        self._form.setRowVisible(self.opacity, layer not in WITHOUT_OPACITY)
        self._form.setRowVisible(self.size_factor, layer not in WITHOUT_SIZE)
        for widget in (self.patch_points, self.only_selected):
            self._form.setRowVisible(widget, layer is Layer.PATCHES)
        self._show_limits()

    def _show_limits(self) -> None:
        colour_map = self._colour_map
        for row in (self._limits_title, self._limits, self.map_opacity):
            self._form.setRowVisible(row, colour_map is not None)
        if colour_map is None:
            return
        self._limits_title.setText(
            f"Colour map: limits in {colour_map.unit}" if colour_map.unit else "Colour map: limits"
        )
        low, high = self._options.look.limits_of(colour_map)
        step, decimals = _step_for(colour_map.limit)
        for box, value, least, most in (
            (self.low, low, -MAX_LIMIT, high - step),
            (self.high, high, low + step, MAX_LIMIT),
        ):
            if (box.value(), box.singleStep(), box.minimum(), box.maximum()) != (value, step, least, most):
                with QSignalBlocker(box):  # Setting what hasn't changed would wipe out what is being typed.
                    styled(box, decimals=decimals, singleStep=step, minimum=least, maximum=most, value=value)

    def _set_style(self) -> None:
        self._options.set_style(self._layer, Style(self.opacity.value() / 100, self.size_factor.value() / 100))

    def _set_limits(self) -> None:
        if colour_map := self._colour_map:
            self._options.set_limits(colour_map, (self.low.value(), self.high.value()))


def _percent_slider(least: int, most: int) -> QSlider:
    return styled(QSlider(Qt.Orientation.Horizontal), minimum=least, maximum=most, focusPolicy=Qt.FocusPolicy.NoFocus)


def _step_for(limit: float) -> tuple[float, int]:
    """The step and the decimals that suit numbers of about this size."""
    power = math.floor(math.log10(limit / 2))
    return 0.5 * 10.0**power, max(1 - power, 0)
