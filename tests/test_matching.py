from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation
from shapes import apart, head, write_obj

from facegcn_gui import api
from facegcn_gui.core.descriptors import extended as more_descriptors
from facegcn_gui.core.descriptors.lengths import ratios
from facegcn_gui.core.errors import FaceGCNError
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.landmarks.augmentation import NODE_COUNT
from facegcn_gui.core.landmarks.face_model import rigid_head_pose
from facegcn_gui.core.matching.features.patches import own_patches, resampled_patches
from facegcn_gui.core.matching.features.regions import REGIONS
from facegcn_gui.core.matching.ignoring import ignoring
from facegcn_gui.core.matching.methods.st_gcn import Block, GraphConvolution, normalised_adjacency
from facegcn_gui.core.matching.trained_model import TrainedModel
from facegcn_gui.core.matching.training import train
from facegcn_gui.core.project.adding import add_recordings
from facegcn_gui.core.project.edits import move_point
from facegcn_gui.demo.cohort import SyntheticSequence, write_sequence

METHODS = ("best", "surface", "facegcn", "pls")


def seated_otherwise(mesh, points, scale):
    turn = Rotation.random(random_state=1)
    vertices, points = (scale * turn.apply(places) + 40 for places in (mesh.vertices, points))
    return Surface(replace(mesh, vertices=vertices.astype(np.float32))), points


def test_the_thirteen_ratios_ignore_pose_and_scale():
    mesh, truth = head()
    upright = ratios(Surface(mesh), truth)
    assert upright.shape == (13,)
    assert upright[5] == pytest.approx(apart(truth[48], truth[54]) / apart(truth[36], truth[45]))
    np.testing.assert_allclose(ratios(*seated_otherwise(mesh, truth, 1.2)), upright, rtol=0.005)


@pytest.mark.parametrize("kind", ["areas", "t_profiles", "curvatures"])
def test_the_extended_descriptors_ignore_pose_and_scale(kind):
    (mesh, truth), describe = head(), getattr(more_descriptors, kind)
    upright = describe(Surface(mesh), truth)
    assert upright.shape == (len(getattr(more_descriptors, kind.upper())),)
    np.testing.assert_allclose(describe(*seated_otherwise(mesh, truth, 1.2)), upright, atol=1e-3, equal_nan=False)


def test_a_contour_of_chords_is_the_papers_sum_and_shorter_than_along_the_skin():
    mesh, truth = head()
    chords, on_skin = ratios(Surface(mesh), truth, chords=True), ratios(Surface(mesh), truth)
    brows = [sum(apart(truth[at], truth[at + 1]) for at in range(first, first + 4)) for first in (17, 22)]
    assert chords[7] / chords[8] == pytest.approx(brows[0] / brows[1])
    np.testing.assert_allclose(chords[:7], on_skin[:7])
    assert chords[11] < on_skin[11]


@pytest.mark.parametrize("patches", [own_patches, resampled_patches])
def test_patches_are_ordered_by_distance_and_do_not_show_how_someone_sat(patches):
    mesh, truth = head()
    upright = patches(Surface(mesh), truth).astype(float)
    assert upright.shape == (NODE_COUNT, 200, 6)
    assert np.nanmedian(abs(patches(*seated_otherwise(mesh, truth, 1)) - upright)) < 0.05
    assert np.diff(np.linalg.norm(upright[30, :, :3] - rigid_head_pose(truth)(truth[30]), axis=1)).min() > -0.1


def test_a_coarser_scan_gives_patches_of_the_same_extent_and_a_hole_gives_none():
    mesh, truth = head()
    fine, coarse = (
        resampled_patches(Surface(one), truth)[27:36, :, :3].astype(float) for one in (mesh, mesh.coarsened(3))
    )
    np.testing.assert_allclose(np.ptp(coarse, axis=1)[:, :2], np.ptp(fine, axis=1)[:, :2], atol=3)
    holed = replace(mesh, triangles=mesh.triangles[(apart(mesh.vertices, truth[19]) > 14)[mesh.triangles].all(1)])
    assert np.isnan(resampled_patches(Surface(holed), truth)[[19, 24], 0, 0]).tolist() == [True, False]


@pytest.mark.parametrize("middle", [[19], [30], [41, 48], [46, 54], [8, 57]])
def test_a_hole_takes_patches_away_and_does_not_push_them_aside(middle):
    mesh, truth = head()
    kept = (apart(mesh.vertices, truth[middle].mean(0)) > 15)[mesh.triangles].all(1)
    whole, holed = (
        resampled_patches(Surface(one), truth)[..., :3].astype(float).mean(1)
        for one in (mesh, replace(mesh, triangles=mesh.triangles[kept]))
    )
    moves = apart(holed, whole)
    assert np.nanmax(moves) < 4  # half a patch's radius
    assert np.isfinite(moves).mean() > 0.7


def test_the_graph_convolution_is_the_papers_sum_over_neighbours():
    around = {0: [0, 1], 1: [0, 1, 2, 3], 2: [1, 2], 3: [1, 3]}
    layer, features = (
        GraphConvolution(normalised_adjacency(np.array([(0, 1), (1, 2), (1, 3)]), 4), 5, 2),
        torch.rand(4, 5),
    )
    for node, neighbours in around.items():
        terms = (layer.linear(features[other]) / (len(neighbours) * len(around[other])) ** 0.5 for other in neighbours)
        torch.testing.assert_close(layer(features)[node], sum(terms))


