"""The largest scans that are read. Each limit is checked before the memory is taken."""

from ..errors import ScanError

LARGEST_FILE_MB = 2000
MOST_VERTICES = 10_000_000
MOST_FACES = 2 * MOST_VERTICES
LARGEST_TEXTURE = 16_384  # pixels a side


def check_size(vertices: int, faces: int = 0) -> None:
    for count, limit, kind in ((vertices, MOST_VERTICES, "vertices"), (faces, MOST_FACES, "faces")):
        if count > limit:
            raise ScanError(f"it has {count:,} {kind}, and the limit is {limit:,}")
