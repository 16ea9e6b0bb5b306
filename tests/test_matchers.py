"""The contract that every matcher keeps, on features that are made up so that no scan is needed."""

import numpy as np
import pytest
from shapes import head

from facegcn_gui.core.errors import CancelledError, FaceGCNError
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.landmarks.schemes import built_in_scheme
from facegcn_gui.core.matching.features.describers import DESCRIBERS
from facegcn_gui.core.matching.features.signature import unit_length
from facegcn_gui.core.matching.methods import schedule
from facegcn_gui.core.matching.methods.calibration import fit_impostors, threshold
from facegcn_gui.core.matching.methods.matcher import Sample, Training
from facegcn_gui.core.matching.methods.registry import FAMILIES, method_named

VARIANTS = ["facegcn+shape-only+no-augmentation+k100", "facegcn+texture-only+one-frame"]
VARIANTS += ["pls+invariant+equal-weights", "pls+extended+per-expression"]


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
        spread = 1

    def sample(person, sequence):
        frames = [
            (usual + spread * (person + 0.1 * rng.normal(size=shape))).astype(usual.dtype) for _ in range(1 + sequence)
        ]
        return Sample(
            [unit_length(one) for one in frames] if method.name == "best" else frames,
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


@pytest.mark.parametrize(("people", "rate"), [(100, 0.01), (100, 0.1), (1000, 0.1)])
def test_a_calibrated_threshold_lets_in_no_more_strangers_than_asked(people, rate):
    rng = np.random.default_rng(0)
    impostors = fit_impostors(rng.normal(size=(400, 100)), np.zeros(400, int))
    assert rate / 10 < (rng.normal(size=(4000, people)).max(1) > threshold(impostors, people, rate)).mean() < 1.2 * rate


def test_best_calibrates_only_on_a_gallery_that_is_large_enough():
    method = method_named("best")
    people = people_for(method, 20)
    assert [method.matcher().fit(*gallery(people[:count]), Training())["calibrated_on"] for count in (19, 20)] == [
        0,
        20,
    ]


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
