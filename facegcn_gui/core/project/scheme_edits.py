"""The edits that make, change and remove a project's own schemes."""

import json
from collections.abc import Iterator

from ..errors import ProjectError
from ..landmarks.schemes import BUILT_IN, Scheme, built_in_scheme
from .history import Change, Edit
from .project import Project
from .settings import CHOSEN_SCHEME, CUSTOM, OWN_SCHEME


def save_scheme(project: Project, title: str, scheme: Scheme, before: Scheme | None = None) -> Edit:
    """Stores a new scheme, or a new version of `before`. The work on a point that no scheme has any more goes too."""
    if scheme.name != (before and before.name):
        if not scheme.name.strip() or scheme.name.lower().endswith(".json"):
            raise ProjectError("a scheme needs a name, which can't end in .json")
        if scheme.name in (*BUILT_IN, *project.settings.schemes()):
            raise ProjectError(f"there is already a scheme called '{scheme.name}'")
    stored = Change("settings", {"name": OWN_SCHEME + scheme.name}, {"json": scheme.as_text()})
    return Edit(title, [*(_removing(project, before, scheme) if before else ()), stored])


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


def corrections_lost(edit: Edit) -> int:
    return sum(change.table == "corrections" and change.values is None for change in edit.changes)


def _removing(project: Project, before: Scheme, after: Scheme) -> Iterator[Change]:
    read = project.database.rows
    yield Change("settings", {"name": OWN_SCHEME + before.name}, None)
    if before.name == CUSTOM:
        yield from (Change("custom_points", dict(row), None) for row in read("SELECT name FROM custom_points"))
    others = [scheme for name, scheme in project.settings.schemes().items() if name != before.name]
    lost = set(before.index_of_key).difference(
        *(scheme.index_of_key for scheme in (after, *others, *map(built_in_scheme, BUILT_IN)))
    )
    for table in ("corrections", "accepted") if lost else ():
        query = f"SELECT frame_id, landmark_set, point FROM {table} WHERE point IN (SELECT value FROM json_each(?))"
        of_sets = {name: project.sets.scheme(name).index_of_key for name in project.sets.names()}
        for row in read(query, [json.dumps(sorted(lost))]):
            if row["point"] not in of_sets.get(row["landmark_set"], ()):
                yield Change(table, dict(row), None)
