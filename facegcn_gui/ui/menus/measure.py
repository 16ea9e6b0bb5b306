"""The Measure menu."""

from ...core.workflows.measuring import Kind, Measurement
from .action import Action, Menu, Parts


def measure_menu(parts: Parts) -> Menu:
    session, plot = parts.session, parts.plot

    def calliper(id: str, kind: Kind, key: str, points: int) -> Action:
        def add() -> None:
            session.options.measure(Measurement(kind, session.selection.points))

        return Action(id, kind.capitalize(), key, add, lambda: len(session.selection.points) == points)

    return [
        [
            calliper("straight", Kind.STRAIGHT, "M", 2),
            calliper("along_surface", Kind.SURFACE, "Shift+M", 2),
            calliper("angle", Kind.ANGLE, "", 3),
        ],
        [
            Action(
                "export_series",
                "Export the measurements…",
                "",
                lambda: parts.files.export_series(plot.series),
                lambda: plot.series,
            ),
            Action(
                "clear_measurements",
                "Remove all",
                "",
                session.options.clear_measurements,
                lambda: session.options.measurements,
            ),
        ],
    ]
