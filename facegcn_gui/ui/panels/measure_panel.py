"""The project's measurements: adding, naming and showing them, and what they read on this frame."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import QHeaderView, QMenu, QPushButton, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from ...core.measuring.definitions import Definition, parts_of
from ...core.measuring.figure import COLOURS
from ...core.measuring.saved import remove_measurements, rename_measurement
from ...core.workflows.measuring import Kind, length_text
from ..stage.markers import VERMILION
from ..state.session import Session
from ..widgets import button_for, plain_label, plain_tip, row_of, styled

HINT = "Click a landmark, and Ctrl-click any others that the measurement needs."
BUTTONS = (
    {"straight": "Distance", "along_surface": "On surface", "angle": "Angle"},
    {"displacement": "Displacement", "both_sides": "Left against right"},
)
STANDARD_SETS = ("add_farkas", "add_asymmetry")
NAME, VALUE = range(2)
SWATCH_WIDTH = 28


class MeasurePanel(QWidget):
    def __init__(self, session: Session, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._session, self._measurements = session, session.measurements
        self._items: list[tuple[QTreeWidgetItem, Definition]] = []
        self.readings = styled(QTreeWidget(), rootIsDecorated=False, alternatingRowColors=True, uniformRowHeights=True)
        self.readings.setHeaderLabels(["Measurement", "Value"])
        self.readings.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.readings.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.readings.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.readings.header().setStretchLastSection(False)
        self.readings.header().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.more, self.rename, self.remove = QPushButton("Standard"), QPushButton("Rename"), QPushButton("Remove")
        self.more.setMenu(self._standard_menu(actions))

        layout = QVBoxLayout(self)
        layout.addWidget(plain_label(HINT))
        for titles in BUTTONS:
            layout.addLayout(row_of(*(button_for(actions[id], title) for id, title in titles.items())))
        layout.addWidget(self.readings, stretch=1)
        layout.addLayout(row_of(self.more, self.rename, self.remove))
        layout.addWidget(button_for(actions["study_table"], "Table of the whole study"))

        self.rename.clicked.connect(self._start_renaming)
        self.remove.clicked.connect(self._remove)
        self.readings.itemDoubleClicked.connect(self._start_renaming)
        self.readings.itemSelectionChanged.connect(self._enable_buttons)
        # It is queued because an edit lists the items anew, and Qt is still using the one that changed.
        self.readings.itemChanged.connect(self._take_changes, Qt.ConnectionType.QueuedConnection)
        session.measurements.changed.connect(self._list)
        session.display.changed.connect(self._show_values)
        self._enable_buttons()

    def _standard_menu(self, actions: dict[str, QAction]) -> QMenu:
        menu = QMenu(self)
        menu.addActions([actions[id] for id in STANDARD_SETS])
        descriptors = menu.addMenu("Add a PLS descriptor")
        for name in parts_of(Kind.DESCRIPTOR):
            descriptors.addAction(name, partial(self._measurements.add, [Definition.of(Kind.DESCRIPTOR, name)]))
        return menu

    def _start_renaming(self) -> None:
        for item in self.readings.selectedItems()[:1]:
            self.readings.editItem(item, NAME)

    def _take_changes(self) -> None:
        project, shown = self._session.project, {one.name for one in self._measurements.shown}
        for item, one in self._items:
            is_ticked, name = item.checkState(NAME) == Qt.CheckState.Checked, item.text(NAME).strip()
            if project and name != self._measurements.title(one):
                self._list()  # This puts the old name back, in case the new one is refused.
                self._session.document.apply(rename_measurement(project, one.name, name))
                return
            if is_ticked != (one.name in shown):
                self._measurements.show(one, is_ticked)
                return

    def _remove(self) -> None:
        assert self._session.project
        names = [one.name for item, one in self._items if item.isSelected()]
        self._session.document.apply(remove_measurements(self._session.project, names))

    def _enable_buttons(self) -> None:
        self.rename.setEnabled(len(self.readings.selectedItems()) == 1)
        self.remove.setEnabled(bool(self.readings.selectedItems()))

    def _list(self) -> None:
        measurements = self._measurements
        colours = {one.name: QColor(COLOURS[at % len(COLOURS)]) for at, one in enumerate(measurements.shown)}
        self.readings.blockSignals(True)
        if [one for _, one in self._items] != measurements.definitions:
            self.readings.clear()
            self._items = [(QTreeWidgetItem(self.readings), one) for one in measurements.definitions]
        for item, one in self._items:
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            item.setText(NAME, measurements.title(one))
            item.setToolTip(NAME, plain_tip(measurements.problems.get(one.name) or _tip(one)))
            item.setCheckState(NAME, Qt.CheckState.Checked if one.name in colours else Qt.CheckState.Unchecked)
            item.setData(VALUE, Qt.ItemDataRole.DecorationRole, colours.get(one.name))
        self.readings.blockSignals(False)
        widest = "000.0 degrees" if any(one.kind == Kind.ANGLE for one in measurements.definitions) else "000.0 mm"
        self.readings.setColumnWidth(VALUE, self.fontMetrics().horizontalAdvance(widest) + SWATCH_WIDTH)
        self._enable_buttons()
        self._show_values()

    def _show_values(self) -> None:
        self.readings.blockSignals(True)
        for item, one in self._items:
            text, is_flagged = self._value(one.name)
            item.setText(VALUE, text)
            item.setData(VALUE, Qt.ItemDataRole.ForegroundRole, QColor(VERMILION) if is_flagged else None)
            item.setToolTip(VALUE, "It is flagged for review on this frame" if is_flagged else "")
        self.readings.blockSignals(False)

    def _value(self, name: str) -> tuple[str, bool]:
        """Returns the text for this frame, and whether it is flagged."""
        result, position = self._measurements.results.get(name), self._session.playback.position
        if name in self._measurements.problems:
            return "not in set", False
        if result is None or position >= len(result.values):
            return "…", False
        value = result.values[position]
        return "no value" if np.isnan(value) else length_text(value, result.unit), bool(result.flagged[position])


def _tip(definition: Definition) -> str:
    return f"{Definition.of(definition.kind, *definition.parts).title}\nTick it to plot it, and to draw it on the scan."
