"""Two insets that show the selected point enlarged: as the camera sees it, and in profile, where its depth shows."""

import numpy as np
from PIL import Image
from PIL.ImageQt import toqimage
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen

from ...core.geometry.alignment import Similarity
from ...core.geometry.render import Camera, render
from ...core.workflows.scene import Scene
from ...core.workflows.true_units import in_true_units
from .canvas import Canvas, draw_label
from .captions import MARGIN
from .scene_picture import profile_rotation

SIDE = 140
FRONT_MM, PROFILE_MM = 22.0, 80.0
ARMS = QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)


def draw_close_ups(canvas: Canvas, scene: Scene, place: np.ndarray, *, with_profile: bool) -> None:
    """Stacks the insets at the bottom right."""
    assert scene.surface
    painter, insets = canvas.painter, [("Close-up", canvas.view.rotation, FRONT_MM)]
    if with_profile:
        insets.insert(0, ("Profile", profile_rotation(scene, place, canvas.view), PROFILE_MM))
    for count, (title, rotation, span_mm) in enumerate(insets, 1):
        camera = Camera(round(SIDE * max(canvas.detail, 1)), span_mm)
        drawn = render(scene.surface.mesh, Similarity(rotation, 1.0, -rotation @ place), camera)
        box = QRectF(canvas.area.width() - SIDE - MARGIN, canvas.area.height() - count * (SIDE + MARGIN), SIDE, SIDE)
        painter.drawImage(box, toqimage(Image.fromarray(drawn.picture())))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for colour, width in (("black", 3), ("white", 1)):
            painter.setPen(QPen(QColor(colour), width))
            for arm in ARMS:
                painter.drawLine(box.center() + arm * 4, box.center() + arm * 12)
        painter.drawRect(box)
        draw_label(painter, in_true_units(f"{title}, {span_mm:g} mm", scene), box.left() + 1, box.top() + 1)
