"""The command that compares two scans."""

from argparse import Namespace
from collections.abc import Callable

COMMANDS: dict[str, Callable[[Namespace], None]] = {}
