from facegcn_gui.core.project.project import Project
from facegcn_gui.core.project.removal import deleting_frames


def keep_only_stills(path):
    """Leaves the study's three neutral scans, so that a scheme can be placed on all of it without tracking takes."""
    with Project(path) as project:
        takes = [one for one in project.catalogue.sequences() if one.name != "Neutral"]
        frames = [frame for one in takes for frame in project.catalogue.frames(one)]
        project.history.write(deleting_frames(project, frames))
    return path
