"""The part of the Landmarks menu that makes and changes the project's own schemes."""

from functools import partial

from ...core.landmarks.face_model import has_shape
from ..commands.scheme_commands import SchemeCommands
from .action import Action, Menu, Parts


def scheme_groups(parts: Parts) -> Menu:
    session, document, files = parts.session, parts.session.document, parts.files
    schemes = SchemeCommands(parts.window, session, parts.stage.editor, parts.stage.pointer, files)

    def is_free() -> object:
        return parts.is_open() and not session.options.blind

    def is_own() -> object:
        return is_free() and document.has_own_scheme

    def has_face() -> object:
        return parts.has_surface() and session.display.scene and has_shape(session.display.scene.core)

    def landmarks() -> int:
        """How many landmarks are selected in the scheme editor."""
        return sum(not point.curve for point in session.selection.points) if document.edits_scheme and is_own() else 0

    def has_points() -> object:
        return document.edits_scheme and is_own() and session.selection.points

    return [
        [
            Action("new_scheme", "New scheme…", "", schemes.new, is_free),
            Action(
                "edit_scheme",
                "Edit the scheme",
                "Ctrl+Shift+N",
                schemes.toggle_editing,
                is_free,
                lambda: document.edits_scheme,
                "Define your own landmarks and curves",
            ),
            Action("rename_scheme", "Rename the scheme…", "", schemes.rename, is_own),
            Action("remove_scheme", "Delete the scheme", "", schemes.remove, is_own),
            Action("save_scheme", "Save the scheme as a file…", "", files.save_scheme, is_free),
            Action("load_scheme", "Open a scheme file…", "", files.load_scheme, is_free),
        ],
        [
            Action("new_point", "Add landmarks by clicking", "Ctrl+N", schemes.add_points, has_face),
            Action("known_points", "Add landmarks from another scheme…", "", schemes.add_known_points, is_own),
            Action("mirror_points", "Add the mirror image", "", schemes.add_mirrors, landmarks),
            Action("pair_points", "Pair two, or put one on the midline", "", schemes.pair, lambda: 0 < landmarks() < 3),
            Action("new_curve", "Add a curve through the landmarks…", "", schemes.add_curve, lambda: landmarks() > 1),
            Action("point_up", "Move up the list", "", partial(schemes.move, -1), landmarks),
            Action("point_down", "Move down the list", "", partial(schemes.move, 1), landmarks),
            Action("remove_points", "Delete from the scheme", "", schemes.remove_points, has_points),
        ],
    ]
