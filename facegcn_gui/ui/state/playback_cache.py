"""Keeps the scenes of the sequence that is being played or scrubbed, so that its next pass only has to draw them."""

from dataclasses import replace

from ...core.geometry.surface import Surface
from ...core.workflows.scene import Scene, SceneRequest
from ..stage.drawable import Drawable, with_small_texture

KEPT_MB = 700
BYTES_PER_VERTEX, BYTES_PER_SCENE = 130, 1_500_000  # roughly, for the meshes and for what the layers add


class PlaybackCache:
    """Its scenes have the scan's exact shape, but a small texture and no search structures.

    Once it is full it keeps what it has, since in a loop the oldest frame is the next one to be needed.
    """

    def __init__(self) -> None:
        self._kept: dict[int, tuple[Scene, Drawable | None]] = {}  # by position

    def clear(self) -> None:
        self._kept = {}

    def get(self, request: SceneRequest) -> tuple[Scene, Drawable | None] | None:
        kept = self._kept.get(request.position)
        return kept if kept and kept[0].request.is_like(request) else None

    def keep(self, scene: Scene, mesh: Drawable | None) -> None:
        """Any thread may call this."""
        self._kept = kept = self._still_useful(scene.request)
        if mesh and scene.surface:
            mesh = with_small_texture(mesh)
            scene = replace(scene, surface=Surface(replace(scene.surface.mesh, colours=None, texture=None)))
            if flat := scene.unwrapped:
                scene.skin_layers = replace(scene.skin_layers, unwrapped=replace(flat, surface=Surface(mesh.mesh)))
        if scene.request.position in kept or _has_room(kept):
            kept[scene.request.position] = scene, mesh

    def next_missing(self, shown: SceneRequest) -> SceneRequest | None:
        """The request for the next frame that isn't kept yet, while there is room for it."""
        kept, count = self._still_useful(shown), len(shown.sequence.frames)
        following = ((shown.position + step) % count for step in range(1, count))
        position = next((one for one in following if one not in kept), None)
        return shown.at(position) if position is not None and _has_room(kept) else None

    def _still_useful(self, request: SceneRequest) -> dict[int, tuple[Scene, Drawable | None]]:
        return {
            position: kept
            for position, kept in self._kept.copy().items()
            if kept[0].request.sequence is request.sequence and kept[0].request.has_options_of(request)
        }


def _has_room(kept: dict[int, tuple[Scene, Drawable | None]]) -> bool:
    meshes = [drawable.mesh for _, drawable in kept.values() if drawable]
    textures = sum(mesh.texture.image.nbytes for mesh in meshes if mesh.texture)
    return textures + sum(BYTES_PER_SCENE + BYTES_PER_VERTEX * len(mesh.vertices) for mesh in meshes) < KEPT_MB * 1e6
