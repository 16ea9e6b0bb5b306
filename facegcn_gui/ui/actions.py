"""Every action, in one table. The menus, the toolbar and the list of keys are made from it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QMainWindow, QMessageBox

from ..core.landmarks.face_model import has_shape
from ..core.workflows.scene import Layer
from ..demo.run import default_folder
from .file_commands import FileCommands
from .landmark_commands import LandmarkCommands
from .match_panel import MatchPanel
from .sequence_dialog import edit_sequence
from .session import Session
from .stage import Stage
from .widgets import tell


@dataclass(frozen=True)
class Action:
    id: str
    title: str
    key: str
    run: Callable[[], object]
    enabled: Callable[[], object] = lambda: True
    checked: Callable[[], bool] | None = None


Menus = dict[str, list[list[Action]]]  # each menu is a list of groups
LAYER_TIPS = {
    Layer.TEXTURE: "The scan's own colours",
    Layer.DETECTED: "Detected landmarks, and where missing ones belong",
    Layer.CORRECTED: "Landmarks that a person has placed",
    Layer.AUGMENTED: "Face-GCN's extra landmarks",
    Layer.PATHS: "The geodesics that augmented landmarks lie midway along",
    Layer.GRAPH: "The edges of Face-GCN's graph",
    Layer.PATCHES: "The vertices nearest each landmark",
    Layer.CONTOURS: "The six geodesic contours of PLS matching",
    Layer.DISTANCES: "The seven distances of PLS matching",
}
TOOLBAR = [
    {"open_file": "Open", "open_folder": "Open folder", "detect": "Detect"},
    {"undo": "Undo", "redo": "Redo"},
    {layer.name: layer.value for layer in Layer},
    {"export": "Export"},
]


def menus(window: QMainWindow, session: Session, stage: Stage, match: MatchPanel) -> Menus:
    files, marks = FileCommands(window, session), LandmarkCommands(window, session, stage.pointer)

    def is_open() -> object:
        return session.project

    def has_surface() -> object:
        return session.scene and session.scene.surface

    def has_frames() -> bool:
        return len(session.frames) > 1

    def has_point() -> object:
        return has_surface() and session.point

    def is_corrected() -> object:
        return session.frame and session.point and session.point.key in session.frame.corrections

    def is_custom() -> object:
        return session.project and session.point and session.point in session.project.custom_points()

    def step(frames: int) -> None:
        session.set(playing=False)
        session.seek(session.position + frames)

    def layer_action(number: int, layer: Layer) -> Action:
        return Action(
            layer.name,
            layer.value,
            str(number),
            partial(session.toggle, layer),
            is_open,
            lambda: layer in session.layers,
        )

    # fmt: off
    table: Menus = {
        "&File": [
            [
                Action("open_file", "Open a scan or project…", "Ctrl+O", files.open_file),
                Action("open_folder", "Open a folder…", "Ctrl+Shift+O", files.open_folder),
                Action("demo", "Open the demo", "", lambda: session.open_demo(default_folder())),
            ],
            [
                Action("save_as", "Save the project as…", "Ctrl+Shift+S", files.save_as, is_open),
                Action("export", "Export landmarks…", "Ctrl+E", files.export, is_open),
                Action("export_augmented", "Export with augmented points…", "", partial(files.export, augmented=True), is_open),
            ],
            [
                Action("close", "Close the project", "Ctrl+W", session.close_project, is_open),
                Action("quit", "Quit", "Ctrl+Q", window.close),
            ],
        ],
        "&Edit": [
            [
                Action("undo", "Undo", "Ctrl+Z", session.undo, lambda: session.project and session.project.history.done),
                Action("redo", "Redo", "Ctrl+Shift+Z", session.redo, lambda: session.project and session.project.history.undone),
            ],
            [
                Action("next_point", "Select the next landmark", "]", partial(marks.select_next, 1), has_surface),
                Action("previous_point", "Select the previous landmark", "[", partial(marks.select_next, -1), has_surface),
                Action("escape", "Cancel or deselect", "Esc", stage.pointer.escape, is_open),
            ],
            [
                Action("reset", "Reset to detected", "R", marks.reset, is_corrected),
                Action("missing", "Mark as missing", "Del", partial(stage.pointer.place, None), has_point),
            ],
            [Action("sequence", "Subject, unit and frame rate…", "Ctrl+I", partial(edit_sequence, window, session), is_open)],
        ],
        "&Landmarks": [
            [
                Action("detect", "Detect", "Ctrl+D", session.detect, lambda: is_open() and not session.tasks.pending),
                Action("detect_again", "Detect this sequence again", "", marks.detect_again, is_open),
                Action("photograph", "Detect this sequence in its photographs", "", partial(marks.detect_again, on_photograph=True), is_open),
                Action("three_clicks", "Start from three clicks", "", marks.three_clicks, has_surface),
                Action("what_it_saw", "Show what the detector saw", "", marks.what_it_saw, has_surface),
            ],
            [
                Action("new_point", "New custom landmark…", "Ctrl+N", marks.new_point, lambda: session.scene and has_shape(session.scene.core)),
                Action("remove_point", "Remove the custom landmark", "", marks.remove_point, is_custom),
                Action("save_scheme", "Save the scheme…", "", files.save_scheme, is_open),
                Action("load_scheme", "Add landmarks from a scheme…", "", files.load_scheme, is_open),
            ],
        ],
        "&View": [
            [layer_action(number, layer) for number, layer in enumerate(Layer, 1)],
            [
                Action("front", "From the front", "F", stage.face_front, has_surface),
                Action("right_side", "From the subject's right", "Shift+F", partial(stage.face_front, 70), has_surface),
                Action("left_side", "From the subject's left", "Ctrl+Shift+F", partial(stage.face_front, -70), has_surface),
            ],
        ],
        "&Go": [
            [
                Action("play", "Play", "Space", lambda: session.set(playing=not session.playing), has_frames, lambda: session.playing),
                Action("next_frame", "Next frame", "Right", partial(step, 1), has_frames),
                Action("previous_frame", "Previous frame", "Left", partial(step, -1), has_frames),
                Action("first_frame", "First frame", "Home", lambda: step(-len(session.frames)), has_frames),
                Action("last_frame", "Last frame", "End", lambda: step(len(session.frames)), has_frames),
            ],
        ],
        "&Match": [
            [
                Action("identify", "Identify this sequence", "Ctrl+M", match.identify, lambda: match.can_start),
                Action("train", "Train on every sequence", "", match.train, lambda: match.can_start),
                Action("cancel", "Cancel the running job", "Ctrl+.", session.tasks.cancel, lambda: session.tasks.pending),
            ],
        ],
        "&Help": [[Action("keys", "Keys", "F1", lambda: tell(window, key_list(table), QMessageBox.Icon.NoIcon))]],
    }
    # fmt: on
    return table


def key_list(table: Menus) -> str:
    actions = (action for groups in table.values() for group in groups for action in group if action.key)
    return "\n".join(f"{action.title.removesuffix('…')}: {action.key}" for action in actions)
