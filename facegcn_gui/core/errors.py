"""Errors whose message is meant for the user, as it stands."""


class FaceGCNError(Exception):
    """Something the user can mend. The message is one line that names the cause."""


class ScanError(FaceGCNError):
    """A scan can't be read."""


class NoFaceError(FaceGCNError):
    """A scan was read, but shows no face."""


class ProjectError(FaceGCNError):
    """A project can't be opened or written, or lacks what was asked for."""


class ReadOnlyError(ProjectError):
    """A project can be read, but not written."""


class BusyError(ProjectError):
    """Another program has locked a project."""


class CancelledError(FaceGCNError):
    """The user stopped a job."""
