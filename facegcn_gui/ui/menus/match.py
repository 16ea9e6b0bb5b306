"""The Match menu."""

from ..matching.gallery_dialog import GalleryDialog
from .action import Action, Menu, Parts


def match_menu(parts: Parts) -> Menu:
    session, match, match_controller, files = parts.session, parts.match, parts.match_controller, parts.files

    def can_start() -> bool:
        return match.can_start

    def identify_file() -> None:
        if path := files.ask_for_scan():
            match.identify(path)

    def has_evaluation() -> object:
        return can_start() and match_controller.evaluation

    def can_repeat() -> object:
        return can_start() and match_controller.evaluation and not match_controller.evaluation.is_imported

    return [
        [
            Action(
                "identify",
                "Identify this sequence",
                "Ctrl+J",
                match.identify,
                can_start,
                tip="Rank the gallery's people for this sequence",
            ),
            Action("identify_file", "Identify a scan from elsewhere…", "", identify_file, can_start),
            Action("verify", "Verify against another sequence…", "", match.verify, can_start),
        ],
        [
            Action(
                "explain",
                "Why did it match so?",
                "Y",
                lambda: match_controller.failure_case.open(match.case),
                can_start,
                tip="Compare this sequence with the true person and the rival, and look for causes",
            ),
            Action(
                "compare_faces",
                "Show the comparison",
                "",
                match_controller.show_comparison,
                lambda: match_controller.failure_case.case,
            ),
            Action(
                "case_report",
                "Export the case's report…",
                "",
                lambda: match_controller.export_report(match_controller.failure_case.case),
                lambda: match_controller.failure_case.explanation,
            ),
        ],
        [
            Action(
                "gallery",
                "Choose the gallery…",
                "",
                lambda: GalleryDialog(parts.window, session, files.ask_for_scan).show(),
                parts.is_open,
            ),
            Action(
                "train",
                "Train on the gallery",
                "",
                match.train,
                can_start,
                tip="Train on the whole gallery, for probes from outside the project",
            ),
        ],
        [
            Action(
                "evaluate",
                "Evaluate…",
                "Ctrl+Shift+M",
                lambda: match_controller.evaluate(match.chooser.method),
                can_start,
                tip="Measure a method under a protocol",
            ),
            Action(
                "evaluate_imported",
                "Evaluate another matcher's scores…",
                "",
                match_controller.evaluate_imported,
                can_start,
                tip="Import a score matrix or embeddings, and measure them under the same protocols",
            ),
            Action("evaluations", "Show the evaluations", "", match_controller.show_evaluations, parts.is_open),
            Action("evaluate_again", "Run this evaluation again", "", match_controller.evaluate_again, can_repeat),
        ],
        [
            Action(
                "evaluation_plots", "Save the evaluation's plots…", "", match_controller.export_plots, has_evaluation
            ),
            Action(
                "evaluation_scores",
                "Export the evaluation's scores…",
                "",
                match_controller.export_scores,
                has_evaluation,
            ),
            Action(
                "evaluation_report",
                "Export the evaluation's report…",
                "",
                lambda: match_controller.export_report(match_controller.evaluation),
                has_evaluation,
            ),
            Action(
                "evaluation_json",
                "Export the evaluation as JSON…",
                "",
                match_controller.export_json,
                lambda: match_controller.evaluation,
            ),
        ],
        [Action("cancel", "Cancel the job", "Ctrl+.", session.tasks.cancel, lambda: session.tasks.pending)],
    ]
