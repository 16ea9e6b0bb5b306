"""Rebuild resources/ear.npz: the average relief round tragion on generated heads of both models.

python scripts/bake_ear.py ICT_MODEL.npz
"""

import argparse
from pathlib import Path

import numpy as np
from generated.heads import head_models

from facegcn_gui.core.geometry.mesh import Mesh
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.landmarks.anatomical_frame import AnatomicalFrame
from facegcn_gui.core.landmarks.ear import CAMERA, PATTERN_PIXELS, fine_relief, side_view

OUT = Path(__file__).parent.parent / "resources/ear.npz"
LEFT_TRAGION = (7351, 4002)  # on ICT-FaceKit and on MakeHuman; model-labelled
PEOPLE = 30


def reliefs(model, vertex, rng):
    margin = (CAMERA.pixels - PATTERN_PIXELS) // 2
    for _ in range(PEOPLE):
        vertices = model.person(rng)
        frame = AnatomicalFrame(Surface(Mesh(vertices, model.triangles)), vertices[model.ibug68].astype(float))
        yield fine_relief(side_view(frame, frame.pose(vertices[vertex])).heights)[margin:-margin, margin:-margin]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ict", type=Path)
    models, rng = head_models(parser.parse_args().ict), np.random.default_rng(0)
    each = [one for model, vertex in zip(models, LEFT_TRAGION, strict=True) for one in reliefs(model, vertex, rng)]
    np.savez(OUT, relief=np.nanmean(each, 0).astype(np.float32))


if __name__ == "__main__":
    main()
