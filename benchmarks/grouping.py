"""CPU time to group the names of a study as large as BU-4DFE. No file is made or read."""

import time
from pathlib import Path

from facegcn_gui.core.io.layouts.files import Listing
from facegcn_gui.core.io.layouts.grouping import group_files
from facegcn_gui.core.io.layouts.names import read_name

ROOT = Path("/study")
EXPRESSIONS = ("Angry", "Disgust", "Fear", "Happy", "Sad", "Surprise")
LAYOUTS = (
    "{subject}/{sequence}/{frame}",
    "{subject}/{sequence}/{subject}_{sequence}_{frame}",
    "{subject}_{sequence}_{frame}",
)


def listing(layout: str) -> Listing:
    folders: dict[Path, dict[str, Path]] = {}
    for person in range(101):
        for expression in EXPRESSIONS:
            for frame in range(100):
                path = ROOT / f"{layout}.wrl".format(
                    subject=f"F{person:03d}", sequence=expression, frame=f"{frame:03d}"
                )
                folders.setdefault(path.parent, {})[path.stem] = path
    return Listing(ROOT, folders, [])


def main() -> None:
    for layout in LAYOUTS:
        files = listing(layout)
        for way, pattern in (("names", None), ("pattern", layout)):
            read_name.cache_clear()
            start = time.process_time()
            found = group_files(files, pattern)
            print(f"{layout}, by {way}: {len(found.recordings)} sequences in {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    main()
