"""The commands and their arguments."""

import argparse
from importlib.metadata import version
from typing import NoReturn

from .checking import add_checking_commands
from .command import AddCommand
from .difference import add_difference_command
from .matching import add_matching_commands
from .measuring import add_measuring_commands
from .skin import add_skin_commands
from .study import add_study_commands


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see '{self.prog} --help')\n")


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="facegcn", description="Annotate, inspect and match 3D and 4D face scans.")
    top.add_argument("--version", action="version", version=f"FaceGCN Studio {version('facegcn-gui')}")
    command = AddCommand(top.add_subparsers(dest="command", metavar="COMMAND", required=True))
    add_study_commands(command)
    add_skin_commands(command)
    add_checking_commands(command)
    add_measuring_commands(command)
    add_difference_command(command)
    add_matching_commands(command)
    command("doctor", "check the detector, Qt and OpenGL, and say how to mend them")
    return top
