"""What the window remembers between runs: its layout, the user's choices and the recent projects."""

import json
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path

from platformdirs import user_config_path
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from ..core.workflows.layers import Layer
from .state.view_options import Style, ViewOptions

MAX_RECENT = 8
OPENED_FROM, SAVED_TO = "opened_from", "saved_to"  # the keys of the folders that file dialogs start in
THEMES = {"System": Qt.ColorScheme.Unknown, "Light": Qt.ColorScheme.Light, "Dark": Qt.ColorScheme.Dark}


def settings() -> QSettings:
    return QSettings(str(user_config_path("facegcn") / "facegcn.conf"), QSettings.Format.IniFormat)


def remembered_list(key: str) -> list[str]:
    return [str(one) for one in settings().value(key, [], list)]  # type: ignore[attr-defined]


def recent_paths() -> list[Path]:
    return [Path(text) for text in remembered_list("recent")]


def note_recent(path: Path) -> None:
    paths = dict.fromkeys([path.resolve(), *recent_paths()])
    settings().setValue("recent", [str(one) for one in paths][:MAX_RECENT])


def last_folder(key: str) -> str:
    """The folder that `note_folder` was last given a file in, or nothing if that has gone."""
    folder = str(settings().value(key, ""))
    return folder if Path(folder).is_dir() else ""


def note_folder(key: str, chosen: Path) -> Path:
    settings().setValue(key, str(chosen.parent))
    return chosen


def remember_look(options: ViewOptions) -> None:
    """Colour limits are left out: they suit one study, and would mislead in the next."""
    look = {
        "layers": [layer.name for layer in options.layers - {Layer.UNWRAPPED}],
        "styles": {layer.name: asdict(style) for layer, style in options.styles.items()},
        "map_opacity": options.map_opacity,
        "profile": options.profile,
    }
    settings().setValue("look", json.dumps(look))


def restore_look(options: ViewOptions) -> None:
    with suppress(ValueError, KeyError, TypeError):  # Nothing has been kept yet, or another release kept it.
        look = json.loads(str(settings().value("look")))
        options.layers = frozenset(Layer[name] for name in look["layers"])
        options.styles = {Layer[name]: Style(**style) for name, style in look["styles"].items()}
        options.map_opacity, options.profile = float(look["map_opacity"]), bool(look["profile"])


@cache
def theme() -> str:
    name = str(settings().value("theme"))
    return name if name in THEMES else "System"


def set_theme(name: str) -> None:
    settings().setValue("theme", name)
    theme.cache_clear()
    hints, scheme = QGuiApplication.styleHints(), THEMES[name]
    hints.setColorScheme(scheme)
    followed = scheme in (hints.colorScheme(), Qt.ColorScheme.Unknown)  # A plain X11 desktop ignores the hint.
    QApplication.setPalette(QPalette() if followed else _palette(name))


def _palette(name: str) -> QPalette:
    palette = QPalette(QColor("#33373d" if name == "Dark" else "#efefef"))
    palette.setColor(QPalette.ColorRole.Highlight, QColor("#308cc6"))
    if name == "Dark":
        palette.setColor(QPalette.ColorRole.Base, QColor("#23272e"))
        palette.setColor(QPalette.ColorRole.AlternateBase, QColor("#2b2f36"))
        for role in (QPalette.ColorRole.WindowText, QPalette.ColorRole.Text, QPalette.ColorRole.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#80858c"))
    return palette
