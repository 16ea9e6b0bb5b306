"""The part of the Landmarks menu that places points by example and by tracking."""

from ...core.project.records import DETECTED
from ..commands.learning_commands import LearningCommands
from .action import Action, Menu, Parts


def learning_menu(parts: Parts) -> Menu:
    commands, document = LearningCommands(parts.window, parts.session, parts.files), parts.session.document
    return [
        [
            Action(
                "place",
                "Learn from the checked scans…",
                "Ctrl+Shift+L",
                commands.learn,
                parts.is_open,
                tip="Shows what your corrections would gain on the other scans, and then places their points",
            ),
            Action(
                "steady",
                "Steady this sequence by the skin",
                "",
                commands.steady,
                lambda: parts.has_frames() and document.landmark_set == DETECTED,
                tip="Makes the 68 follow the tracked skin, which removes the detector's jitter",
            ),
            Action("unplace", "Take back learnt and steadied points", "", commands.take_back, parts.is_open),
            Action("export_meshes", "Export registered meshes…", "", commands.export_meshes, parts.is_open),
        ]
    ]
