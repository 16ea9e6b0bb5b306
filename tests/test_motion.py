import numpy as np
from scipy.spatial.transform import Rotation

from facegcn_gui.core.landmarks.motion import RIGID_POINTS, expression_mm, find_motion
from facegcn_gui.demo.heads import makehuman


def face(**actions):
    model = makehuman()
    return (model.mean + model.movement(model.strengths(actions)))[model.ibug68].astype(float)


def test_a_blink_neither_bumps_the_expression_nor_nods_the_head():
    turn = Rotation.from_euler("xyz", (8, -5, 3), degrees=True)
    faces = np.array([face(), turn.apply(face(eyeBlink=1)), face(mouthSmile=1)])
    motion = find_motion(faces, RIGID_POINTS, 0, None)
    assert motion.intensity_mm[1] < 0.1 < 2 < motion.intensity_mm[2]
    np.testing.assert_allclose(motion.to_neutral[1](faces[1])[8], faces[0, 8], atol=0.2)


def test_a_take_rests_on_its_first_frame_unless_that_is_clearly_expressive():
    drooping = np.array([face(mouthFrown=0.1), face(), face(mouthSmile=1)])
    assert expression_mm(drooping).argmin() == 1
    assert find_motion(drooping, RIGID_POINTS, None, None).neutral == 0
    assert find_motion(drooping[::-1], RIGID_POINTS, None, None).neutral == 1
