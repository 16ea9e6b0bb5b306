"""The edits that make, change and remove a project's own schemes."""

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..errors import ProjectError
from ..landmarks.face_model import face_model
from ..landmarks.scheme_editing import with_free_key, with_keys
from ..landmarks.schemes import BUILT_IN, Point, Scheme, built_in_scheme
from .history import Change, Edit
from .project import Project
from .settings import CHOSEN_SCHEME, CUSTOM, OWN_SCHEME

SAME_PLACE_MM = 2.0  # Anchors of built-in points have moved a little between releases.


def save_scheme(project: Project, title: str, scheme: Scheme, before: Scheme | None = None) -> Edit:
    """Stores a new scheme, or a new version of `before`. The work on a point that no scheme has any more goes too."""
    if scheme.name != (before and before.name):
        if not scheme.name.strip() or scheme.name.lower().endswith(".json"):
            raise ProjectError("a scheme needs a name, which can't end in .json")
        if scheme.name in (*BUILT_IN, *project.settings.schemes()):
            raise ProjectError(f"there is already a scheme called '{scheme.name}'")
    stored = Change("settings", {"name": OWN_SCHEME + scheme.name}, {"json": scheme.as_text()})
    return Edit(title, [*(_removing(project, before, scheme) if before else ()), stored])


def adopt_scheme(project: Project, scheme: Scheme) -> tuple[Edit, Scheme]:
    """Returns the edit that makes a scheme from a file one of the project's own, and the scheme as it will then be.

    Nothing changes if the project has it already.
    """
    for other in (*map(built_in_scheme, BUILT_IN), *project.settings.schemes().values()):
        if other.name == scheme.name and set(scheme.points) <= set(other.points):
            return Edit("", []), other
    scheme = replace(_with_own_keys(project, scheme), name=free_name(project, scheme.name.strip() or "scheme"))
    return save_scheme(project, f"add the scheme {scheme.name}", scheme), scheme


def _with_own_keys(project: Project, scheme: Scheme) -> Scheme:
    """Gives a new key to each point whose key already means another place in this project."""
    known, used = project.settings.known_points(), {*used_keys(project), *scheme.index_of_key}
    clashing = [one for one in scheme.landmarks if _apart_mm(one, known.get(one.key, one)) > SAME_PLACE_MM]
    return with_keys(scheme, {point.key: with_free_key(point, used) for point in clashing})


def remove_scheme(project: Project, scheme: Scheme) -> Edit:
    return Edit(f"delete the scheme {scheme.name}", [*_removing(project, scheme, Scheme("", ()))])


def choosing_scheme(name: str | None) -> Change:
    """Returns the change that makes the window open with this scheme."""
    return Change("settings", {"name": CHOSEN_SCHEME}, {"json": json.dumps(name)})


def free_name(project: Project, wanted: str) -> str:
    """Returns the wanted name for a scheme, with a number after it if it is taken."""
    taken = {*BUILT_IN, *project.settings.schemes()}
    names = (f"{wanted} {number}" if number > 1 else wanted for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


def used_keys(project: Project) -> set[str]:
    """Returns every point key that means something in this project. A new point mustn't take one."""
    of_sets = {key for name in project.sets.names() for key in project.sets.scheme(name).index_of_key}
    worked_on = project.database.rows("SELECT DISTINCT point FROM corrections")
    return {*project.settings.known_points(), *of_sets, *(row[0] for row in worked_on)}


def is_being_defined(project: Project, point: Point) -> bool:
    """Whether it is an anchored landmark of a single scheme, which people have worked on on one frame at most."""
    schemes = (*project.settings.schemes().values(), *map(built_in_scheme, BUILT_IN))
    query = "SELECT frame_id FROM corrections WHERE point = ?1 UNION SELECT frame_id FROM accepted WHERE point = ?1"
    is_shared = sum(point.key in scheme.index_of_key for scheme in schemes) > 1
    return not is_shared and not point.curve and len(project.database.rows(query, [point.key])) <= 1


def corrections_lost(edit: Edit) -> int:
    return sum(change.table == "corrections" and change.values is None for change in edit.changes)


def _apart_mm(point: Point, other: Point) -> float:
    return float(np.linalg.norm(point.locate(face_model().template) - other.locate(face_model().template)))


def _removing(project: Project, before: Scheme, after: Scheme) -> Iterator[Change]:
    read = project.database.rows
    yield Change("settings", {"name": OWN_SCHEME + before.name}, None)
    if before.name == CUSTOM:
        yield from (Change("custom_points", dict(row), None) for row in read("SELECT name FROM custom_points"))
    others = [scheme for name, scheme in project.settings.schemes().items() if name != before.name]
    lost = set(before.index_of_key).difference(
        *(scheme.index_of_key for scheme in (after, *others, *map(built_in_scheme, BUILT_IN)))
    )
    for table in ("corrections", "accepted", "estimates") if lost else ():
        query = f"SELECT frame_id, landmark_set, point FROM {table} WHERE point IN (SELECT value FROM json_each(?))"
        of_sets = {name: project.sets.scheme(name).index_of_key for name in project.sets.names()}
        for row in read(query, [json.dumps(sorted(lost))]):
            if row["point"] not in of_sets.get(row["landmark_set"], ()):
                yield Change(table, dict(row), None)
