"""Loads scenes. A cached one comes at once, and others from a background thread, which then reads ahead."""

from dataclasses import replace

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from ...core.workflows.layers import QUICK_LAYERS
from ...core.workflows.scene import Scene, SceneBuilder, SceneRequest
from ..stage.drawable import Drawable, compile_renderer, scene_drawable
from .background import Latest, WorkerErrors
from .playback_cache import PlaybackCache

READ_AHEAD = (1, -1, 2)
REST_MS = 120  # before reading ahead


class Scenes(QObject):
    answered = Signal(object, object)  # a scene and its drawable

    def __init__(self, parent: QObject, errors: WorkerErrors) -> None:
        super().__init__(parent)
        self._builder, self._in_motion = SceneBuilder(), False
        self._playback_cache = PlaybackCache()
        self._loads = self._overtaken = 0  # how many have been asked for, and how many of those a kept scene overtook
        self._wanted: SceneRequest | None = None
        self._shown: SceneRequest | None = None
        self._ahead: list[int] = []  # positions still to read
        self._loader = Latest(lambda load: (load[0], self._build(load[1])), self, errors)
        self._reader = Latest(self._build, self, errors)
        self._rest = QTimer(self, singleShot=True, interval=REST_MS)
        self._rest.timeout.connect(self._read_ahead)
        self._compiler = Latest(lambda _: compile_renderer(), self, errors)  # It waits until the first mesh is shown.
        self._rest.timeout.connect(lambda: self._compiler.request(None), Qt.ConnectionType.SingleShotConnection)
        self._loader.answered.connect(self._take_loaded)
        self._reader.answered.connect(lambda _: self._rest.start(0))

    @property
    def busy(self) -> bool:
        return self._loader.busy

    def request(self, request: SceneRequest, *, in_motion: bool) -> None:
        """Ask for a scene. Unless `in_motion`, a new frame's mesh and landmarks come before its slower layers."""
        unchanged = self._wanted is not None and request.is_like(self._wanted) and in_motion == self._in_motion
        self._wanted, self._in_motion = request, in_motion
        if unchanged:
            return
        self._rest.stop()
        nearby = (request.position + step for step in READ_AHEAD)
        self._ahead = [at for at in nearby if 0 <= at < len(request.sequence.frames)]
        if in_motion and (answer := self._playback_cache.get(request)):
            self._overtaken, self._shown = self._loads, answer[0].request
            self._read_ahead()
            self.answered.emit(*answer)
            return
        if not self.busy and not in_motion and (scene := self._builder.known(request)):
            self._take((scene, scene_drawable(scene)))
        elif not in_motion and (self._shown is None or self._shown.annotations.frame != request.annotations.frame):
            self._load(replace(request, layers=request.layers & QUICK_LAYERS))
        else:
            self._load(request)

    def forget(self) -> None:
        self._rest.stop()
        self._wanted = self._shown = None
        self._playback_cache.clear()

    def close(self) -> None:
        self.forget()
        self._loader.close()
        self._reader.close()
        self._compiler.close()

    def _load(self, request: SceneRequest) -> None:
        self._loads += 1
        self._loader.request((self._loads, request))

    def _build(self, request: SceneRequest) -> tuple[Scene, Drawable | None]:
        scene = self._builder.build(request, self._wanted)
        mesh, wanted = scene_drawable(scene), self._wanted
        if self._in_motion and wanted and scene.request.has_options_of(wanted):
            self._playback_cache.keep(scene, mesh)
        return scene, mesh

    def _take_loaded(self, load: tuple[int, tuple[Scene, Drawable | None]]) -> None:
        if load[0] > self._overtaken:  # Otherwise showing it would make playback jump backwards.
            self._take(load[1])

    def _take(self, answer: tuple[Scene, Drawable | None]) -> None:
        wanted, self._shown = self._wanted, answer[0].request
        if wanted and not self.busy:
            if wanted.is_like(self._shown):
                self._rest.start(REST_MS)
            else:
                self._load(wanted)
        self.answered.emit(*answer)

    def _read_ahead(self) -> None:
        wanted = self._wanted
        if wanted is None or self.busy or self._reader.busy:
            return
        if self._in_motion:
            if following := self._playback_cache.next_missing(wanted):
                self._reader.request(following)
        elif self._ahead and self._builder.has_room_for(len(READ_AHEAD), wanted):
            self._reader.request(wanted.at(self._ahead.pop(0)))
