"""The arguments of the commands that measure faces."""

from .command import AddCommand


def add_measuring_commands(command: AddCommand) -> None:
    pass
