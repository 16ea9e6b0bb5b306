"""Small helpers for what is written to users."""

from pathlib import Path


def counted(count: int, one: str, several: str = "") -> str:
    """Such as '1 frame' or '1,200 frames'."""
    return f"{count:,} {one if count == 1 else several or f'{one}s'}"


def listed(phrases: list[str]) -> str:
    """Such as 'the nose, the chin and the left eye'."""
    return " and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))


def about_files(paths: list[Path], note: str) -> str:
    """One line that names the first of several files to which a note applies."""
    others = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
    return f"{paths[0]}{others}: {note}"
