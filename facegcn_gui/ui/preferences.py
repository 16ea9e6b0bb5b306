"""What the window remembers between runs: its layout, the user's choices and the recent projects."""

from functools import cache
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QGuiApplication

MOST_RECENT = 8
THEMES = {"System": Qt.ColorScheme.Unknown, "Light": Qt.ColorScheme.Light, "Dark": Qt.ColorScheme.Dark}


def settings() -> QSettings:
    return QSettings("facegcn", "facegcn")


def remembered_list(key: str) -> list[str]:
    return [str(one) for one in settings().value(key, [], list)]  # type: ignore[attr-defined]


def recent_paths() -> list[Path]:
    return [Path(text) for text in remembered_list("recent")]


def note_recent(path: Path) -> None:
    paths = dict.fromkeys([path.resolve(), *recent_paths()])
    settings().setValue("recent", [str(one) for one in paths][:MOST_RECENT])


@cache
def theme() -> str:
    name = str(settings().value("theme"))
    return name if name in THEMES else "System"


def set_theme(name: str) -> None:
    settings().setValue("theme", name)
    theme.cache_clear()
    QGuiApplication.styleHints().setColorScheme(THEMES[name])
