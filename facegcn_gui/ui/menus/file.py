"""The File menu."""

from functools import partial

from ...demo.run import default_folder
from ..commands.export_dialog import ExportCommands
from ..commands.export_view import FIGURE, VIDEO
from .action import Action, Menu, Parts

EXPORT_TIP = "Export landmarks, measurements, tensors, descriptors, figures or videos"


def file_menu(parts: Parts) -> Menu:
    session, files, projects, is_open = parts.session, parts.files, parts.projects, parts.is_open
    exports = ExportCommands(parts.window, session, files, parts.match_controller, parts.commands)
    return [
        [
            Action("open_file", "Open a scan or project…", "Ctrl+O", projects.open_file),
            Action("open_folder", "Open a folder…", "Ctrl+Shift+O", projects.open_folder),
            Action("demo", "Open the demo", "", lambda: session.opener.open_demo(default_folder())),
        ],
        [
            Action("grouping", "Scans and their grouping…", "Ctrl+G", projects.show_scans, is_open),
            Action(
                "split", "Split the sequence at this frame", "", projects.split_here, lambda: session.playback.position
            ),
            Action("relink", "Find lost scans…", "", projects.relink, is_open),
            Action("remove_subject", "Remove this person from the project", "", projects.remove_subject, is_open),
            Action(
                "readmit",
                "Take the removed people back",
                "",
                lambda: session.opener.add(*session.report.sources),
                lambda: session.report.has_removed,
                tip="Add the scans that were left out because their people were removed from the project",
            ),
        ],
        [
            Action("save_as", "Save the project as…", "Ctrl+Shift+S", projects.save_as, is_open),
            Action("reveal", "Show the project's folder", "", projects.show_in_file_manager, lambda: session.project),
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
            Action("export", "Export…", "Ctrl+E", exports.show, is_open, tip=EXPORT_TIP),
            Action("screenshot", "Save a figure of the view…", "Ctrl+P", partial(exports.show, FIGURE), is_open),
            Action("export_animation", "Save a video of the view…", "", partial(exports.show, VIDEO), is_open),
        ],
        [
            Action("close", "Close the project", "Ctrl+W", session.document.close, lambda: session.project),
            Action("quit", "Quit", "Ctrl+Q", parts.window.close),
        ],
    ]
