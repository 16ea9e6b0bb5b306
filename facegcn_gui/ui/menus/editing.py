"""The Edit, Landmarks and Review menus."""

import sys
from functools import partial

from ...core.landmarks.schemes import Point
from ..commands.check_commands import CheckCommands
from ..commands.landmark_commands import LandmarkCommands
from ..commands.rater_commands import RaterCommands
from ..commands.sequence_dialog import edit_sequence
from ..state.editor import Reach
from .action import ARROWS, Action, Menu, Parts
from .schemes import scheme_groups

NUDGE_MM, LARGE_NUDGE_MM = 0.25, 1.0
DELETE_KEY = "Backspace" if sys.platform == "darwin" else "Del"  # A Mac's delete key is Qt's Backspace.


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

    def two_points() -> tuple[Point, ...]:
        """The two that are selected, or else those that the review says have changed places."""
        entry, frame, selected = parts.queue.current, session.playback.frame, session.selection.points
        if not (parts.has_surface() and _is_on_screen(parts)):
            return ()
        if len(selected) != 2 and entry and entry.swapped_with and frame and frame.frame in entry.frames:
            return entry.point, entry.swapped_with
        return selected if len(selected) == 2 else ()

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
            Action("missing", "Mark as missing", DELETE_KEY, editor.mark_missing, can_move),
            Action("lock", "Lock", "L", editor.toggle_lock, has_point, is_locked),
            Action("accept_points", "Accept the selected points", "", editor.accept, has_point),
            Action("exchange", "Exchange the two points", "", lambda: editor.exchange(*two_points()), two_points),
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
    session, is_open, has_surface = parts.session, parts.is_open, parts.has_surface
    marks = LandmarkCommands(parts.window, session, parts.stage.pointer)

    def has_set_aside() -> object:
        frame, annotated = session.playback.frame, session.playback.annotated
        return frame and annotated and frame.frame.number in annotated.numbers_set_aside and has_surface()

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
        *scheme_groups(parts),
    ]


def review_menu(parts: Parts) -> Menu:
    session, queue, stage = parts.session, parts.queue, parts.stage
    raters = RaterCommands(parts.window, session, stage.editor, stage.pointer, parts.files)
    checks = CheckCommands(parts.window, session, stage, parts.files, parts.commands)

    def can_check() -> object:
        return parts.is_open() and session.document.scheme.points and not session.options.blind

    def has_entries() -> object:
        return queue.entries and not session.options.blind

    def is_at_entry() -> object:
        entry = queue.current
        is_there = entry and session.playback.frame and session.playback.frame.frame in entry.frames
        return has_entries() and (is_there or (entry is None and queue.row >= 0))

    def can_sign_off() -> object:
        return can_check() and _is_on_screen(parts)

    def has_accepted() -> object:
        return can_check() and session.playback.frame and session.playback.frame.accepted

    def has_other_set() -> object:
        return can_check() and raters.other_sets()

    return [
        [
            Action("next_entry", "Next to review", "N", partial(queue.step, 1), has_entries),
            Action("previous_entry", "Previous to review", "Shift+N", partial(queue.step, -1), has_entries),
            Action("accept", "Accept and go on", "A", lambda: queue.accept(stage.editor.author), is_at_entry),
        ],
        [
            Action("next_scan", "Next scan", "PgDown", partial(checks.step, 1), parts.is_open),
            Action("previous_scan", "Previous scan", "PgUp", partial(checks.step, -1), parts.is_open),
            Action("next_unchecked", "Next unchecked scan", "Shift+PgDown", checks.next_unchecked, can_check),
            Action("sign_off", "Sign this scan off and go on", "Ctrl+Return", checks.sign_off, can_sign_off),
            Action("take_back", "Mark this scan as unchecked", "", checks.take_back, has_accepted),
        ],
        [
            Action("faces", "Contact sheet of all scans…", "Ctrl+B", checks.show_faces, can_check),
            Action("close_ups", "Close-ups of this landmark…", "Ctrl+Shift+B", checks.show_close_ups, can_check),
        ],
        [
            Action("author", "Your name…", "", raters.set_author),
            Action("second_pass", "Make a blind second pass…", "", raters.start_second_pass, can_check),
            Action("audit", "Start a blind audit…", "", raters.start_audit, can_check),
            Action("audit_skip", "Skip this blind click", "S", raters.blind_pass.skip, lambda: session.options.blind),
        ],
        [
            Action(
                "compare_set", "Compare with a second pass or another set…", "", raters.compare_with_set, has_other_set
            ),
            Action(
                "compare_project", "Compare with another rater's project…", "", raters.compare_with_project, can_check
            ),
            Action(
                "compare_detector", "Compare corrections with the detector", "", raters.compare_with_detector, can_check
            ),
            Action("audit_result", "Show the audit's result", "", raters.show_audit, can_check),
        ],
    ]


def _is_on_screen(parts: Parts) -> bool:
    """Whether the current frame has loaded, and is shown in the scheme that is in use."""
    scene, frame = parts.session.display.scene, parts.session.playback.frame
    is_current = scene and frame and scene.request.annotations.frame == frame.frame
    return bool(scene and is_current and scene.request.scheme is parts.session.document.scheme)
