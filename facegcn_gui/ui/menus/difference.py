"""The part of the Measure menu that compares two scans."""

from .action import Menu, Parts


def difference_menu(parts: Parts) -> Menu:
    return []
