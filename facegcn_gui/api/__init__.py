"""The commands as functions. Each takes a project as a path or as an open `Project`."""

from ..core.errors import FaceGCNError
from ..core.io.scans.formats import read_scan
from ..core.jobs.job import Job
from ..core.matching.trained_model import TrainedModel
from ..core.project.project import Project
from .annotation import export, export_animation, import_corrections, import_landmarks, landmarks
from .application import doctor, open_window, run_demo
from .checking import audit, compare, contact_sheet, review
from .differences import difference, export_difference, plot_difference
from .evaluation import (
    compare_evaluations,
    evaluate,
    evaluations,
    explain,
    export_scores,
    plot_evaluations,
    report,
    reproduce,
)
from .matching import estimate_training, export_descriptors, export_patches, gallery, identify, train, verify
from .measuring import align, export_mean_face, measure, share_measurements
from .schemes import add_scheme, export_scheme, schemes
from .skin import export_meshes, place, skins, steady, unplace
from .study import detect, relink, remove_subject, restore, scans

__all__ = [
    "FaceGCNError",
    "Job",
    "Project",
    "TrainedModel",
    "add_scheme",
    "align",
    "audit",
    "compare",
    "compare_evaluations",
    "contact_sheet",
    "detect",
    "difference",
    "doctor",
    "estimate_training",
    "evaluate",
    "evaluations",
    "explain",
    "export",
    "export_animation",
    "export_descriptors",
    "export_difference",
    "export_mean_face",
    "export_meshes",
    "export_patches",
    "export_scheme",
    "export_scores",
    "gallery",
    "identify",
    "import_corrections",
    "import_landmarks",
    "landmarks",
    "measure",
    "open_window",
    "place",
    "plot_difference",
    "plot_evaluations",
    "read_scan",
    "relink",
    "remove_subject",
    "report",
    "reproduce",
    "restore",
    "review",
    "run_demo",
    "scans",
    "schemes",
    "share_measurements",
    "skins",
    "steady",
    "train",
    "unplace",
    "verify",
]
