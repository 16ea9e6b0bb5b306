"""Tables for people, and warnings."""

import sys
from collections.abc import Iterable


def table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    cells = [[str(cell) for cell in row] for row in (header, *rows) if row]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def warn(lines: Iterable[str]) -> None:
    for line in lines:
        print(f"facegcn: {line}", file=sys.stderr)
