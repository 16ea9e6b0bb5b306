"""Print how often faces confirm a wrong grouping, and how often they deny a right one.

python benchmarks/grouping.py --seed 3010
"""

from itertools import combinations, permutations

import numpy as np
from common import REAL_SCANS, SCANS, arguments, header, on_all_cores, row
from generators import cohort
from grouping_cases import animated_take, cohort_take, depth_camera_take, real_scan

from facegcn_gui.core.detection.same_face import face_groups, is_one_take
from facegcn_gui.core.landmarks.face_model import rigid_head_pose

DEPTH_CAMERA_PEOPLE, DEPTH_CAMERA_POSES = [f"P{number:02d}" for number in range(6, 12)], range(9)
ANIMATED = {"james": ("ibug68.csv", "Cheeks"), "lee-perry-smith": ("ibug8.csv", "Nose")}


def columns(frames, described):
    return np.array([points for points, _ in frames]), [one if described else None for _, one in frames]


def aligned(frame):
    return rigid_head_pose(frame[0])(frame[0]), frame[1]


def outcomes(people, described):
    """Say for each case whether it went wrong. Each of `people` is a list of takes, which are lists of frames."""

    def confirmed(frames):
        return is_one_take(*columns(frames, described), range(len(frames)))

    def groups(frames):
        return face_groups(*columns(frames, described))

    takes = [take for own in people for take in own if len(take) > 1]
    firsts = [aligned(own[0][0]) for own in people]
    hosts = [(max(own, key=len), other[-1][-1]) for own, other in permutations(people, 2) if len(max(own, key=len)) > 3]
    mixed = [[*take[:2], intruder, *take[2:]] for take, intruder in hosts]
    return {
        "A take is denied": [not confirmed(take) for take in takes],
        "A frame of a take is flagged": [group > 0 for take in takes for group in groups(take)],
        "A take with an intruder is denied": [not confirmed(take) for take in mixed],
        "The intruder isn't flagged": [groups(take)[2] == 0 for take in mixed],
        "Two aligned people pass as a take": [confirmed(pair) for pair in combinations(firsts, 2)],
        "All the people, aligned, pass as a take": [confirmed(firsts)],
        "Two stills of one person pass as a take": [
            confirmed([one[0], other[0]]) for own in people for one, other in combinations(own, 2)
        ],
        "Three or more stills pass as a take": [confirmed([take[0] for take in own]) for own in people if len(own) > 2],
    }


def report(title, people):
    described, by_points = outcomes(people, True), outcomes(people, False)
    for case in described:
        if described[case]:
            row(title, case, *(f"{sum(wrong[case])} of {len(wrong[case])}" for wrong in (described, by_points)))


def by_person(function, tasks):
    """Run a list of tasks for each person, and return each person's takes."""
    takes = iter(on_all_cores(function, [task for own in tasks for task in own]))
    return [[take for take in [next(takes) for _ in own] if take] for own in tasks]


def main():
    parser = arguments(__doc__)
    parser.add_argument("--people", type=int, default=18)
    options = parser.parse_args()
    header("Scans", "Error", "With descriptions", "By points alone")

    names = list(cohort.EXPRESSIONS)
    tasks = [
        [(options.seed, one, names[(one + take) % 6], 2 ** (take + 1)) for take in range(3)]
        for one in range(options.people)
    ]
    report("Cohort (synthetic)", by_person(cohort_take, tasks))
    tasks = [[(one, pose) for pose in DEPTH_CAMERA_POSES] for one in DEPTH_CAMERA_PEOPLE]
    report("Depth camera", by_person(depth_camera_take, tasks))
    paths = {name: SCANS / path for name, (path, _) in REAL_SCANS.items()}
    report("Real scans", by_person(real_scan, [[(paths[name], unit)] for name, (_, unit) in REAL_SCANS.items()]))
    report("Animated scans", by_person(animated_take, [[(paths[name], *rest)] for name, rest in ANIMATED.items()]))


if __name__ == "__main__":
    main()
