"""MediaPipe's two bundled networks: one finds a face in a picture, the other lays 468 points on it."""

from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from ..geometry.render import Rendering

DENSE_COUNT = 468
NETWORK_PIXELS = 192

# The mesh network alone, on the whole picture. MediaPipe's ready-made graph chooses its own crop and tracks it from
# call to call, which would make a frame's result depend on whichever frame came before.
MESH_GRAPH = """
input_stream: "image"
output_stream: "landmarks"
input_side_packet: "with_attention"
node {
  calculator: "FaceLandmarkCpu"
  input_stream: "IMAGE:image"
  input_stream: "ROI:crop"
  input_side_packet: "WITH_ATTENTION:with_attention"
  output_stream: "LANDMARKS:landmarks"
}
input_stream: "crop"
"""


@cache
def _mesh_network() -> Any:
    from mediapipe.python.solution_base import SolutionBase

    return SolutionBase(graph_config=MESH_GRAPH, side_inputs={"with_attention": True}, outputs=["landmarks"])


@cache
def _face_finder() -> Any:
    from mediapipe.python.solutions.face_detection import FaceDetection

    return FaceDetection(min_detection_confidence=0.4, model_selection=1)


def dense_points(view: Rendering) -> np.ndarray | None:
    """(468, 2) in the camera's units, for a face that fills two thirds of the view; None if there is no face."""
    from mediapipe.framework.formats.rect_pb2 import NormalizedRect

    picture = np.asarray(Image.fromarray(view.picture()).resize((NETWORK_PIXELS,) * 2, Image.Resampling.BOX))
    crop = NormalizedRect(x_center=0.5, y_center=0.5, width=1, height=1)
    found = _mesh_network().process({"image": picture, "crop": crop}).landmarks
    if found is None:
        return None
    shares = np.array([(point.x, point.y) for point in found.landmark[:DENSE_COUNT]])
    return view.camera.from_pixels(shares * view.camera.pixels - 0.5)


def find_faces(picture: np.ndarray) -> list[np.ndarray]:
    """For each roughly upright face, the pixels (4, 2) of its right eye, left eye, nose tip and mouth."""
    faces = _face_finder().process(np.ascontiguousarray(picture)).detections or []
    shares = [[(point.x, point.y) for point in face.location_data.relative_keypoints[:4]] for face in faces]
    return [np.array(points) * picture.shape[1::-1] - 0.5 for points in shares]
