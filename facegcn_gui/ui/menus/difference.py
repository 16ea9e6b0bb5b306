"""The part of the Measure menu that compares two scans."""

from .action import Action, Menu, Parts


def difference_menu(parts: Parts) -> Menu:
    pages = parts.match_controller

    def has_difference() -> object:
        return pages.difference_page and pages.difference_page.difference

    tip = "Align two scans, frames or mean faces, and measure the distance and the volume between them"
    return [
        [
            Action("difference", "Compare two scans", "Ctrl+Shift+D", pages.show_difference, parts.is_open, tip=tip),
            Action(
                "difference_figure",
                "Save the before-and-after figure…",
                "",
                pages.export_difference_figure,
                has_difference,
            ),
            Action(
                "difference_table", "Export the change by region…", "", pages.export_difference_table, has_difference
            ),
        ]
    ]
