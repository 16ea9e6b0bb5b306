"""The frames of a video of the view: the sequence playing, or the head turning."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...core.jobs.job import Job
from ...core.workflows.layers import Layer
from ...core.workflows.scene import SceneBuilder, SceneRequest
from ...core.workflows.tracking import track_frames
from ...core.workflows.trails import find_trails
from ..state.view_options import Look
from .drawable import scene_drawable
from .figure import Pane
from .layers import Selected
from .scene_picture import following_head, scene_picture, turned

TURN_FRAMES, TURN_FPS, TURN_DEGREES = 72, 24, 50

Shot = tuple[int, list[Pane] | str]  # a frame's number, with what it shows or why it can't be shown


def playing(
    panes: list[Pane], request: SceneRequest, positions: range, look: Look, selected: Selected, job: Job
) -> Iterator[Shot]:
    """The panes, which show the scene for `request`, at each of the sequence's positions."""
    builder, frames = SceneBuilder(), [request.sequence.frames[position] for position in positions]
    if request.wants_skin:
        track_frames([*request.skin_frames, *frames], job)
    if Layer.TRAILS in look.layers:
        look = replace(look, trails=find_trails(request.sequence, request.scheme, job))
    for position, frame in zip(positions, frames, strict=True):
        scene = builder.build(request.at(position))
        if scene.surface is None:
            yield frame.frame.number, scene.problem
            continue
        picture, views = scene_picture(scene, scene_drawable(scene), look, selected), [pane.view for pane in panes]
        if Layer.STILL_HEAD in look.layers and not scene.unwrapped:
            views = [following_head(view, scene, request.position) for view in views]
        yield (
            frame.frame.number,
            [
                Pane(picture if pane.picture.has_legends else picture.without_legends(), view)
                for pane, view in zip(panes, views, strict=True)
            ],
        )


def turning(panes: list[Pane]) -> Iterator[Shot]:
    """The panes turning to one side, to the other, and back."""
    for number in range(TURN_FRAMES):
        turn = turned(TURN_DEGREES * np.sin(2 * np.pi * number / TURN_FRAMES))
        yield number, [Pane(pane.picture, replace(pane.view, rotation=turn @ pane.view.rotation)) for pane in panes]
