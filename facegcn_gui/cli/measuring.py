"""The commands that measure faces."""

from argparse import Namespace
from collections.abc import Callable

COMMANDS: dict[str, Callable[[Namespace], None]] = {}
