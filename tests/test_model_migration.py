"""A model from an earlier release is brought up to date once, on loading."""

from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file
from shapes import apart, head

from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.matching import trained_model
from facegcn_gui.core.matching.features.describers import DESCRIBERS
from facegcn_gui.core.matching.features.signature import unit_length
from facegcn_gui.core.matching.methods.matcher import Sample
from facegcn_gui.core.matching.methods.registry import method_named
from facegcn_gui.core.matching.migration import migrated
from facegcn_gui.core.matching.trained_model import TrainedModel

FIXTURES = Path(__file__).parent / "fixtures"


def test_a_format_1_pls_model_scores_as_its_release_did():
    path, ratios = FIXTURES / "format-1-pls.safetensors", np.linspace(0.3, 1.2, 13)
    old = load_file(path)
    wanted = -np.linalg.norm((old["gallery"] - ratios @ old["slope"] - old["intercept"]) @ old["whitening"], axis=1)
    scores = method_named("pls").matcher().rank(TrainedModel.load(path).arrays, Sample([ratios], np.zeros(1)))
    assert scores == pytest.approx(wanted)


@pytest.mark.parametrize(("name", "method"), [("pls", "pls+nostril-width"), ("facegcn", "facegcn+own-vertices")])
def test_a_migrated_model_is_saved_and_loaded_unchanged(name, method, tmp_path):
    model = TrainedModel.load(FIXTURES / f"format-1-{name}.safetensors")
    model.save(tmp_path / "model.safetensors")
    again = TrainedModel.load(tmp_path / "model.safetensors")
    assert model.method == again.method == method
    np.testing.assert_equal(again.arrays, model.arrays)


@pytest.mark.parametrize("method", ["pls", "mlr+chords", "mlp+extended"])
def test_a_format_2_model_goes_on_measuring_the_nose_under_the_nostrils(method, tmp_path, monkeypatch):
    (mesh, truth), paths = head(), [tmp_path / "old.safetensors", tmp_path / "new.safetensors"]
    for path, format in zip(paths, (2, 3), strict=True):
        monkeypatch.setattr(trained_model, "MODEL_FORMAT", format)
        TrainedModel(method, [], 0, [], {"usual": np.zeros(13)}).save(path)
    old, new = (
        DESCRIBERS[method_named(TrainedModel.load(path).method).describers[0]].describe(Surface(mesh), truth)
        for path in paths
    )
    assert old[1] == pytest.approx(apart(truth[31], truth[35]) / apart(truth[36], truth[45]))
    assert new[1] > 1.15 * old[1]
    np.testing.assert_array_equal(np.delete(old, 1), np.delete(new, 1))


def test_a_format_1_model_that_release_0_2_saved_again_is_migrated_too(tmp_path):
    arrays = load_file(FIXTURES / "format-1-pls.safetensors")
    TrainedModel("pls", ["A", "B", "C"], 6, [], arrays).save(tmp_path / "model.safetensors")
    assert TrainedModel.load(tmp_path / "model.safetensors").arrays.keys() == {*arrays, "usual"}


def test_an_earlier_best_model_gives_the_same_signatures_whether_or_not_it_had_adapted_to_its_gallery():
    plain, rng = load_file(FIXTURES / "format-2-best.safetensors"), np.random.default_rng(0)
    centre, whitening = 0.3 * plain["gallery"].mean(0), np.eye(32) + np.tril(rng.normal(0, 0.05, (2, 18, 32, 32)))
    gallery = unit_length(np.einsum("gcrd,crde->gcre", plain["gallery"] - centre, whitening))
    adapted = plain | {"gallery": gallery, "centre": centre, "whitening": whitening}
    wanted, found = (migrated("best", one, 2)[1] for one in (plain, adapted))
    np.testing.assert_allclose(found["gallery"], wanted["gallery"], atol=1e-4)
    assert np.isfinite(wanted["gallery"][:, :2]).mean() > 0.8
