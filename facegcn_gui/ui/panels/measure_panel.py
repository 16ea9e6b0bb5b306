"""Callipers and descriptors: which are being measured, and what they read on this frame."""

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QListWidget, QPushButton, QVBoxLayout, QWidget

from ...core.workflows.measuring import descriptor_measurements
from ..state.session import Session
from ..widgets import button_for, plain_label, row_of, styled


class MeasurePanel(QWidget):
    def __init__(self, session: Session, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._session, self._descriptors = session, descriptor_measurements()
        self.descriptors = QComboBox(placeholderText="Add a PLS descriptor…")
        self.descriptors.addItems([measurement.title for measurement in self._descriptors])
        self.readings, self.remove = (
            styled(QListWidget(), wordWrap=True, alternatingRowColors=True),
            QPushButton("Remove"),
        )
        layout = QVBoxLayout(self)
        layout.addWidget(
            plain_label(
                "Click a landmark, then Ctrl-click a second for a distance, or two more for an angle at the second."
            )
        )
        callipers = (("straight", "Distance"), ("along_surface", "On surface"), ("angle", "Angle"))
        layout.addLayout(row_of(*(button_for(actions[id], text) for id, text in callipers)))
        layout.addWidget(self.descriptors)
        layout.addWidget(self.readings, stretch=1)
        layout.addLayout(row_of(self.remove, button_for(actions["export_series"], "Export CSV…")))
        self.descriptors.activated.connect(self._add_descriptor)
        self.remove.clicked.connect(self._remove)
        session.display.changed.connect(self._refresh)

    def _add_descriptor(self, row: int) -> None:
        self.descriptors.setCurrentIndex(-1)
        self._session.options.measure(self._descriptors[row])

    def _remove(self) -> None:
        kept = list(self._session.options.measurements)
        del kept[self.readings.currentRow()]
        self._session.options.measurements = tuple(kept)

    def _refresh(self) -> None:
        measurements, scene = self._session.options.measurements, self._session.display.scene
        texts = {one.measurement: one.text for one in scene.readings if np.isfinite(one.value)} if scene else {}
        if self.readings.count() != len(measurements):
            self.readings.clear()
            self.readings.addItems([""] * len(measurements))
        for row, measurement in enumerate(measurements):
            reading = texts.get(measurement, "not on this frame")
            self.readings.item(row).setText(f"{measurement.title}\n{reading}")
        self.remove.setEnabled(bool(measurements))
