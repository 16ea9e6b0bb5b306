"""Face-GCN's own route (section 3.1): landmarks found in the texture photograph, lifted through its mapping."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from ..errors import NoFaceError
from ..geometry.alignment import Similarity, fit_similarity
from ..geometry.mesh import Mesh, Texture
from ..geometry.render import Camera, rasterise
from ..landmarks import ibug
from ..landmarks.face_model import face_model, head_pose
from .close_ups import FACE_CAMERA
from .face_mesh import dense_points, find_faces
from .first_guess import MAX_MISFIT_MM
from .pose_search import feature_template
from .refinement import Detection

SEARCH_PIXELS = 512
LOOKUP_CAMERA = Camera(pixels=1024, span=FACE_CAMERA.span)
OFF_THE_FACE_MM = 30.0  # A point this far from the average face's is inside the mouth, or on the neck.


def detect_on_photograph(mesh: Mesh) -> Detection:
    """Find the points in a texture that shows the whole face in one piece. Raises `NoFaceError`."""
    if mesh.texture is None:
        raise NoFaceError("it has no texture photograph")
    image, model = Image.fromarray(mesh.texture.image), face_model()
    best = np.full((ibug.COUNT, 3), np.nan)
    for to_head in _faces(image):
        for _ in range(2):
            dense = dense_points(_cropped(image, to_head))
            if dense is None:
                break
            flat = to_head.inverse()(_padded(model.anchors[1] @ dense))
            to_head = fit_similarity(flat, _padded(model.template), ibug.STEADINESS)
        else:
            points = _lifted(mesh, mesh.texture, to_head, to_head(flat))
            best = min(best, points, key=_misfit_mm)
    if _misfit_mm(best) > MAX_MISFIT_MM:
        raise NoFaceError("no whole face was found in the texture photograph")
    pose = head_pose(best)
    best[np.linalg.norm(pose(best) - model.mean, axis=1) > OFF_THE_FACE_MM] = np.nan
    unexamined = np.zeros(ibug.COUNT)
    return Detection(best, np.sqrt(model.anchor_variance[1].sum(1)), unexamined, unexamined > 0, pose)


def _misfit_mm(points: np.ndarray) -> float:
    """Measure how unlike a face the points are. MediaPipe may imagine one, as in a picture that is upside down."""
    if np.isnan(points[:, 0]).mean() > 0.5:
        return np.inf
    return float(np.nanmedian(np.linalg.norm(head_pose(points)(points) - face_model().mean, axis=1)))


def _padded(points: np.ndarray) -> np.ndarray:
    return np.column_stack([points[:, :2], np.zeros(len(points))])


def _faces(image: Image.Image) -> Iterator[Similarity]:
    """Yield a map into the head frame for each face, any way up. Its input is in pixels, with y up from the bottom."""
    small = image.copy()
    small.thumbnail((SEARCH_PIXELS, SEARCH_PIXELS))
    for quarter_turns in range(4):
        turned = np.rot90(np.asarray(small), quarter_turns)
        for pixels in find_faces(turned):
            x, y = ((pixels + 0.5 - np.array(turned.shape[1::-1]) / 2) * image.width / small.width).T
            place = (x - 1j * y) * (-1j) ** quarter_turns + (image.width + 1j * image.height) / 2
            yield fit_similarity(_padded(np.column_stack([place.real, place.imag])), _padded(feature_template()))


def _cropped(image: Image.Image, to_head: Similarity) -> np.ndarray:
    side = FACE_CAMERA.pixels
    corners = FACE_CAMERA.from_pixels(np.array([(0, 0), (0, side), (side, side), (side, 0)]) - 0.5)
    quad = to_head.inverse()(_padded(corners))[:, :2] * [1, -1] + [0, image.height]
    crop = image.transform((side, side), Image.Transform.QUAD, quad.ravel().tolist(), Image.Resampling.BILINEAR)
    return np.asarray(crop.reduce(2))


def _lifted(mesh: Mesh, texture: Texture, to_head: Similarity, points: np.ndarray) -> np.ndarray:
    flat = to_head(_padded(texture.uv * texture.image.shape[1::-1]))
    _, triangle, weights = rasterise(flat, texture.triangles, LOOKUP_CAMERA)
    columns, rows = np.rint(LOOKUP_CAMERA.to_pixels(points)).astype(int).clip(0, LOOKUP_CAMERA.pixels - 1).T
    hit = triangle[rows, columns] >= 0
    lifted = np.full((len(points), 3), np.nan)
    corners = mesh.vertices[mesh.triangles[triangle[rows, columns][hit]]]
    lifted[hit] = np.einsum("pk,pkc->pc", weights[rows, columns][hit], corners)
    return lifted
