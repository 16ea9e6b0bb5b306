"""The Edit, Landmarks and Review menus."""

from functools import partial

from ...core.landmarks.face_model import has_shape
from ..commands.landmark_commands import LandmarkCommands
from ..commands.rater_commands import RaterCommands
from ..commands.sequence_dialog import edit_sequence
from ..state.editor import Reach
from .action import ARROWS, Action, Menu, Parts

NUDGE_MM, LARGE_NUDGE_MM = 0.25, 1.0


def edit_menu(parts: Parts) -> Menu:
    session, editor, pointer = parts.session, parts.stage.editor, parts.stage.pointer

    def can_move() -> bool:
        return editor.can_move

    def reach(choice: Reach) -> Action:
        title, choose = f"Corrections reach {choice.value.lower()}", partial(editor.choose_reach, choice)
        return Action(f"reach_{choice.name}", title, "", choose, parts.is_open, lambda: editor.reach == choice)

    def nudge(key: str, held: str, step_mm: float) -> Action:
        move = partial(pointer.nudge, *(step_mm * way for way in ARROWS[key]))
        title = f"Nudge {key.lower()} by a {'small' if step_mm == NUDGE_MM else 'large'} step"
        return Action(f"nudge_{key}_{step_mm}", title, f"{held}+{key}", move, can_move)

    def toggle_walk() -> None:
        editor.walks_through = not editor.walks_through
        if editor.walks_through and session.selection.point is None:
            editor.select_next(1)

    def has_point() -> object:
        return parts.has_surface() and session.selection.point

    def is_locked() -> object:
        return editor.correction and editor.correction.locked

    return [
        [
            Action(
                "undo",
                "Undo",
                "Ctrl+Z",
                session.document.undo,
                lambda: session.project and session.project.history.done,
            ),
            Action(
                "redo",
                "Redo",
                "Ctrl+Shift+Z",
                session.document.redo,
                lambda: session.project and session.project.history.undone,
            ),
        ],
        [
            Action("next_point", "Next landmark", "]", partial(editor.select_next, 1), parts.has_surface),
            Action("previous_point", "Previous landmark", "[", partial(editor.select_next, -1), parts.has_surface),
            Action(
                "walk",
                "Walk through: advance after placing",
                "W",
                toggle_walk,
                parts.has_surface,
                lambda: editor.walks_through,
            ),
            Action("escape", "Cancel or deselect", "Esc", pointer.escape, parts.is_open),
        ],
        [nudge(key, "Shift", NUDGE_MM) for key in ARROWS],
        [nudge(key, "Ctrl+Shift", LARGE_NUDGE_MM) for key in ARROWS],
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
                partial(edit_sequence, parts.window, session),
                parts.is_open,
            )
        ],
    ]


def landmarks_menu(parts: Parts) -> Menu:
    session, files, is_open, has_surface = parts.session, parts.files, parts.is_open, parts.has_surface
    marks = LandmarkCommands(parts.window, session, parts.stage.pointer)

    def has_face() -> object:
        return has_surface() and session.display.scene and has_shape(session.display.scene.core)

    def has_set_aside() -> object:
        frame, annotated = session.playback.frame, session.playback.annotated
        return frame and annotated and frame.frame.number in annotated.numbers_set_aside and has_surface()

    def is_custom() -> object:
        return (
            session.project
            and session.selection.point
            and session.selection.point in session.project.settings.custom_points()
        )

    return [
        [
            Action(
                "detect", "Detect", "Ctrl+D", session.intake.detect, lambda: is_open() and not session.tasks.pending
            ),
            Action("detect_again", "Detect this sequence again", "", session.intake.detect_again, is_open),
            Action(
                "photograph",
                "Detect this sequence in its photographs",
                "",
                partial(session.intake.detect_again, on_photograph=True),
                is_open,
            ),
            Action("three_clicks", "Start from three clicks", "", marks.three_clicks, has_surface),
            Action("restore", "Restore the work that was set aside", "", parts.projects.restore_work, has_set_aside),
            Action("what_it_saw", "Show what the detector saw", "", marks.what_it_saw, has_surface),
        ],
        [
            Action("new_point", "New custom landmark…", "Ctrl+N", marks.new_point, has_face),
            Action("remove_point", "Remove the custom landmark", "", marks.remove_point, is_custom),
            Action("save_scheme", "Save the scheme…", "", files.save_scheme, is_open),
            Action("load_scheme", "Add landmarks from a scheme…", "", files.load_scheme, is_open),
        ],
    ]


def review_menu(parts: Parts) -> Menu:
    session, queue, stage, is_open = parts.session, parts.queue, parts.stage, parts.is_open
    raters = RaterCommands(parts.window, session, stage.editor, stage.pointer, parts.files)

    def has_entries() -> object:
        return queue.entries and not session.options.blind

    def is_at_entry() -> object:
        entry = queue.current
        is_there = entry and session.playback.frame and session.playback.frame.frame in entry.frames
        return has_entries() and (is_there or (entry is None and queue.row >= 0))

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
            Action("audit", "Start a blind audit…", "", raters.start_audit, parts.has_surface),
            Action("audit_skip", "Skip this audit point", "S", raters.ask_next, lambda: session.options.blind),
            Action("audit_result", "Show the audit's result", "", raters.show_audit, is_open),
        ],
    ]
