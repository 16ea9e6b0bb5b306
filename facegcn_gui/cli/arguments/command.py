"""What most commands' arguments have in common."""

from argparse import ArgumentParser, _SubParsersAction


class AddCommand:
    """Adds a command to the program, and returns its parser."""

    def __init__(self, commands: _SubParsersAction) -> None:
        self._commands = commands

    def __call__(
        self, name: str, summary: str, *, on_project: bool = False, as_json: bool = False, of_set: bool = False
    ) -> ArgumentParser:
        added = self._commands.add_parser(name, help=summary, description=summary)
        if on_project:
            added.add_argument("project", metavar="PROJECT")
        if of_set:
            added.add_argument("--set", metavar="NAME", help="an imported landmark set, in place of the detected one")
        if as_json:
            added.add_argument("--json", action="store_true", help="print JSON in place of a table")
        return added
