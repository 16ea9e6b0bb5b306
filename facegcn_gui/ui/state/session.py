"""What is open and what is being looked at. Widgets only show this, and call its methods."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from ...core.landmarks.points import Correction
from ...core.landmarks.schemes import Point, Scheme, built_in_scheme
from ...core.matching.features.patches import PATCH_POINTS
from ...core.project.annotations import FrameAnnotations, SequenceAnnotations
from ...core.project.history import Edit
from ...core.project.project import Project
from ...core.project.records import DETECTED, Sequence
from ...core.workflows.measuring import Measurement
from ...core.workflows.scene import Layer, Scene, SceneRequest
from ..stage.drawable import Drawable
from .background import Tasks
from .detection_queue import DetectionQueue
from .scenes import Scenes

FIRST_LAYERS = frozenset({Layer.TEXTURE, Layer.DETECTED, Layer.CORRECTED, Layer.AUGMENTED, Layer.CLOSE_UP})


class Session(QObject):
    changed = Signal()  # anything below
    project_changed = Signal()  # what the project holds
    scene_changed = Signal()
    touched = Signal(object, bool)  # the ids of sequences whose landmarks have changed, and whether a person did it
    matched = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.project: Project | None = None
        self.sequence: Sequence | None = None
        self.annotated: SequenceAnnotations | None = None
        self.position = 0
        self.loop: tuple[int, int] | None = None  # positions
        self.scene: Scene | None = None  # on screen; it follows `position` as fast as frames can be read
        self.drawable: Drawable | None = None
        self.scheme_name: str | None = None  # None for the landmark set's own
        self.scheme = built_in_scheme("ibug68")
        self.layers, self.patch_points, self.only_selected_patch = FIRST_LAYERS, PATCH_POINTS, False
        self.selected: int | None = None  # into the scene's landmarks
        self.also_selected: tuple[int, ...] = ()  # earlier ones, in order
        self.measurements: tuple[Measurement, ...] = ()
        self.blind = False  # an audit is hiding the landmarks
        self.dragged: np.ndarray | None = None  # where the selected point is being held, in millimetres
        self.playing = self.scrubbing = False
        self.revision = 0  # counts edits

        self.tasks, self.loader = Tasks(self), Scenes(self)
        self.loader.answered.connect(self._show_scene)
        self._once_shown: Callable[[], None] | None = None
        self.intake = DetectionQueue(self)
        self.tasks.changed.connect(self.reload)
        self.tasks.progressed.connect(self.project_changed)

    @property
    def frames(self) -> list[FrameAnnotations]:
        return self.annotated.frames if self.annotated else []

    @property
    def selection(self) -> tuple[int, ...]:
        return () if self.selected is None else (*self.also_selected, self.selected)

    @property
    def selected_points(self) -> tuple[Point, ...]:
        return tuple(self.scheme.points[index] for index in self.selection if index < len(self.scheme.points))

    @property
    def frame(self) -> FrameAnnotations | None:
        return self.frames[self.position] if self.frames else None

    @property
    def point(self) -> Point | None:
        """The selected point, unless it is an augmented one, which can't be edited."""
        points = self.scheme.points
        return points[self.selected] if self.selected is not None and self.selected < len(points) else None

    @property
    def held_place(self) -> np.ndarray | None:
        """Where the user is holding or has put the selected point, which shows before its dependents have followed."""
        frame, point, scene = self.frame, self.point, self.scene
        if self.dragged is None and frame and point and scene and scene.request.annotations.frame == frame.frame:
            placed = frame.is_placed(point.key) and np.isfinite(frame.corrections[point.key].place[0])
            return frame.corrections[point.key].place * scene.mm_per_unit if placed else None
        return self.dragged

    def adopt(self, project: Project, first: Sequence, once_shown: Callable[[], None]) -> None:
        """Further work is left to `once_shown`, so that the first mesh doesn't wait for it."""
        self.close_project()
        self.project, self.scheme_name, self._once_shown = project, None, once_shown
        self.show(first)

    def close_project(self) -> None:
        self.tasks.stop()
        self.loader.forget()
        self._once_shown = None
        if self.project:
            self.project.close()
        self.project = self.sequence = self.scene = self.selected = self.dragged = None
        self.annotated, self.drawable, self.position, self.loop, self.measurements = None, None, 0, None, ()
        self.playing = False
        self._touch(None)
        self.matched.emit(None)
        self.scene_changed.emit()
        self.reload()

    def close(self) -> None:
        self.loader.close()
        self.close_project()

    def show(self, sequence: Sequence, position: int = 0) -> None:
        if not self.sequence or sequence.id != self.sequence.id:
            self.loop = None
        self.sequence, self.position, self.dragged, self.playing = sequence, position, None, False
        self.reload()

    def show_frame(self, frame_id: int) -> None:
        assert self.project
        sequence = self.project.sequence_of(frame_id)
        self.show(sequence, [frame.id for frame in self.project.frames(sequence)].index(frame_id))

    def seek(self, position: int) -> None:
        self.set(position=min(max(position, 0), max(len(self.frames) - 1, 0)), dragged=None)

    def hold_still(self) -> None:
        """Stop on the frame that is on screen, which may lag behind the one asked for."""
        shown = self.scene.request.annotations.frame if self.scene else None
        position = next((place for place, one in enumerate(self.frames) if one.frame == shown), self.position)
        self.set(playing=False, position=position)

    def select(self, index: int | None, *, add: bool = False) -> None:
        self.set(also_selected=tuple(one for one in self.selection if add and one != index), selected=index)

    def measure(self, measurement: Measurement) -> None:
        self.set(measurements=tuple(dict.fromkeys((*self.measurements, measurement))))

    def toggle(self, layer: Layer) -> None:
        self.set(layers=self.layers ^ {layer})

    def choose_scheme(self, name: str) -> None:
        self.scheme_name, self.selected = name, None
        self.reload()

    def choose_set(self, name: str) -> None:
        assert self.project
        self.project, self.scheme_name, self.selected = self.project.using(name), None, None
        self.reload()
        self._touch(None)

    def set(self, **values: object) -> None:
        for name, value in values.items():
            setattr(self, name, value)
        shown = self.scene
        self._request_scene()
        if self.scene is shown:  # else it was known, and has been announced
            self.changed.emit()

    def apply(self, edit: Edit) -> None:
        assert self.project
        self.project.history.apply(edit)
        self.edited(edit, go_there=False)

    def undo(self) -> None:
        assert self.project
        self._retrace(self.project.history.done, self.project.history.undo)

    def redo(self) -> None:
        assert self.project
        self._retrace(self.project.history.undone, self.project.history.redo)

    def _retrace(self, edits: list[Edit], move: Callable[[], Edit | None]) -> None:
        # Detection could write over what is put back, or to frames that are taken away.
        changes = (change for edit in edits[-1:] for change in edit.changes)
        clashes = self.intake.is_detecting and any(change.table in ("detections", "frames") for change in changes)
        resumes = clashes and any(task.preemptible for task in self.tasks.pending)
        if clashes:
            self.tasks.stop()
        self.edited(move())
        if resumes:
            self.intake.detect()

    def edited(self, edit: Edit | None, go_there: bool = True) -> None:
        """Catch up with the project, going to where `edit` shows."""
        self.revision, self.dragged = self.revision + 1, None
        frame_id = edit.frame_id if edit else None
        if frame_id is not None and go_there:
            self.show_frame(frame_id)
        else:
            self.reload()
        self._touch(frame_id)

    def _touch(self, frame_id: int | None) -> None:
        """Announce a change to that frame's sequence, or to all."""
        project, sequences = self.project, []
        if project:
            sequences = project.sequences() if frame_id is None else [project.sequence_of(frame_id)]
        self.touched.emit({sequence.id for sequence in sequences}, True)

    def reload(self) -> None:
        if self.project and self.project.landmark_set not in self.project.sets.names():  # its import was undone
            self.project = self.project.using(DETECTED)
        if self.project and not (self.sequence and self.project.has(self.sequence)):  # it was removed
            self.sequence, self.position, self.loop = next(iter(self.project.sequences()), None), 0, None
            self.annotated = self.scene = self.drawable = None
            self.loader.forget()
            self.scene_changed.emit()
        if self.project and self.sequence:
            self.annotated = SequenceAnnotations(self.project, self.sequence)
            self.sequence, base = self.annotated.sequence, self.project.scheme(self.scheme_name)
            points = base.points + tuple(one for one in self.project.custom_points() if one.name not in base.index_of)
            if (self.scheme.name, self.scheme.points) != (base.name, points):
                self.scheme, self.selected = Scheme(base.name, points), None
        self.project_changed.emit()
        self.set()

    def _request_scene(self) -> None:
        frame = self.frame
        if frame is None or self.annotated is None:
            return
        if self.dragged is not None and self.point and self.scene:
            held = {self.point.key: Correction(self.dragged / self.scene.mm_per_unit)}
            frame = replace(frame, corrections=frame.corrections | held)
        self.loader.request(
            SceneRequest(
                self.annotated,
                self.position,
                frame,
                self.scheme,
                self.layers - {Layer.AUGMENTED} if self.playing or self.scrubbing else self.layers,
                self.patch_points,
                self.selected,
                self.measurements,
            ),
            hurried=self.playing or self.scrubbing,
        )

    def _show_scene(self, scene: Scene, mesh: Drawable | None) -> None:
        there = self.frames[scene.request.position :][:1]
        if scene.request.scheme is self.scheme and there and there[0].frame == scene.request.annotations.frame:
            self.scene, self.drawable = scene, mesh
            if self.selected is not None and self.selected >= len(scene.places) and not self.loader.busy:
                self.selected = None
            self.scene_changed.emit()
            self.changed.emit()
            then, self._once_shown = self._once_shown, None
            if then:
                self._touch(None)
                then()
