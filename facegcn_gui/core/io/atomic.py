"""Write a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from ..errors import FaceGCNError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a temporary path, which becomes `path` if the block ends without an error."""
    temporary = path.with_name(f".{uuid4().hex}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        temporary.replace(path)
    except OSError as error:
        raise FaceGCNError(f"{path}: can't be written ({error.strerror or error})") from error
    finally:
        if os.path.lexists(temporary):
            temporary.unlink()


def require_suffix(out: Path, *suffixes: str) -> str:
    """No scan or project ends in one of these, so none is ever written over."""
    suffix = next((suffix for suffix in suffixes if out.name.lower().endswith(suffix)), "")
    if not suffix:
        raise FaceGCNError(f"{out}: the name must end in {', '.join(suffixes)}")
    return suffix
