"""Contact sheets: every scan with its points, or one landmark's close-up on every scan, with the oddest first."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from ..errors import FaceGCNError
from ..geometry.alignment import Similarity, looking_from
from ..geometry.render import Camera, Rendering, render
from ..io.atomic import replacing, require_suffix
from ..jobs.job import Job
from ..jobs.workers import each_in_parallel
from ..landmarks.face_model import completed, has_shape, rigid_head_pose
from ..landmarks.points import Correction, Landmarks, with_corrections
from ..landmarks.schemes import Scheme
from ..project.frame_annotations import FrameAnnotations
from ..project.placement import place_frame
from ..project.records import Sequence
from ..project.scan_loading import load_scan
from .portraits import PORTRAIT_SPAN_MM
from .review import Reviewer

TILE_PIXELS = 160
CLOSE_UP_SPAN_MM = 40.0
BEHIND_FACE = np.array([0.0, 0.0, -110.0])  # In the head frame. A point is seen well from the side opposite to this.
HIDDEN_MM = 15.0  # A point that is this far behind the surface isn't drawn.
COLUMNS, CAPTION_PIXELS, MAX_TILES_IN_FILE = 10, 16, 1000


@dataclass(frozen=True)
class Tile:
    """One frame's place on a sheet."""

    sequence: Sequence
    frame: FrameAnnotations
    caption: str
    score_mm: float  # how odd its point is, or its oddest point


@dataclass(frozen=True)
class TilePicture:
    """A tile as it is drawn. The rendering's depths turn a click into a place on the surface."""

    picture: np.ndarray  # (pixels, pixels, 3)
    rendering: Rendering
    pose: Similarity  # from the scan's millimetres to the camera
    landmarks: Landmarks
    mm_per_unit: float

    def visible_points(self) -> dict[int, np.ndarray]:
        """Returns the pixel of each point that can be seen, by its index."""
        points, camera = self.pose(self.landmarks.points), self.rendering.camera
        inside = np.flatnonzero((abs(points[:, :2]) < camera.span / 2).all(1))
        is_hidden = self.rendering.lift(points[inside])[:, 2] - points[inside, 2] > HIDDEN_MM
        return {index: camera.to_pixels(points[index]) for index in inside[~is_hidden].tolist()}

    def with_point(self, index: int, place: np.ndarray) -> "TilePicture":
        """Returns it with one point corrected to a place in the scan's own units."""
        return replace(self, landmarks=with_corrections(self.landmarks, {index: Correction(place * self.mm_per_unit)}))

    def place_at(self, pixel: np.ndarray) -> np.ndarray | None:
        """Returns the surface point under a pixel, in the scan's own units."""
        [place] = self.rendering.lift(self.rendering.camera.from_pixels(np.rint(pixel)[None]))
        return None if np.isnan(place[2]) else self.pose.inverse()(place) / self.mm_per_unit


def list_tiles(reviewer: Reviewer, index: int | None, frames_of: Sequence | None = None) -> list[Tile]:
    """Lists a tile for each sequence, showing its oddest frame, or for each frame of `frames_of`. The oddest is first.

    With an `index` only that point of the scheme is judged.
    """
    tiles = []
    for annotated, scores in reviewer.scores([frames_of] if frames_of else reviewer.project.catalogue.sequences()):
        sequence, frames = annotated.sequence, annotated.frames
        oddness = scores.max(1, initial=0) if index is None else scores[:, index]
        for at in range(len(frames)) if frames_of or not frames else [int(oddness.argmax())]:
            number = f"frame {frames[at].frame.number}"
            caption = sequence.label if len(frames) == 1 else number if frames_of else f"{sequence.label}, {number}"
            tiles.append(Tile(sequence, frames[at], caption, float(oddness[at])))
    return sorted(tiles, key=lambda tile: -tile.score_mm)


def draw_tile(
    frame: FrameAnnotations,
    scheme: Scheme,
    index: int | None,
    span_mm: float = CLOSE_UP_SPAN_MM,
    pose: Similarity | None = None,
) -> TilePicture | str:
    """Draws the whole face, or the skin round one point, from `pose` if it is given. A string says why it can't."""
    placed = place_frame(frame, scheme, load_scan(frame))
    if placed.scan.surface is None:
        return "The scan can't be read"
    face, detection = placed.core, frame.known.detection
    if not has_shape(face) and detection is not None:
        face = detection * placed.scan.mm_per_unit
    if not has_shape(face):
        return "No face was found"
    head = rigid_head_pose(face := completed(face))
    if index is None:
        pose, span_mm = head, PORTRAIT_SPAN_MM
    elif pose is None:
        centre = placed.landmarks.points[index]
        centre = scheme.points[index].locate(face) if np.isnan(centre[0]) else centre
        turn = looking_from((head(centre) - BEHIND_FACE) * [1, 0.6, 1], np.array([0, 1, 0])) @ head.rotation
        pose = Similarity(turn, 1.0, -turn @ centre)
    rendering = render(placed.scan.surface.mesh, pose, Camera(TILE_PIXELS, span_mm))
    return TilePicture(rendering.picture(), rendering, pose, placed.landmarks, placed.scan.mm_per_unit)


def write_sheet(tiles: list[Tile], scheme: Scheme, index: int | None, path: Path, job: Job) -> Path:
    """Writes the tiles as one picture, in rows from the oddest."""
    require_suffix(path, ".png")
    if not tiles:
        raise FaceGCNError(f"{path}: the project has no scans to draw")
    if path.parent.resolve() in {tile.frame.frame.path.parent for tile in tiles} and path.exists():
        raise FaceGCNError(f"{path}: it could be a scan's texture; choose another name")
    if len(tiles) > MAX_TILES_IN_FILE:
        job.warn(f"only the {MAX_TILES_IN_FILE:,} oddest of {len(tiles):,} scans are drawn")
    tiles, width, height = tiles[:MAX_TILES_IN_FILE], TILE_PIXELS + 2, TILE_PIXELS + CAPTION_PIXELS
    sheet = Image.new("RGB", (min(len(tiles), COLUMNS) * width, -(-len(tiles) // COLUMNS) * height), "white")
    draw = partial(_captioned, scheme=scheme, index=index)
    for number, (_, picture) in enumerate(each_in_parallel(draw, tiles, job, "Drawing")):
        sheet.paste(picture, (number % COLUMNS * width, number // COLUMNS * height))
    with replacing(path) as temporary:
        sheet.save(temporary)
    return path


def _captioned(tile: Tile, scheme: Scheme, index: int | None) -> Image.Image:
    image = Image.new("RGB", (TILE_PIXELS, TILE_PIXELS + CAPTION_PIXELS), "white")
    drawn, pen = draw_tile(tile.frame, scheme, index), ImageDraw.Draw(image)
    if isinstance(drawn, str):
        pen.text((TILE_PIXELS / 2, TILE_PIXELS / 2), drawn, "black", anchor="mm")
    else:
        image.paste(Image.fromarray(drawn.picture))
        for own, pixel in drawn.visible_points().items():
            pen.circle(pixel.tolist(), 3 if own == index else 1.5, "#f0e442" if own == index else "#56b4e9", "black")
    pen.text((TILE_PIXELS - 2, TILE_PIXELS + 2), tile.caption, "black", anchor="ra")
    return image
