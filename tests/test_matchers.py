"""The contract that every matcher keeps, on features that are made up so that no scan is needed."""

from dataclasses import replace

import numpy as np
import pytest
from shapes import head

from facegcn_gui.core.errors import CancelledError, FaceGCNError
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.landmarks.augmentation import average_nodes
from facegcn_gui.core.landmarks.schemes import built_in_scheme
from facegcn_gui.core.matching.features.describers import DESCRIBERS
from facegcn_gui.core.matching.methods import schedule
from facegcn_gui.core.matching.methods.calibration import standard_threshold
from facegcn_gui.core.matching.methods.matcher import Sample, Training
from facegcn_gui.core.matching.methods.registry import FAMILIES, method_named

VARIANTS = ["facegcn+shape-only+no-augmentation+k100", "facegcn+texture-only+one-frame"]
VARIANTS += ["pls+invariant+equal-weights", "pls+extended+per-expression+as-scanned"]


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    monkeypatch.setattr(schedule, "MIN_STEPS", 30)


def people_for(method, count, sequences=4):
    """Makes samples by person and then by sequence. They vary much between people and little within one."""
    mesh, points = head()
    usual = np.concatenate([DESCRIBERS[name].describe(Surface(mesh), points) for name in method.describers])
    rng, shape, spread = np.random.default_rng(0), usual.shape, 0.05 * abs(usual) + 0.01
    if method.name == "facegcn":
        shape, spread = (len(usual), 1, 6), np.array([2, 2, 2, 80, 80, 80])
    elif method.name == "surface":
        spread = np.array([1, 0, 0])[:, None, None]
    elif method.name == "best":
        spread = np.array([1, 1, 1.5, 0])[:, None, None]

    def sample(person, sequence):
        frames = [
            (usual + spread * (person + 0.1 * rng.normal(size=shape))).astype(usual.dtype) for _ in range(1 + sequence)
        ]
        return Sample(
            frames,
            np.arange(1.0 + sequence),
            str(sequence),
        )

    return [[sample(person, sequence) for sequence in range(sequences)] for person in rng.normal(size=(count, *shape))]


def gallery(people):
    return [one for sequences in people for one in sequences[1:]], np.repeat(range(len(people)), len(people[0]) - 1)


@pytest.mark.parametrize("spelling", [*FAMILIES, *VARIANTS])
def test_a_matcher_fits_enrols_ranks_and_explains(spelling):
    method = method_named(spelling)
    matcher, everyone = method.matcher(), people_for(method, 6 if method.is_network else 27)
    trained, newcomers = everyone[:-3], everyone[-3:]
    model = matcher.fit(*gallery(trained), Training())
    kept = {name: array.copy() for name, array in model.items()}
    for people, own in ((trained, model), (newcomers, matcher.enrol(model, *gallery(newcomers)))):
        assert [matcher.rank(own, sequences[0]).argmax() for sequences in people] == list(range(len(people)))
        scores, evidence = matcher.rank(own, people[0][2]), matcher.explain(own, people[0][2], 1, 0)
        assert "region" in evidence.splits
        for parts in evidence.splits.values():
            assert sum(part.amount for part in parts) == pytest.approx(scores[1] - scores[0], rel=1e-4)
    np.testing.assert_equal(model, kept)


def test_cancelled_training_resumes_to_the_same_weights_and_another_seed_gives_others(tmp_path):
    method, steps = method_named("facegcn+no-augmentation+k100"), []
    people = gallery(people_for(method, 2))

    def stop_at_ten(done, total, loss):
        steps.append(done)
        if done == 10:
            raise CancelledError("cancelled")

    with pytest.raises(CancelledError):
        method.matcher().fit(*people, Training(stop_at_ten, 3, tmp_path / "checkpoint"))
    resumed = method.matcher().fit(*people, Training(stop_at_ten, 3, tmp_path / "checkpoint"))
    assert (steps, list(tmp_path.iterdir())) == (list(range(1, 31)), [])
    np.testing.assert_equal(resumed, method.matcher().fit(*people, Training(seed=3)))
    assert (resumed["head.bias"] != method.matcher().fit(*people, Training(seed=4))["head.bias"]).any()


@pytest.mark.parametrize(("people", "offset"), [(1, 0), (5, 0), (30, 0), (300, 0), (30, 2)])
def test_the_threshold_keeps_its_rate_in_any_gallery_and_where_everyone_is_alike(people, offset):
    rng = np.random.default_rng(0)
    rows = np.sort(rng.normal(offset, 0.6, (2000, 1)) + rng.normal(0, 0.85, (2000, people)))
    named = [row[-1] > standard_threshold(row[:-1], people, 0.05, 60) for row in rows]
    assert 0.015 < np.mean(named) < 0.08


def test_a_descriptor_that_is_missing_counts_for_nobody():
    method = method_named("pls")
    matcher, people = method.matcher(), people_for(method, 5)
    model, probe = matcher.fit(*gallery(people), Training()), replace(people[0][0], hidden=np.arange(13) == 1)
    assert matcher.rank(model, probe)[0] > matcher.rank(model, people[0][0])[0] - 0.3
    assert matcher.explain(model, probe, 0, 1).splits["descriptor"][1].amount == pytest.approx(0, abs=1e-9)


def test_face_gcn_learns_from_one_scan_each_to_know_a_moved_and_cropped_face():
    method = method_named("facegcn+no-augmentation+k100")
    matcher, stills = method.matcher(), [own[0] for own in people_for(method, 3, 1)]
    model = matcher.fit(stills, np.arange(3), Training())
    moved = [one.features() + np.float16([2, -2, 2, 0, 0, 0]) for one in stills]
    left_side = (average_nodes()[:, 0] > 25)[:, None, None]
    assert [matcher.rank(model, Sample(one, np.zeros(1), hidden=left_side)).argmax() for one in moved] == [0, 1, 2]


@pytest.mark.parametrize(
    ("spelling", "cause"),
    [("pca", "no method"), ("best+k100", "no variant"), ("facegcn+shape-only+texture-only", "can't go together")],
)
def test_a_wrong_method_is_named(spelling, cause):
    with pytest.raises(FaceGCNError, match=cause):
        method_named(spelling)


@pytest.mark.parametrize("name", DESCRIBERS)
def test_a_scan_that_is_nowhere_near_its_landmarks_is_described_without_an_error(name):
    mesh, points = head()
    points = np.vstack([points, built_in_scheme("bu83").locate(points)]) if DESCRIBERS[name].scheme else points
    usual = DESCRIBERS[name].describe(Surface(mesh), points)
    for scale, shift in ((1000, 0), (1, 900)):
        assert DESCRIBERS[name].describe(Surface(mesh.scaled(scale)), scale * points + shift).shape == usual.shape
