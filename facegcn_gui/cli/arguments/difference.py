"""The arguments of the command that compares two scans."""

from .command import AddCommand


def add_difference_command(command: AddCommand) -> None:
    pass
