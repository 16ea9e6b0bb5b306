"""Put chosen detections into a project, without running the detector."""

from dataclasses import replace

from facegcn_gui.core.detection.detector import DETECTOR_VERSION
from facegcn_gui.core.landmarks.schemes import built_in_scheme
from facegcn_gui.core.project.history import Change
from facegcn_gui.core.project.records import DETECTED, Failure, FramePoints, Producer, Provenance


def plant_points(project, frame, findings):
    points = FramePoints(findings, Provenance(Producer.DETECTOR, DETECTOR_VERSION, frame.version.content))
    project.history.write(project.sets.storing(frame, DETECTED, built_in_scheme("ibug68"), points))


def spoil(user, position, index):
    """Move one detected point of the window's sequence by 9 mm, so that the review queue lists it."""
    annotated = user.session.playback.frames[position]
    points = annotated.stored.findings.points.copy()
    points[index] += (0, 9, 0)
    plant_points(user.session.project, annotated.frame, replace(annotated.stored.findings, points=points))
    user.session.document.edited(None)
    user.wait()


def plant_failure(project, frame, reason="no face was found"):
    failure = Failure(reason, Provenance(Producer.DETECTOR, DETECTOR_VERSION, frame.version.content))
    without_points = Change("points", {"frame_id": frame.id, "landmark_set": DETECTED}, None)
    project.history.write([without_points, project.sets.failing(frame, failure)])
