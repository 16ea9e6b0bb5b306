"""MediaPipe's two bundled networks: one finds a face in a picture, the other lays 468 points on it."""

import sys
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from ..landmarks.face_model import DENSE_COUNT
from .close_ups import FACE_CAMERA

# This runs the mesh network alone, on the whole picture. MediaPipe's ready-made graph chooses its own crop and tracks
# it from call to call, which would make a frame's result depend on whichever frame came before.
MESH_GRAPH = """
input_stream: "image"
input_stream: "crop"
output_stream: "landmarks"
input_side_packet: "with_attention"
node {
  calculator: "FaceLandmarkCpu"
  input_stream: "IMAGE:image"
  input_stream: "ROI:crop"
  input_side_packet: "WITH_ATTENTION:with_attention"
  output_stream: "LANDMARKS:landmarks"
}
"""


def _solutions() -> Any:
    """Import MediaPipe without its drawing helpers, which load OpenCV and pyplot and so triple the time taken."""
    for helper in ("drawing_styles", "drawing_utils"):
        sys.modules.setdefault(f"mediapipe.python.solutions.{helper}", ModuleType(helper))
    from mediapipe.python import solutions

    return solutions


@cache
def _mesh_network() -> Any:
    return _solutions().face_mesh.SolutionBase(
        graph_config=MESH_GRAPH, side_inputs={"with_attention": True}, outputs=["landmarks"]
    )


@cache
def _face_finder(large: bool) -> Any:
    return _solutions().face_detection.FaceDetection(min_detection_confidence=0.4, model_selection=0 if large else 1)


def dense_points(picture: np.ndarray) -> np.ndarray | None:
    """Return (468, 2) in the head frame, given a picture of what `FACE_CAMERA` sees, or None if it shows no face."""
    network = _mesh_network()
    from mediapipe.framework.formats.rect_pb2 import NormalizedRect

    crop = NormalizedRect(x_center=0.5, y_center=0.5, width=1, height=1)
    found = network.process({"image": picture, "crop": crop}).landmarks
    if found is None:
        return None
    shares = np.array([(point.x, point.y) for point in found.landmark[:DENSE_COUNT]])
    return FACE_CAMERA.from_pixels(shares * FACE_CAMERA.pixels - 0.5)


def find_faces(picture: np.ndarray, *, large: bool = False) -> list[np.ndarray]:
    """Return for each roughly upright face the pixels (4, 2) of its right eye, left eye, nose tip and mouth.

    `large` picks a network that is three times as quick, but misses faces that are small in the picture.
    """
    faces = _face_finder(large).process(np.ascontiguousarray(picture)).detections or []
    shares = [[(point.x, point.y) for point in face.location_data.relative_keypoints[:4]] for face in faces]
    return [np.array(points) * picture.shape[1::-1] - 0.5 for points in shares]