def test_the_first_block_reads_its_input_once_and_gives_the_same():
    block, features = Block(normalised_adjacency(np.array([(0, 1), (1, 2)]), 3), 5, 2).eval(), torch.rand(1, 4, 3, 5)
    mixed = block.temporal(block.spatial(features).permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
    torch.testing.assert_close(block(features), torch.relu(mixed + block.shortcut(features)))


@pytest.mark.parametrize("method", ["best", "surface", "pls"])  # Face-GCN is slow, so only the next test trains it.
def test_a_probe_is_recognised_without_being_in_the_gallery(project, method):
    match = api.identify(project, "Demo02/Happy", method)
    assert (match.decision, match.gallery_sequences, match.notes) == ("Demo02", 8, [])
    scores = [candidate.score for candidate in match.candidates]
    assert scores == sorted(scores, reverse=True)
    assert len(scores) == 3


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_recognises_outside_scans_and_owns_up_to_ones_it_trained_on(project, tmp_path, method):
    api.train(project, method).save(tmp_path / "model.safetensors")
    model, take = TrainedModel.load(tmp_path / "model.safetensors"), SyntheticSequence(tmp_path, 2, "Sad", 2)
    write_sequence(take)
    bare_in_metres = write_obj(read_scan(take.recording.frames[0]).scaled(0.001), tmp_path / "visitor.obj")
    for probe in (take.recording.source.parent, bare_in_metres):
        match = api.identify(project, probe, model=model)
        assert (match.decision, match.notes) == ("Demo03", [])
    assert len(project.catalogue.sequences()) == 9
    assert "trained on this probe" in api.identify(project, "Demo01/Happy", model=model).notes[0]


def test_one_frame_of_a_gallery_sequence_takes_that_sequence_out_of_the_gallery(project, study):
    assert api.identify(project, study / "scans/Demo02/Happy/001.ply", "pls").gallery_sequences == 8


def test_a_correction_reaches_the_next_match(project):
    before = api.identify(project, "Demo02/Neutral", "pls").candidates[0].score
    frame = project.catalogue.frames(project.catalogue.sequence("Demo02/Neutral"))[0]
    elsewhere = api.landmarks(project, "Demo02/Neutral")[0].points[38]
    project.history.apply(move_point(frame, project.settings.scheme("ibug68").points[39], elsewhere, ""))
    assert api.identify(project, "Demo02/Neutral", "pls").candidates[0].score < before - 1


def test_a_stranger_is_unknown_and_is_enrolled_from_one_scan(project, tmp_path):
    neutral, smile = SyntheticSequence(tmp_path, 5, "Neutral", 1), SyntheticSequence(tmp_path, 5, "Happy", 2)
    for take in (neutral, smile):
        write_sequence(take)
    probe = smile.recording.frames[1]
    match = api.identify(project, probe)
    assert (match.method, match.as_json()["decision"]) == ("best", None)
    assert (match.answer, "scores with 2 other people" in match.calibration) == ("unknown", True)
    assert api.identify(project, probe, false_accepts=0.9).threshold < match.threshold
    add_recordings(project, [neutral.recording], confirmed=True)
    assert api.identify(project, probe).decision == "Demo06"


@pytest.mark.parametrize("method", ["best", "surface"])
def test_a_probe_with_too_little_to_compare_is_too_poor_to_decide_on_and_not_unknown(project, method):
    probe = project.catalogue.sequence("Demo02/Surprise")
    project.history.apply(ignoring([probe], set(REGIONS) - {"chin"}))
    match = api.identify(project, probe.label, method)
    assert (match.decision, match.answer, match.as_json()["too_poor"]) == (None, "too poor to decide on", True)
    assert "of the skin that is compared" in match.notes[0]
    assert api.verify(project, "Demo02/Neutral", probe.label, method).too_poor


@pytest.mark.parametrize("method", ["best", "surface"])
def test_a_pair_is_verified(project, method):
    assert api.verify(project, "Demo01/Neutral", "Demo01/Surprise", method).same
    assert not api.verify(project, "Demo01/Neutral", "Demo02/Neutral", method).same
    assert "share a scan" in api.verify(project, "Demo01/Neutral", "Demo01/Neutral", method).notes[0]


def test_the_gallery_is_the_users_to_choose(project):
    assert api.gallery(project, remove=["Demo01", "Demo02", "Demo03"], add=["Demo02/Neutral"]) == ["Demo02/Neutral"]
    assert [api.identify(project, probe, "surface").decision for probe in ("Demo02/Happy", "Demo01/Happy")] == [
        "Demo02",
        None,
    ]
    project.history.undo()
    assert len(api.gallery(project)) == 9


def test_two_scans_are_enough_for_pls_and_one_person_is_not(project):
    neutrals = [sequence for sequence in project.catalogue.sequences() if sequence.name == "Neutral"]
    assert api.identify(project, "Demo01/Happy", model=train(project, "pls", gallery=neutrals[:2])).decision == "Demo01"
    with pytest.raises(FaceGCNError, match="at least 2 people"):
        train(project, "pls", gallery=neutrals[:1])
