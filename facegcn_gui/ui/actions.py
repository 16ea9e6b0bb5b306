"""Every action, in one table. The menus, the toolbar and the list of keys are made from it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QMainWindow

from ..core.landmarks.face_model import has_shape
from ..core.project.edits import set_rigid_points
from ..core.workflows.measuring import Kind, Measurement
from ..core.workflows.scene import Layer
from ..demo.run import default_folder
from .editor import Reach
from .file_commands import FileCommands
from .grouping_dialog import GroupingDialog
from .landmark_commands import LandmarkCommands
from .match_panel import MatchPanel
from .navigation import Navigation
from .plot import Plot
from .rater_commands import RaterCommands
from .review_queue import ReviewQueue
from .sequence_dialog import edit_sequence
from .session import Session
from .stage import Stage
from .widgets import show_table

Condition = Callable[[], object]


@dataclass(frozen=True)
class Action:
    id: str
    title: str
    key: str
    run: Callable[[], object]
    enabled: Condition = lambda: True
    checked: Condition | None = None
    tip: str = ""


Menu = list[list[Action]]  # groups, with a line between them
LAYERS = {
    Layer.TEXTURE: ("1", "The scan's own colours"),
    Layer.DETECTED: ("2", "Detected landmarks, and where missing ones belong"),
    Layer.CORRECTED: ("3", "Landmarks that a person has placed, and those that follow them"),
    Layer.AUGMENTED: ("4", "Face-GCN's extra landmarks"),
    Layer.PATHS: ("5", "The geodesics that augmented landmarks lie midway along"),
    Layer.GRAPH: ("6", "The edges of Face-GCN's graph"),
    Layer.PATCHES: ("7", "The vertices nearest each landmark"),
    Layer.CONTOURS: ("8", "The six geodesic contours of PLS matching"),
    Layer.DISTANCES: ("9", "The seven distances of PLS matching"),
    Layer.CLOSE_UP: ("C", "The skin round the selected landmark, enlarged"),
    Layer.TRAILS: ("T", "Where the selected landmarks go during the sequence"),
    Layer.RINGS: ("Shift+T", "Every 10 mm along the surface from the selected landmark"),
    Layer.DEFORMATION: ("D", "How far the skin is from where it is on the neutral frame"),
    Layer.STILL_HEAD: ("H", "Cancel head motion"),
}
TOOLBAR = [
    {"open_file": "Open", "open_folder": "Open folder", "detect": "Detect"},
    {"undo": "Undo", "redo": "Redo"},
    {layer.name: layer.value for layer, (key, _) in LAYERS.items() if key.isdigit()},
    {"export": "Export"},
]
NUDGES = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, 1), "Down": (0, -1)}


class Menus:
    def __init__(
        self, window: QMainWindow, session: Session, stage: Stage, queue: ReviewQueue, plot: Plot, match: MatchPanel
    ) -> None:
        self._window, self._session, self._stage = window, session, stage
        self._queue, self._plot, self._files = queue, plot, FileCommands(window, session)
        self.by_title: dict[str, Menu] = {
            "&File": self._file(),
            "&Edit": self._edit(),
            "&Landmarks": self._landmarks(),
            "&View": self._view(),
            "&Go": self._go(),
            "&Review": self._review(),
            "Mea&sure": self._measure(),
            "&Match": [
                [
                    Action("identify", "Identify this sequence", "Ctrl+M", match.identify, lambda: match.can_start),
                    Action("train", "Train on every sequence", "", match.train, lambda: match.can_start),
                    Action("cancel", "Cancel the job", "Ctrl+.", session.tasks.cancel, lambda: session.tasks.pending),
                ]
            ],
            "&Help": [[Action("keys", "Keys", "F1", self._show_keys)]],
        }
        self.actions = [action for menu in self.by_title.values() for group in menu for action in group]

    def _is_open(self) -> object:
        return self._session.sequence

    def _has_surface(self) -> object:
        return self._session.scene and self._session.scene.surface and not self._session.blind

    def _has_frames(self) -> bool:
        return len(self._session.frames) > 1

    def _show_keys(self) -> None:
        show_table(self._window, "Keys", [(one.title.removesuffix("…"), one.key) for one in self.actions if one.key])

    def _file(self) -> Menu:
        session, files, is_open = self._session, self._files, self._is_open
        return [
            [
                Action("open_file", "Open a scan or project…", "Ctrl+O", files.open_file),
                Action("open_folder", "Open a folder…", "Ctrl+Shift+O", files.open_folder),
                Action("demo", "Open the demo", "", lambda: session.open_demo(default_folder())),
            ],
            [
                Action(
                    "grouping",
                    "Scans and their grouping…",
                    "Ctrl+G",
                    lambda: GroupingDialog(self._window, session).show(),
                    is_open,
                ),
                Action("relink", "Find lost scans…", "", files.relink, is_open),
                Action("remove_subject", "Remove this person from the project", "", files.remove_subject, is_open),
                Action("save_as", "Save the project as…", "Ctrl+Shift+S", files.save_as, is_open),
            ],
            [
                Action("import_set", "Import a landmark set…", "", files.import_landmarks, is_open),
                Action(
                    "import_folder",
                    "Import a folder of landmark files…",
                    "",
                    partial(files.import_landmarks, folder=True),
                    is_open,
                ),
                Action("import", "Import corrections…", "", files.import_corrections, is_open),
            ],
            [
                Action("export", "Export landmarks…", "Ctrl+E", files.export, is_open),
                Action(
                    "export_all", "Export with augmented points…", "", partial(files.export, augmented=True), is_open
                ),
                Action(
                    "export_still", "Export with a still head…", "", partial(files.export, still_head=True), is_open
                ),
                Action("export_patches", "Export Face-GCN's tensors…", "", files.export_patches, is_open),
                Action("export_descriptors", "Export the PLS descriptors…", "", files.export_descriptors, is_open),
                Action(
                    "export_animation", "Export this sequence as an animation…", "", files.export_animation, is_open
                ),
                Action(
                    "screenshot",
                    "Save a screenshot…",
                    "",
                    partial(files.save_screenshot, self._stage.viewport),
                    is_open,
                ),
            ],
            [
                Action("close", "Close the project", "Ctrl+W", session.close_project, lambda: session.project),
                Action("quit", "Quit", "Ctrl+Q", self._window.close),
            ],
        ]

    def _edit(self) -> Menu:
        session, editor, pointer = self._session, self._stage.editor, self._stage.pointer

        def can_move() -> bool:
            return editor.can_move

        def reach(choice: Reach) -> Action:
            title, choose = f"Corrections reach {choice.value.lower()}", partial(editor.configure, reach=choice)
            return Action(f"reach_{choice.name}", title, "", choose, self._is_open, lambda: editor.reach == choice)

        def toggle_walk() -> None:
            editor.configure(walks_through=not editor.walks_through)
            if editor.walks_through and session.point is None:
                editor.select_next(1)

        def has_point() -> object:
            return self._has_surface() and session.point

        def is_locked() -> object:
            return editor.correction and editor.correction.locked

        return [
            [
                Action(
                    "undo", "Undo", "Ctrl+Z", session.undo, lambda: session.project and session.project.history.done
                ),
                Action(
                    "redo",
                    "Redo",
                    "Ctrl+Shift+Z",
                    session.redo,
                    lambda: session.project and session.project.history.undone,
                ),
            ],
            [
                Action("next_point", "Next landmark", "]", partial(editor.select_next, 1), self._has_surface),
                Action("previous_point", "Previous landmark", "[", partial(editor.select_next, -1), self._has_surface),
                Action(
                    "walk",
                    "Walk through: advance after placing",
                    "W",
                    toggle_walk,
                    self._has_surface,
                    lambda: editor.walks_through,
                ),
                Action("escape", "Cancel or deselect", "Esc", pointer.escape, self._is_open),
            ],
            [
                Action(f"nudge_{key}", f"Nudge {key.lower()}", f"Shift+{key}", partial(pointer.nudge, *way), can_move)
                for key, way in NUDGES.items()
            ],
            [
                Action("reset", "Reset to detected", "R", editor.reset, lambda: editor.can_move and editor.correction),
                Action("missing", "Mark as missing", "Del", editor.mark_missing, can_move),
                Action("lock", "Lock", "L", editor.toggle_lock, has_point, is_locked),
            ],
            [reach(choice) for choice in Reach],
            [
                Action(
                    "sequence",
                    "Subject, unit and frame rate…",
                    "Ctrl+I",
                    partial(edit_sequence, self._window, session),
                    self._is_open,
                )
            ],
        ]

    def _landmarks(self) -> Menu:
        session, files, is_open, has_surface = self._session, self._files, self._is_open, self._has_surface
        marks = LandmarkCommands(self._window, session, self._stage.pointer)

        def has_face() -> object:
            return has_surface() and session.scene and has_shape(session.scene.core)

        def is_custom() -> object:
            return session.project and session.point and session.point in session.project.custom_points()

        return [
            [
                Action("detect", "Detect", "Ctrl+D", session.detect, lambda: is_open() and not session.tasks.pending),
                Action("detect_again", "Detect this sequence again", "", marks.detect_again, is_open),
                Action(
                    "photograph",
                    "Detect this sequence in its photographs",
                    "",
                    partial(marks.detect_again, on_photograph=True),
                    is_open,
                ),
                Action("three_clicks", "Start from three clicks", "", marks.three_clicks, has_surface),
                Action("what_it_saw", "Show what the detector saw", "", marks.what_it_saw, has_surface),
            ],
            [
                Action("new_point", "New custom landmark…", "Ctrl+N", marks.new_point, has_face),
                Action("remove_point", "Remove the custom landmark", "", marks.remove_point, is_custom),
                Action("save_scheme", "Save the scheme…", "", files.save_scheme, is_open),
                Action("load_scheme", "Add landmarks from a scheme…", "", files.load_scheme, is_open),
            ],
        ]

    def _view(self) -> Menu:
        session, stage, is_open = self._session, self._stage, self._is_open

        def switch(layer: Layer, key: str, tip: str) -> Action:
            toggle = partial(session.toggle, layer)
            return Action(layer.name, layer.value, key, toggle, is_open, lambda: layer in session.layers, tip)

        def choose_rigid() -> None:
            session.apply(set_rigid_points(session.selected_points))

        return [
            [switch(layer, *details) for layer, details in LAYERS.items()],
            [Action("rigid", "Judge head motion by the selected landmarks", "", choose_rigid, is_open)],
            [
                Action("front", "From the front", "F", stage.face_front, is_open),
                Action("right_side", "From the subject's right", "Shift+F", partial(stage.face_front, 70), is_open),
                Action("left_side", "From the subject's left", "Ctrl+Shift+F", partial(stage.face_front, -70), is_open),
            ],
        ]

    def _go(self) -> Menu:
        session, go, has_frames = self._session, Navigation(self._session, self._queue), self._has_frames
        return [
            [
                Action(
                    "play",
                    "Play",
                    "Space",
                    lambda: session.set(playing=not session.playing),
                    has_frames,
                    lambda: session.playing,
                ),
                Action("next_frame", "Next frame", "Right", partial(go.step, 1), has_frames),
                Action("previous_frame", "Previous frame", "Left", partial(go.step, -1), has_frames),
                Action("first_frame", "First frame", "Home", partial(go.go, 0), has_frames),
                Action("last_frame", "Last frame", "End", lambda: go.go(len(session.frames)), has_frames),
            ],
            [
                Action("next_keyframe", "Next keyframe", "K", lambda: go.jump(go.keyframes(), 1), go.keyframes),
                Action(
                    "previous_keyframe",
                    "Previous keyframe",
                    "Shift+K",
                    lambda: go.jump(go.keyframes(), -1),
                    go.keyframes,
                ),
                Action("next_flag", "Next flagged frame", "G", lambda: go.jump(go.flags(), 1), go.flags),
                Action("previous_flag", "Previous flagged frame", "Shift+G", lambda: go.jump(go.flags(), -1), go.flags),
                Action(
                    "last_edit", "Last edit", "E", lambda: session.show_frame(go.last_edited() or 0), go.last_edited
                ),
            ],
            [
                Action("neutral", "Neutral frame", "", partial(go.to_moment, "neutral"), has_frames),
                Action("apex", "Apex frame", "", partial(go.to_moment, "apex"), has_frames),
                Action(
                    "set_neutral",
                    "This frame is neutral",
                    "",
                    partial(go.toggle_moment, "neutral"),
                    has_frames,
                    partial(go.is_chosen, "neutral"),
                ),
                Action(
                    "set_apex",
                    "This frame is the apex",
                    "",
                    partial(go.toggle_moment, "apex"),
                    has_frames,
                    partial(go.is_chosen, "apex"),
                ),
            ],
            [
                Action("loop_from", "Loop from here", "I", go.loop_from_here, has_frames),
                Action("loop_to", "Loop to here", "O", go.loop_to_here, has_frames),
                Action("loop_off", "Clear the loop", "X", lambda: session.set(loop=None), lambda: session.loop),
            ],
        ]

    def _review(self) -> Menu:
        session, queue, stage, is_open = self._session, self._queue, self._stage, self._is_open
        raters = RaterCommands(self._window, session, stage.editor, stage.pointer, self._files)

        def has_entries() -> object:
            return queue.entries and not session.blind

        def is_at_entry() -> object:
            entry = queue.current
            return has_entries() and entry and session.frame and session.frame.frame in entry.frames

        return [
            [
                Action("next_entry", "Next to review", "N", partial(queue.step, 1), has_entries),
                Action("previous_entry", "Previous to review", "Shift+N", partial(queue.step, -1), has_entries),
                Action("accept", "Accept and go on", "A", lambda: queue.accept(stage.editor.author), is_at_entry),
            ],
            [
                Action("author", "Your name…", "", raters.set_author),
                Action(
                    "compare_detector",
                    "Compare corrections with the detector",
                    "",
                    raters.compare_with_detector,
                    is_open,
                ),
                Action(
                    "compare_project", "Compare with another rater's project…", "", raters.compare_with_project, is_open
                ),
            ],
            [
                Action("audit", "Start a blind audit…", "", raters.start_audit, self._has_surface),
                Action("audit_skip", "Skip this audit point", "S", raters.ask_next, lambda: session.blind),
                Action("audit_result", "Show the audit's result", "", raters.show_audit, is_open),
            ],
        ]

    def _measure(self) -> Menu:
        session, plot = self._session, self._plot

        def calliper(id: str, kind: Kind, key: str, points: int) -> Action:
            def add() -> None:
                session.measure(Measurement(kind, session.selected_points))

            return Action(id, kind.capitalize(), key, add, lambda: len(session.selected_points) == points)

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
                    lambda: self._files.export_series(plot.series),
                    lambda: plot.series,
                ),
                Action(
                    "clear_measurements",
                    "Remove all",
                    "",
                    lambda: session.set(measurements=()),
                    lambda: session.measurements,
                ),
            ],
        ]
