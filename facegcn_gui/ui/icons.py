"""The application's own icon, and Material Design's for the actions."""

from PySide6.QtGui import QAction, QIcon, QPixmap

from ..core.shipped import shipped_bytes

ICONS = {
    "open_file": "file-outline",
    "open_folder": "folder-open-outline",
    "demo": "play-circle-outline",
    "save_as": "content-save-outline",
    "import_set": "import",
    "export": "export",
    "screenshot": "camera-outline",
    "front": "face-man-outline",
    "profile": "head-outline",
    "UNWRAPPED": "map-outline",
    "STILL_HEAD": "pin-outline",
    "detect": "face-recognition",
    "undo": "undo",
    "redo": "redo",
    "reset": "restore",
    "missing": "close",
    "lock": "lock-outline",
    "new_point": "map-marker-plus-outline",
    "play": "play",
    "next_entry": "arrow-right",
    "accept": "check",
    "straight": "ruler",
    "along_surface": "vector-curve",
    "angle": "angle-acute",
    "export_table": "export",
    "identify": "account-search-outline",
    "explain": "help-circle-outline",
    "compare_faces": "compare",
    "gallery": "account-multiple-outline",
    "train": "school-outline",
    "evaluate": "chart-line",
    "evaluate_again": "refresh",
    "case_report": "file-document-outline",
    "evaluation_report": "file-document-outline",
    "evaluation_json": "code-json",
    "cancel": "stop",
    "keys": "keyboard-outline",
    "find_action": "magnify",
}


def application_icon() -> QIcon:
    picture = QPixmap()
    picture.loadFromData(shipped_bytes("icon.svg"))
    return QIcon(picture)


def give_icons(actions: dict[str, QAction]) -> None:
    """Give the actions their icons, in the current palette's colours."""
    import qtawesome  # its fonts take a moment to load, so the window comes first

    qtawesome.reset_cache()
    for id, name in ICONS.items():
        actions[id].setIcon(
            qtawesome.icon(f"mdi6.{name}", on="mdi6.pause") if id == "play" else qtawesome.icon(f"mdi6.{name}")
        )
