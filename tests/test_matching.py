from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation
from shapes import apart, head, write_obj

from facegcn_gui import api
from facegcn_gui.core.errors import CancelledError, FaceGCNError
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.io.scans import read_scan
from facegcn_gui.core.landmarks.augmentation import NODE_COUNT
from facegcn_gui.core.matching.descriptors import ratios
from facegcn_gui.core.matching.methods import METHODS
from facegcn_gui.core.matching.patches import patches
from facegcn_gui.core.matching.st_gcn import GraphConvolution, normalised_adjacency
from facegcn_gui.core.project.edits import move_point
from facegcn_gui.core.workflows.jobs import Job
from facegcn_gui.core.workflows.train import TrainedModel, train
from facegcn_gui.demo.cohort import Take, write_take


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


def test_patches_do_not_show_how_someone_sat():
    mesh, truth = head()
    upright = patches(Surface(mesh), truth).astype(float)
    assert upright.shape == (NODE_COUNT, 200, 6)
    assert np.median(abs(patches(*seated_otherwise(mesh, truth, 1)) - upright)) < 0.05


def test_the_graph_convolution_is_the_papers_sum_over_neighbours():
    around = {0: [0, 1], 1: [0, 1, 2, 3], 2: [1, 2], 3: [1, 3]}
    layer, features = (
        GraphConvolution(normalised_adjacency(np.array([(0, 1), (1, 2), (1, 3)]), 4), 5, 2),
        torch.rand(4, 5),
    )
    for node, neighbours in around.items():
        terms = (layer.linear(features[other]) / (len(neighbours) * len(around[other])) ** 0.5 for other in neighbours)
        torch.testing.assert_close(layer(features)[node], sum(terms))


@pytest.mark.parametrize("method", METHODS)
def test_a_probe_is_recognised_without_being_in_the_gallery(project, method):
    match = api.identify(project, "Demo02/Happy", method)
    assert (match.decision, match.gallery_sequences, match.notes) == ("Demo02", 8, [])
    scores = [candidate.score for candidate in match.candidates]
    assert scores == sorted(scores, reverse=True)
    assert len(scores) == 3


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_recognises_outside_scans_and_owns_up_to_ones_it_trained_on(project, tmp_path, method):
    api.train(project, method).save(tmp_path / "model.safetensors")
    model, take = TrainedModel.load(tmp_path / "model.safetensors"), Take(tmp_path, 2, "Sad", 2)
    write_take(take)
    bare_in_metres = write_obj(read_scan(take.recording.frames[0]).scaled(0.001), tmp_path / "visitor.obj")
    for probe in (take.recording.source.parent, bare_in_metres):
        match = api.identify(project, probe, model=model)
        assert (match.decision, match.notes) == ("Demo03", [])
    assert len(project.sequences()) == 9
    assert "trained on this probe" in api.identify(project, "Demo01/Happy", model=model).notes[0]


def test_one_frame_of_a_gallery_sequence_takes_that_sequence_out_of_the_gallery(project, study):
    assert api.identify(project, study / "scans/Demo02/Happy/001.ply", "pls").gallery_sequences == 8


def test_a_correction_reaches_the_next_match(project):
    before = api.identify(project, "Demo02/Neutral", "pls").candidates[0].score
    frame = project.frames(project.sequence("Demo02/Neutral"))[0]
    elsewhere = api.landmarks(project, "Demo02/Neutral")[0].points[38]
    project.history.apply(move_point(frame, project.scheme("ibug68").points[39], elsewhere, ""))
    assert api.identify(project, "Demo02/Neutral", "pls").candidates[0].score < before - 1


def test_training_can_be_cancelled(project):
    job = Job(lambda stage, done, total: job.cancel() if stage.startswith("Training") and done else None)
    with pytest.raises(CancelledError):
        train(project, "facegcn", gallery=project.sequences()[:5], job=job)


def test_two_scans_are_enough_for_pls_and_one_person_is_not(project):
    neutrals = [sequence for sequence in project.sequences() if sequence.name == "Neutral"]
    assert api.identify(project, "Demo01/Happy", model=train(project, "pls", gallery=neutrals[:2])).decision == "Demo01"
    with pytest.raises(FaceGCNError, match="at least 2 people"):
        train(project, "pls", gallery=neutrals[:1])
