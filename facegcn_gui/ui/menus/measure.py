"""The Measure menu."""

from functools import partial

from ...core.measuring.definitions import asymmetry_by_region, farkas_distances
from ...core.workflows.measuring import Kind
from ..commands.measure_commands import MeasureCommands
from .action import Action, Condition, Menu, Parts


def measure_menu(parts: Parts) -> Menu:
    session, measurements = parts.session, parts.session.measurements
    commands = MeasureCommands(parts.docks, session, parts.files, parts.commands)
    parts.match_controller.currentChanged.connect(commands.set_table_aside)

    def selected(*counts: int) -> Condition:
        return lambda: len(session.selection.points) in counts

    def has_any() -> object:
        return measurements.available

    return [
        [
            Action("straight", "Distance", "M", partial(commands.add, Kind.STRAIGHT), selected(2)),
            Action("along_surface", "Surface distance", "Shift+M", partial(commands.add, Kind.SURFACE), selected(2)),
            Action(
                "angle",
                "Angle",
                "",
                partial(commands.add, Kind.ANGLE),
                selected(3),
                tip="The angle at the second of three selected landmarks",
            ),
            Action(
                "displacement",
                "Displacement from rest",
                "",
                commands.add_displacements,
                lambda: session.selection.points,
                tip="How far each selected landmark has moved from the neutral frame, with the head held still",
            ),
            Action(
                "both_sides",
                "Left against right",
                "",
                commands.add_both_sides,
                selected(1, 2),
                tip="The displacements of the selected landmark and of its counterpart, and their ratio",
            ),
        ],
        [
            Action(
                "add_farkas",
                "Add Farkas's standard distances",
                "",
                lambda: measurements.add(farkas_distances()),
                parts.is_open,
            ),
            Action(
                "add_asymmetry",
                "Add asymmetry by region",
                "",
                lambda: measurements.add(asymmetry_by_region()),
                parts.is_open,
            ),
        ],
        [
            Action("study_table", "Study table", "Ctrl+T", commands.show_table, parts.is_open),
            Action("export_table", "Export the study's table…", "", commands.export_table, has_any),
            Action("export_curves", "Export the curves…", "", partial(commands.export_table, by_frame=True), has_any),
            Action("save_plot", "Save the plot…", "", commands.save_plot, has_any),
        ],
        [
            Action("export_aligned", "Export aligned coordinates…", "", commands.export_aligned, parts.is_open),
            Action("export_mean_face", "Export the mean face…", "", commands.export_mean_face, parts.is_open),
        ],
    ]
