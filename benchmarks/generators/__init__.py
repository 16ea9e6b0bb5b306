"""Generators of the scans that the benchmarks measure. docs/benchmarks.md says where their data is published."""

import os
from pathlib import Path

DATA = Path(os.environ.get("FACEGCN_DATA") or Path(__file__).parents[3] / "shared/data")
