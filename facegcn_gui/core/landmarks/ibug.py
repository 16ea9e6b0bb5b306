"""Facts about the iBUG-68 points, which every other landmark is derived from."""

import numpy as np

COUNT = 68
JAW, BROWS, NOSE, EYES, LIPS = (np.arange(*span) for span in ((0, 17), (17, 27), (27, 36), (36, 48), (48, 68)))
RIGHT_EYE, LEFT_EYE, INNER_LIPS = np.arange(36, 42), np.arange(42, 48), np.arange(60, 68)
UPPER_LIDS = np.array([37, 38, 43, 44])
NOSE_TIP = 30
MOUTH_CORNERS = np.array([48, 54])

# Each point's counterpart on the other side of the face.
MIRROR = np.array([
    *range(16, -1, -1), *range(26, 16, -1), 27, 28, 29, 30, 35, 34, 33, 32, 31,
    45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40,
    54, 53, 52, 51, 50, 49, 48, 59, 58, 57, 56, 55, 64, 63, 62, 61, 60, 67, 66, 65,
])  # fmt: skip

# How much each point says about the head's pose: expression moves the heavy ones least.
STEADINESS = np.full(COUNT, 0.05)
STEADINESS[BROWS], STEADINESS[EYES], STEADINESS[NOSE] = 0.3, 0.4, 1.0
STEADINESS[[36, 39, 42, 45]] = 1.5
STEADINESS[[0, 1, 2, 14, 15, 16, 48, 49, 50, 51, 52, 53, 54]] = 0.15

# The lines usually drawn through the points.
OUTLINES = [
    [*range(17)], [*range(17, 22)], [*range(22, 27)], [*range(27, 31), 33], [*range(31, 36)],
    [*range(36, 42), 36], [*range(42, 48), 42], [*range(48, 60), 48], [*range(60, 68), 60],
]  # fmt: skip
