"""People with several scans each, for fitting the matchers: generated ones, and the first five of the Kinect set."""

from dataclasses import replace

import numpy as np
from generated import damage, details, heads, scanners
from generated.lighting import infrared, photograph
from training_faces import Scanner, in_perspective, random_skin

from facegcn_gui.core.detection.close_ups import FACE_CAMERA
from facegcn_gui.core.geometry.alignment import UNMOVED, Similarity, fit_similarity
from facegcn_gui.core.geometry.mesh import Mesh
from facegcn_gui.core.geometry.render import render
from facegcn_gui.core.jobs.job import Job
from facegcn_gui.core.landmarks import ibug
from facegcn_gui.core.matching.expressions import NEUTRAL
from facegcn_gui.core.matching.extraction import FeatureRequest, load_face
from facegcn_gui.core.matching.sampling import Sampling, sample_sequences
from facegcn_gui.core.project.project import Project

KINECT_PEOPLE = ("P01", "P02", "P03", "P04", "P05")  # The others are kept for the figures.
TAKES = [(scanner, at_rest) for scanner in Scanner for at_rest in (True, False)]
FIRST_SKIN = 100_000  # beyond those that the detector was trained on
LANDMARK_ERROR_MM = {Scanner.STUDIO: 0.5, Scanner.HAND_HELD: 0.8, Scanner.DEPTH_CAMERA: 1.0}
LANDMARK_DIFFICULTY = np.select([np.isin(range(ibug.COUNT), part) for part in (ibug.JAW, ibug.BROWS)], [3, 1.8], 1)


def kinect_scans(project_path):
    """Return each person's scans with their detected points, the neutral one first."""
    people = {name: [] for name in KINECT_PEOPLE}
    with Project(project_path) as project:
        chosen = [one for one in project.catalogue.sequences() if one.subject in people]
        for one in sorted(
            sample_sequences(project, chosen, Sampling(), Job()), key=lambda one: one.expression != NEUTRAL
        ):
            surface, points = load_face(FeatureRequest(one.frames[0], ()))
            people[one.sequence.subject].append((surface.mesh, points))
    return people


def scans_of_person(ict_path, photographs_folder, seed, held_out=False):
    """Yield a scan and its 68 points, with a detector's errors, for each of `TAKES`."""
    rng = np.random.default_rng([seed, 4])
    model, is_real, texture, corners, weights = random_skin(ict_path, photographs_folder, FIRST_SKIN + seed, held_out)
    person, has_beard = model.person(rng), rng.random() < 0.15
    person += bumps(person, rng, 30, (4, 16), 0.9) + heads.soft_tissue(model, rng)
    if has_beard:
        person += heads.beard(model, rng)
    for scanner, at_rest in TAKES:
        strengths = (heads.extreme_expression if rng.random() < 0.3 else heads.random_expression)(model, rng)
        strengths *= 0.15 if at_rest else 1
        if rng.random() < (0.6 if scanner == Scanner.HAND_HELD else 0.1):
            strengths = heads.with_eyes_shut(model, strengths, rng)
        # No day is like another, and no real face moves just as the model does.
        shape = person + 0.08 * (model.person(rng) - model.mean) + bumps(person, rng, 6, (12, 35), 0.5)
        movement = model.movement(strengths)
        shape += movement + bumps(person, rng, 20, (8, 20), 0.12) * np.linalg.norm(movement, axis=1, keepdims=True)
        marks = np.einsum("pk,pkc->pc", weights, shape[corners])

        degrees = [12, 18, 5] if scanner == Scanner.DEPTH_CAMERA and not at_rest else [5, 5, 4]
        seat = fit_similarity(marks, heads.template(ict_path), ibug.STEADINESS, rigid=True)
        seat = seat.then(Similarity(heads.turned(rng, degrees), 1, np.zeros(3)))
        distance, marks = rng.uniform(700, 1200) if scanner == Scanner.DEPTH_CAMERA else np.inf, seat(marks)
        head = Mesh(in_perspective(seat(shape).astype(np.float32), distance), model.triangles, texture=texture)
        view, seen = render(head, UNMOVED, FACE_CAMERA), in_perspective(marks, distance)
        if rng.random() < 0.6:
            details.add_folds(view, seen, strengths @ model.strengths({"mouthSmile": 1}) > 1, rng)
        if has_beard:
            details.roughen_beard(view, seen, rng)
        scan = _scanned(view, seen, scanner, 0.6 if is_real else 1, rng)
        errors = LANDMARK_ERROR_MM[scanner] * LANDMARK_DIFFICULTY[:, None] * rng.normal(size=marks.shape)
        yield replace(scan, vertices=in_perspective(scan.vertices, distance, undo=True)), marks + errors


def _scanned(view, marks, scanner, shadows, rng):
    if scanner == Scanner.DEPTH_CAMERA:
        return scanners.depth_camera_scan(replace(view, colour=infrared(view, rng)), rng)
    view = replace(view, colour=photograph(view, marks, rng, shadows))
    if scanner == Scanner.STUDIO:
        return scanners.rescan(view, marks, rng)
    details.blur_eyes(view, marks, rng)
    details.cover_mouth(view, marks, rng)
    if rng.random() < 0.6:
        damage.crop_to_face(view, marks, rng)
    return scanners.hand_held_scan(view, rng)


def bumps(vertices, rng, count, reaches_mm, size_mm):
    """Return smooth offsets (vertices, 3), which put a face outside the head model's range, as real faces are."""
    centres = vertices[rng.choice(np.flatnonzero(vertices[:, 2] > -40), count)]
    squares = (vertices**2).sum(1, keepdims=True) - 2 * vertices @ centres.T + (centres**2).sum(1)
    nearness = np.exp(-squares / (2 * rng.uniform(*reaches_mm, count).astype("f4") ** 2))
    return nearness @ rng.normal(0, size_mm, (count, 3)).astype("f4")
