"""A project's measurements: the edits that change them, and the scheme files that share them."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..errors import FaceGCNError
from ..io.atomic import replacing, require_suffix
from ..landmarks.schemes import BUILT_IN, Scheme, built_in_scheme, read_scheme
from ..project.history import Edit, joined
from ..project.measurements import store_measurements, stored_measurements
from ..project.project import Project
from ..project.scheme_edits import adopt_scheme
from .definitions import STANDARD_SETS, Definition, parse
from .resolving import Resolver


def saved_definitions(project: Project) -> list[Definition]:
    return [replace(Definition.from_json(one), keys=tuple(one.get("keys", ()))) for one in stored_measurements(project)]


def add_measurements(project: Project, definitions: Iterable[Definition], resolver: Resolver) -> Edit:
    """One that the project already has is passed over. Raises FaceGCNError if any can't be measured."""
    by_name = {one.name: one for one in saved_definitions(project)}
    count = len(by_name)
    for definition in definitions:
        pinned = resolver.pinned(definition)
        if resolver.pinned(by_name.setdefault(definition.name, pinned)) != pinned:
            raise FaceGCNError(f"there is already a different measurement called '{definition.name}'")
    return _storing(project, "add a measurement" if len(by_name) == count + 1 else "add measurements", by_name.values())


def add_typed(project: Project, text: str, landmark_set: str) -> Edit:
    """Adds what `--add` may be given: one measurement, the name of a standard set, or a scheme file."""
    if text.lower().endswith(".json"):
        return add_scheme_file(project, Path(text), landmark_set)[0]
    definitions = STANDARD_SETS[text.lower()]() if text.lower() in STANDARD_SETS else [parse(text)]
    return add_measurements(project, definitions, Resolver(project, landmark_set))


def remove_measurements(project: Project, names: Iterable[str]) -> Edit:
    names, kept = list(dict.fromkeys(names)), saved_definitions(project)
    require_known(names, [one.name for one in kept])
    title = "remove a measurement" if len(names) == 1 else "remove measurements"
    return _storing(project, title, (one for one in kept if one.name not in names))


def rename_measurement(project: Project, name: str, new_name: str) -> Edit:
    new_name, kept = new_name.strip(), saved_definitions(project)
    if new_name != name and any(one.name == new_name for one in kept):
        raise FaceGCNError(f"there is already a measurement called '{new_name}'")
    renamed = (replace(one, name=new_name) if one.name == name else one for one in kept)
    return _storing(project, "rename a measurement", renamed)


def require_known(names: Iterable[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            raise FaceGCNError(f"there is no measurement '{name}'; the project has {'; '.join(known) or 'none'}")


def write_scheme_file(project: Project, scheme: Scheme, path: Path, landmark_set: str) -> None:
    """Writes the scheme with the measurements, and with any of the project's own points that those need."""
    require_suffix(path, ".json")
    resolver, definitions = Resolver(project, landmark_set), saved_definitions(project)
    measurements, problems = resolver.resolve_all(definitions)
    built_in = {point for name in BUILT_IN for point in built_in_scheme(name).points}
    needed = {one.name: one for measurement in measurements for one in measurement.points if one not in built_in}
    added = (point for name, point in needed.items() if name not in scheme.index_of)
    fields = json.loads(replace(scheme, points=(*scheme.points, *added)).as_text())
    if measurements:
        shared = (replace(resolver.pinned(one), keys=()) for one in definitions if one.name not in problems)
        fields["measurements"] = [one.as_json() for one in shared]
    with replacing(path) as temporary:
        temporary.write_text(json.dumps(fields, indent=2) + "\n", "utf-8")


def add_scheme_file(project: Project, path: Path, landmark_set: str, name: str = "") -> tuple[Edit, Scheme]:
    """Adds a scheme file's scheme, perhaps under another name, and its measurements. Also returns the scheme."""
    scheme = read_scheme(path)
    adoption, scheme = adopt_scheme(project, replace(scheme, name=name or scheme.name))
    try:
        entries = json.loads(path.read_bytes()).get("measurements", [])
        if not isinstance(entries, list):
            raise FaceGCNError("'measurements' must be a list")
        resolver = Resolver(project, landmark_set, scheme)
        edits = adoption, add_measurements(project, map(Definition.from_json, entries), resolver)
    except FaceGCNError as error:
        raise FaceGCNError(f"{path}: {error}") from error
    return joined(f"add the scheme {scheme.name}", edits), scheme


def _storing(project: Project, title: str, definitions: Iterable[Definition]) -> Edit:
    return store_measurements(project, title, [one.as_json() for one in definitions])
