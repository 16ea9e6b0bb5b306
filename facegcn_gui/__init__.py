"""FaceGCN Studio's Python API. Names are imported when first used, so that importing the package is instant."""

from importlib import import_module
from typing import Any

_MODULE_OF = {
    "FaceGCNError": "core.errors",
    "Job": "core.jobs.job",
    "Project": "core.project.project",
    "TrainedModel": "core.matching.trained_model",
    "compare": "api",
    "detect": "api",
    "doctor": "api",
    "estimate_training": "api",
    "evaluate": "api",
    "evaluations": "api",
    "explain": "api",
    "export": "api",
    "export_animation": "api",
    "export_descriptors": "api",
    "export_patches": "api",
    "gallery": "api",
    "identify": "api",
    "import_corrections": "api",
    "import_landmarks": "api",
    "landmarks": "api",
    "open_window": "api",
    "read_scan": "core.io.scans.formats",
    "relink": "api",
    "remove_subject": "api",
    "report": "api",
    "reproduce": "api",
    "restore": "api",
    "review": "api",
    "run_demo": "api",
    "scans": "api",
    "train": "api",
    "verify": "api",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return list(_MODULE_OF)
