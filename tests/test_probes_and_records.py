"""A probe never meets its own scan, an evaluation records what it saw, and exports are what matchers read."""

import shutil
from contextlib import suppress

import numpy as np
import pytest
from resaving import click_near, copy_of, resave
from shapes import read_rows

from facegcn_gui import api
from facegcn_gui.core.errors import ProjectError
from facegcn_gui.core.evaluation.running import run_protocol
from facegcn_gui.core.jobs.job import Job
from facegcn_gui.core.matching.methods.registry import method_named
from facegcn_gui.core.matching.sampling import Sampling, prepared_samples
from facegcn_gui.core.matching.training import samples_for
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.project import Project


def test_identifying_and_explaining_leave_out_the_probes_raw_twin(study, tmp_path):
    for person in (1, 2):
        (folder := tmp_path / f"scans/F000{person}").mkdir(parents=True)
        shutil.copy(study / f"scans/Demo0{person}/Neutral/skin.jpg", folder)
        for name, scan in (
            ("NE00WH_F3D", "Neutral/000"),
            ("SU04WH_F3D", "Surprise/001"),
            ("SU04WH_RAW", "Surprise/001"),
        ):
            shutil.copy(study / f"scans/Demo0{person}/{scan}.ply", folder / f"F000{person}_{name}.ply")
        resave(folder / f"F000{person}_SU04WH_RAW.ply")
    with Project(tmp_path / "p.facegcn", create=True) as project:
        api.detect(tmp_path / "scans", project)
        for probe, twin in (("F0001/SU04", "F0001/SU04_RAW"), ("F0001/SU04_RAW", "F0001/SU04")):
            found = api.identify(project, probe).candidates, api.explain(project, probe).rerun.match.candidates
            api.gallery(project, remove=[twin])
            without = api.identify(project, probe).candidates
            api.gallery(project, add=[twin])
            assert [[one.score for one in own] for own in found] == [[one.score for one in without]] * 2


def test_an_exact_copy_of_an_enrolled_sequence_is_named_and_not_probed(project, study, tmp_path):
    honest = api.evaluate(project, train=["Neutral"])
    shutil.copytree(study / "scans/Demo01/Neutral", tmp_path / "Demo01/Angry")
    (tmp_path / "Demo01/Angry/000.ply").rename(tmp_path / "Demo01/Angry/001.ply")
    api.detect(tmp_path / "Demo01", project)
    job = Job(on_warning=(warnings := []).append)
    assert api.evaluate(project, train=["Neutral"], job=job).summary == honest.summary
    assert warnings == ["1 sequence not probed, as a copy is enrolled or trained on: Demo01/Angry"]


def test_an_evaluation_that_a_full_disk_can_not_keep_says_so(project):
    project.database.rows("PRAGMA max_page_count = 1")
    with suppress(ProjectError):
        while True:  # Fill the pages that the file still has free.
            project.results.keep({})
    evaluation = api.evaluate(project, job=Job(on_warning=(warnings := []).append))
    assert (evaluation.number, "couldn't be kept" in warnings[0], "the disk is full" in warnings[0]) == (
        None,
        True,
        True,
    )


def test_an_edit_made_while_an_evaluation_runs_is_not_recorded_as_evaluated(project, monkeypatch):
    before = api.evaluate(project)

    def editing(*arguments):
        click_near(project, "Demo01/Neutral")
        return run_protocol(*arguments)

    monkeypatch.setattr("facegcn_gui.core.evaluation.evaluate.run_protocol", editing)
    during = api.evaluate(project)
    assert (during.edits, during.edit_revision) == (0, before.edit_revision)
    assert project.results.edit_revision() != during.edit_revision


@pytest.mark.parametrize("mirrored", [False, True])
def test_exported_patches_and_descriptors_are_what_the_matchers_read(study, tmp_path, mirrored):
    def read_by(method):
        sampled = prepared_samples(project, project.catalogue.sequences(), Sampling(), Job())
        [sample] = samples_for(project, method_named(method), sampled, Job())
        return sample.features()

    with Project(tmp_path / "p.facegcn", create=True) as project:
        api.detect(copy_of(study, tmp_path / "scans", "Demo01/Neutral"), project)
        as_scanned = read_by("facegcn")
        project.history.apply(edits.set_for_matching(project.catalogue.sequences(), "mirrored", mirrored))
        patches = np.load(api.export_patches(project, tmp_path / "patches.npz"))["patches"]
        np.testing.assert_array_equal(patches, read_by("facegcn"))
        assert np.array_equal(patches, as_scanned) != mirrored
        [row] = read_rows(api.export_descriptors(project, tmp_path / "ratios.csv"))
        np.testing.assert_allclose(np.array([*row.values()][4:], float), read_by("pls")[0], rtol=1e-5)
