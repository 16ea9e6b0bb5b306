"""Tell whether a sequence's landmarks have changed since some earlier run, without working anything out from them."""

import zlib

from .cache import digest
from .project import Project
from .records import DETECTED, Sequence

OF_FRAMES = "JOIN frames ON frame_id = id WHERE sequence_id = ?1 AND landmark_set IN (?2, ?3) AND set_aside = 0"
POINTS = f"SELECT points FROM points {OF_FRAMES}"
ALL_BUT_POINTS = f"""
SELECT
    (SELECT group_concat(json_array(id, number, set_aside, iif(content = '', stamp, content)))
        FROM frames WHERE sequence_id = ?1),
    (SELECT group_concat(json_array(id, landmark_set, producer)) FROM points {OF_FRAMES}),
    (SELECT group_concat(json_array(id, landmark_set, point, x, y, z, first_frame, last_frame, exempt))
        FROM corrections {OF_FRAMES}),
    (SELECT group_concat(json_array(id, landmark_set, point, x, y, z)) FROM estimates {OF_FRAMES}),
    (SELECT group_concat(json_array(id, landmark_set, point)) FROM accepted {OF_FRAMES}),
    (SELECT group_concat(id) FROM failures JOIN frames ON frame_id = id WHERE sequence_id = ?1)
"""


def sequence_digests(project: Project, sequences: list[Sequence], landmark_set: str) -> list[str]:
    """Each changes with all that `SequenceAnnotations` is made from, other than the labels and further columns."""
    shared = digest(landmark_set, project.sets.scheme(landmark_set).points, project.settings.rigid_points())
    digests = []
    for one, revision in zip(sequences, project.catalogue.revisions(one.id for one in sequences), strict=True):
        key = "sequence digest", one.id, landmark_set
        if project.memory.get(key, [None])[0] != revision:
            project.memory[key] = revision, _stored_digest(project, one, landmark_set)
        given = one.fps, one.mm_per_unit, one.has_millimetres, one.neutral_frame
        digests.append(digest(shared, *given, project.memory[key][1]))
    return digests


def _stored_digest(project: Project, sequence: Sequence, landmark_set: str) -> str:
    values = sequence.id, landmark_set, DETECTED
    with project.database.reading():
        [stored], points = project.database.rows(ALL_BUT_POINTS, values), project.database.rows(POINTS, values)
    return digest(*stored, [zlib.crc32(row[0]) for row in points])
