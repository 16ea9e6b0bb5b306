"""The largest scans that are read. Each limit is checked before the memory is taken."""

from ...errors import ScanError

MAX_FILE_MB = 2000
MAX_VERTICES = 10_000_000
MAX_FACES = 2 * MAX_VERTICES
MAX_TEXTURE_SIDE = 16_384  # pixels a side


def check_size(vertices: int, faces: int = 0) -> None:
    for count, limit, kind in ((vertices, MAX_VERTICES, "vertices"), (faces, MAX_FACES, "faces")):
        if count > limit:
            raise ScanError(f"it has {count:,} {kind}, and the limit is {limit:,}")
