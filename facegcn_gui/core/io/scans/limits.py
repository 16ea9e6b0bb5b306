"""The largest and smallest scans that are read. Each limit is checked before the memory is taken."""

from ...errors import ScanError

MAX_FILE_MB = 2000  # also for all the files in a zip, once unpacked
MAX_ZIPPED_FILES = 1000
MAX_VERTICES = 10_000_000
MAX_FACES = 2 * MAX_VERTICES
MAX_NODES = 10_000  # in a scene, where reuse can make a small file describe billions
MAX_TEXTURE_SIDE = 16_384  # in pixels
MIN_CLOUD_POINTS = 1000  # fewer points with no faces are landmarks

CUT_SHORT = "it ends before the data that its header announces"


def check_size(vertices: int, faces: int = 0) -> None:
    for count, limit, kind in ((vertices, MAX_VERTICES, "vertices"), (faces, MAX_FACES, "faces")):
        if count > limit:
            raise ScanError(f"it has {count:,} {kind}, and the limit is {limit:,}")


def check_nodes(count: int) -> None:
    if count > MAX_NODES:
        raise ScanError(f"it has more than {MAX_NODES:,} nodes")
