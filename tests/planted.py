"""Put chosen detections into a project, without running the detector."""

from facegcn_gui.core.detection.detector import DETECTOR_VERSION
from facegcn_gui.core.landmarks.schemes import built_in_scheme
from facegcn_gui.core.project.history import Change
from facegcn_gui.core.project.records import DETECTED, Failure, FramePoints, Producer, Provenance


def plant_points(project, frame, findings):
    points = FramePoints(findings, Provenance(Producer.DETECTOR, DETECTOR_VERSION, frame.version.content))
    project.history.write(project.sets.storing(frame, DETECTED, built_in_scheme("ibug68"), points))


def plant_failure(project, frame, reason="no face was found"):
    failure = Failure(reason, Provenance(Producer.DETECTOR, DETECTOR_VERSION, frame.version.content))
    without_points = Change("points", {"frame_id": frame.id, "landmark_set": DETECTED}, None)
    project.history.write([without_points, project.sets.failing(frame, failure)])
