"""Every menu in order. The menu bar and the toolbar are made from this."""

from .action import Action, Menu, Parts
from .difference import difference_menu
from .editing import edit_menu, landmarks_menu, review_menu
from .file import file_menu
from .help import help_menu
from .learning import learning_menu
from .match import match_menu
from .measure import measure_menu
from .viewing import go_menu, view_menu, window_menu

TOOLBAR = [
    {"open_file": "Open", "open_folder": "Open folder", "detect": "Detect"},
    {"undo": "Undo", "redo": "Redo"},
    {"front": "Front", "profile": "Profile", "STILL_HEAD": "Still head", "UNWRAPPED": "Unwrap"},
    {"next_entry": "Review next"},
    {"screenshot": "Figure", "export": "Export"},
]


def menus(parts: Parts) -> dict[str, Menu]:
    return {
        "&File": file_menu(parts),
        "&Edit": edit_menu(parts),
        "&Landmarks": landmarks_menu(parts) + learning_menu(parts),
        "&View": view_menu(parts),
        "&Go": go_menu(parts),
        "&Review": review_menu(parts),
        "Mea&sure": measure_menu(parts) + difference_menu(parts),
        "&Match": match_menu(parts),
        "&Window": window_menu(parts),
        "&Help": help_menu(parts),
    }


def all_actions(by_title: dict[str, Menu]) -> list[Action]:
    return [action for menu in by_title.values() for group in menu for action in group]
