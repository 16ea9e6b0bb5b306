"""Everything that is shown of one frame, in millimetres."""

import threading
from collections import OrderedDict
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..descriptors.lengths import Measure, contours, distances
from ..geometry.geodesics import Geodesic
from ..geometry.rings import rings
from ..geometry.surface import Surface
from ..landmarks.augmentation import augmented_landmarks, graph_edges, skin_paths
from ..landmarks.face_model import completed
from ..landmarks.points import Landmarks
from ..landmarks.schemes import Scheme
from ..project.annotations import SequenceAnnotations
from ..project.frame_annotations import FrameAnnotations
from ..project.placement import frame_skin, needs_skin, place_frame
from ..project.records import Frame
from ..project.scan_loading import Scan, load_scan
from ..project.scan_version import stamp_of
from ..project.skins import Tracking, is_tracked
from .layers import NEED_PATHS, NEED_REST, NEED_SKIN, Layer
from .measuring import Measurement, Reading, as_length, read
from .skin_layers import SkinLayers, Unwrapped, skin_layers

KEPT_MB = 350
RING_RADII_MM = np.arange(10.0, 51, 10)


@dataclass(frozen=True)
class SceneRequest:
    sequence: SequenceAnnotations
    position: int
    annotations: FrameAnnotations  # of that frame, perhaps with a point that is being dragged
    scheme: Scheme
    layers: frozenset[Layer]
    patch_points: int
    selected: int | None
    measurements: tuple[Measurement, ...]
    is_tracked: bool = field(init=False)  # whether the skins that it wants were ready when it was made

    def __post_init__(self) -> None:
        object.__setattr__(self, "is_tracked", self.wants_skin and all(map(is_tracked, self.skin_frames)))

    @cached_property
    def wants_skin(self) -> bool:
        measured = Scheme("", tuple(point for one in self.measurements for point in one.points))
        return bool(self.layers & NEED_SKIN) or any(
            needs_skin(self.annotations, one) for one in (self.scheme, measured)
        )

    @cached_property
    def skin_frames(self) -> list[FrameAnnotations]:
        """The frames whose skins it is drawn from: its own, the one at rest, and those that its corrections are on."""
        rest = [self.rest_frame] if self.layers & NEED_REST else []
        keyframes = (key.frame for one in self.annotations.carried.values() for key in one.keyframes)
        return [self.annotations, *rest, *{one.frame: one for one in keyframes}.values()]

    @property
    def rest_frame(self) -> FrameAnnotations:
        return self.sequence.frames[self.sequence.motion.neutral]

    def at(self, position: int) -> "SceneRequest":
        """The same request for another frame of the sequence."""
        return replace(self, position=position, annotations=self.sequence.frames[position])

    def is_like(self, other: "SceneRequest") -> bool:
        """Whether the same scene answers both requests."""
        same_frame = self.annotations is other.annotations and self.is_tracked == other.is_tracked
        return same_frame and self.has_options_of(other)

    def has_options_of(self, other: "SceneRequest") -> bool:
        return (
            self.scheme is other.scheme
            and (self.layers, self.patch_points, self.measurements)
            == (other.layers, other.patch_points, other.measurements)
            and (self.selected == other.selected or Layer.RINGS not in self.layers)
        )


@dataclass(eq=False)
class Scene:
    """The parts that no layer asks for are left empty."""

    request: SceneRequest
    landmarks: Landmarks  # the scheme's points, then the augmented ones
    places: np.ndarray  # as `landmarks.points`, with missing points where they would be expected
    core: np.ndarray  # (68, 3)
    surface: Surface | None = None
    mm_per_unit: float = 1.0
    problem: str = ""  # why there is no surface
    has_moved: bool = False  # the scan has changed, and the project has yet to catch up with it
    paths: list[Geodesic] = field(default_factory=list)
    graph: np.ndarray = field(default_factory=lambda: np.empty((0, 2, 3)))
    patches: dict[int, np.ndarray] = field(default_factory=dict)  # by landmark: (k, 3)
    contours: list[Measure] = field(default_factory=list)
    distances: list[Measure] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    rings: np.ndarray = field(default_factory=lambda: np.empty((0, 2, 3)))
    skin_layers: SkinLayers = field(default_factory=SkinLayers)  # empty until the frame has been tracked

    @property
    def unwrapped(self) -> Unwrapped | None:
        return self.skin_layers.unwrapped


@dataclass
class _Kept:
    scan: Scan
    stamp: str  # of the scan's files when they were read
    scene: Scene | None = None


class SceneBuilder:
    """Keeps the scans that were shown last, each with its last scene. Safe to use from several threads."""

    def __init__(self) -> None:
        self._kept, self._lock = OrderedDict[tuple, _Kept](), threading.Lock()

    def known(self, request: SceneRequest) -> Scene | None:
        kept = self._recall(_key(request.annotations))
        return kept.scene if kept and kept.scene and kept.scene.request.is_like(request) else None

    def has_room_for(self, frames: int, beside: SceneRequest) -> bool:
        kept = self._recall(_key(beside.annotations))
        return kept is not None and (frames + 2) * _bytes(kept.scan) < KEPT_MB * 1e6

    def build(self, request: SceneRequest, fuller: SceneRequest | None = None) -> Scene:
        """Gives the scene for `fuller`, on the same frame, if that is already known."""
        whole = fuller and replace(fuller, position=request.position, annotations=request.annotations)
        scene = (whole and self.known(whole)) or self.known(request) or self._build(request)
        if kept := self._recall(_key(request.annotations)):
            kept.scene = scene
        return scene

    def _build(self, request: SceneRequest) -> Scene:
        frame, layers = request.annotations, request.layers
        placed = place_frame(frame, request.scheme, scan := self._load(frame), Tracking.IF_READY)
        surface, landmarks, core = scan.surface, placed.landmarks, placed.core
        places = np.where(np.isnan(landmarks.points), request.scheme.locate(completed(core)), landmarks.points)
        scene = Scene(request, landmarks, places, core, surface, scan.mm_per_unit, scan.problem, scan.has_moved)
        if surface is None or frame.is_empty:
            return scene

        if layers & NEED_PATHS:
            scene.paths = skin_paths(surface, core)
            augmented = augmented_landmarks(scene.paths)
            scene.landmarks, scene.places = landmarks + augmented, np.concatenate([places, augmented.points])
            scene.graph = np.concatenate([core, augmented.points])[graph_edges()]
        if Layer.PATCHES in layers:
            present = np.flatnonzero(np.isfinite(scene.landmarks.points[:, 0]))
            nearest = surface.nearest_vertices(scene.landmarks.points[present], request.patch_points)
            scene.patches = dict(zip(present.tolist(), surface.mesh.vertices[nearest], strict=True))
        if Layer.CONTOURS in layers:
            scene.contours = contours(surface, core)
        if Layer.DISTANCES in layers:
            scene.distances = distances(surface, core)
        selected = request.selected is not None and request.selected < len(scene.places)
        if Layer.RINGS in layers and selected and np.isfinite(scene.landmarks.points[request.selected, 0]):
            scene.rings = rings(surface, scene.landmarks.points[request.selected], RING_RADII_MM)
        if layers & NEED_SKIN and (skin := frame_skin(frame, scan, Tracking.IF_READY)):
            rest = frame_skin(request.rest_frame, None, Tracking.IF_READY) if layers & NEED_REST else None
            unit = as_length(1.0, frame, scan.mm_per_unit)
            scene.skin_layers = skin_layers(layers, skin, rest, surface.mesh, scene.places, unit)
        scene.readings = [read(measurement, frame, scan, Tracking.IF_READY) for measurement in request.measurements]
        return scene

    def _recall(self, key: tuple[Frame, float | None]) -> _Kept | None:
        """None also if its files have changed."""
        with self._lock:
            if (kept := self._kept.get(key)) is None:
                return None
            self._kept.move_to_end(key)
        return kept if kept.stamp == stamp_of(key[0].path, kept.scan.require_surface().mesh.companions) else None

    def _load(self, frame: FrameAnnotations) -> Scan:
        if kept := self._recall(_key(frame)):
            return kept.scan
        if (scan := load_scan(frame)).surface is None:
            return scan
        with self._lock:
            self._kept[_key(frame)] = _Kept(scan, stamp_of(frame.frame.path, scan.surface.mesh.companions))
            while len(self._kept) > 1 and sum(_bytes(one.scan) for one in self._kept.values()) > KEPT_MB * 1e6:
                self._kept.popitem(last=False)
        return scan


def _key(frame: FrameAnnotations) -> tuple[Frame, float | None]:
    return frame.frame, frame.mm_per_unit


def _bytes(scan: Scan) -> int:
    """Roughly the memory that it takes, with its search structures and what the window makes of it."""
    mesh = scan.require_surface().mesh
    return 350 * len(mesh.vertices) + (mesh.texture.image.nbytes if mesh.texture else 0)
