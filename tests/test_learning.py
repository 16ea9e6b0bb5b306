"""A lab's points are learnt from examples, followed through sequences, and steadied."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from shapes import apart

from facegcn_gui import api
from facegcn_gui.cli.main import main
from facegcn_gui.core.errors import FaceGCNError
from facegcn_gui.core.landmarks.schemes import built_in_scheme
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.annotations import SequenceAnnotations
from facegcn_gui.core.project.project import Project
from facegcn_gui.demo.cohort import SyntheticSequence, perform, write_sequence
from facegcn_gui.demo.heads import makehuman

POINTS, BROW, NOSE = built_in_scheme("ibug68").points, 19, 30
PEOPLE = [f"Demo{number:02d}" for number in range(1, 8)]


def vertex_near(index, offset):
    return apart(makehuman().mean, makehuman().mean[makehuman().ibug68[index]] + offset).argmin()


ABOVE_BROW, CHEEK = vertex_near(BROW, [0, 6, 0]), vertex_near(54, [14, 20, -5])


def true_place(subject, vertex, expression="Neutral", frames=1):
    shapes = perform(SyntheticSequence(Path(), PEOPLE.index(subject), expression, frames))[0]
    return np.array(shapes)[:, vertex].astype(float)


@pytest.fixture(scope="module")
def stills(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stills")
    for person in range(len(PEOPLE)):
        write_sequence(SyntheticSequence(folder / "scans", person, "Neutral", 1))
    write_sequence(SyntheticSequence(folder / "scans", 6, "Happy", 3))
    api.detect(folder / "scans", folder / "study.facegcn")
    shutil.copy(folder / "study.facegcn", folder / "clean")
    return folder


@pytest.fixture
def lab(stills):
    """Always at one path, so that the tests share its cache."""
    with Project(shutil.copy(stills / "clean", stills / "study.facegcn")) as project:
        yield project


def correct(project, subject, index, place):
    [frame] = project.catalogue.frames(project.catalogue.sequence(f"{subject}/Neutral"))
    project.history.apply(edits.move_point(frame, POINTS[index], place, "rater"))


def first(project, name, **options):
    return api.landmarks(project, name, **options)[0]


def test_a_convention_is_learnt_despite_a_careless_example_and_spares_what_was_settled(lab):
    before = {subject: first(lab, f"{subject}/Neutral") for subject in PEOPLE}
    for subject, scatter in zip(PEOPLE[:5], ([1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 0]), strict=True):
        correct(lab, subject, BROW, true_place(subject, CHEEK if subject == "Demo03" else ABOVE_BROW)[0])
        correct(lab, subject, NOSE, before[subject].points[NOSE] + scatter)
    [accepted] = lab.catalogue.frames(lab.catalogue.sequence("Demo06/Neutral"))
    lab.history.apply(edits.accept([accepted], POINTS[BROW], "rater", accepted))
    assert api.place(lab, dry_run=True).lessons[POINTS[NOSE].name].convention is None
    assert first(lab, "Demo07/Neutral").states[BROW] == "detected"

    api.place(lab)
    learnt, smiling = first(lab, "Demo07/Neutral"), api.landmarks(lab, "Demo07/Happy")
    assert (learnt.states[BROW], learnt.states[NOSE], smiling[2].states[BROW]) == ("learnt", "detected", "learnt")
    truth = true_place("Demo07", ABOVE_BROW)[0]
    assert apart(learnt.points[BROW], truth) < 1.5 < apart(before["Demo07"].points[BROW], truth) / 3
    assert apart(smiling[2].points[BROW], true_place("Demo07", ABOVE_BROW, "Happy", 3)[2]) < 1.5
    np.testing.assert_array_equal(first(lab, "Demo06/Neutral").points, before["Demo06"].points)
    np.testing.assert_allclose(first(lab, "Demo03/Neutral").points[BROW], true_place("Demo03", CHEEK)[0])
    [automatic] = SequenceAnnotations(lab, lab.catalogue.sequence("Demo07/Neutral"), manual_edits=False).frames
    np.testing.assert_array_equal(automatic.core_points(), before["Demo07"].points)
    lab.history.undo()
    np.testing.assert_array_equal(first(lab, "Demo07/Neutral").points, before["Demo07"].points)


def test_an_imported_set_is_placed_by_tracking_and_by_example(lab, tmp_path, capsys):
    smile = true_place("Demo07", CHEEK, "Happy", 3)
    rows = [("Demo07", "Happy", 2, smile[2]), ("Demo01", "Neutral", 0, true_place("Demo01", CHEEK)[0])]
    lines = [f"{subject},{name},{frame},0,dimple,{x},{y},{z}" for subject, name, frame, (x, y, z) in rows]
    (tmp_path / "own.csv").write_text("\n".join(["subject,sequence,frame,index,name,x,y,z", *lines]))
    api.import_landmarks(lab, tmp_path / "own.csv", name="lab")
    main(["place", str(lab.path), "--set", "lab"])
    assert "followed through 1 sequence" in capsys.readouterr().out
    frames = api.landmarks(lab, "Demo07/Happy", landmark_set="lab").values()
    assert [one.states[0] for one in frames] == ["propagated", "propagated", "imported"]
    assert apart([one.points[0] for one in frames], smile).max() < 0.4
    other = first(lab, "Demo04/Neutral", landmark_set="lab")
    assert (other.names, other.states) == (("dimple",), ("learnt",))
    assert apart(other.points[0], true_place("Demo04", CHEEK)[0]) < 2.5
    main(["place", str(lab.path), "--set", "lab", "--undo"])
    assert first(lab, "Demo04/Neutral", landmark_set="lab").states == ("missing",)


def test_without_examples_nothing_is_placed(lab):
    with pytest.raises(FaceGCNError, match="no examples"):
        api.place(lab)


def test_steadying_makes_the_68_follow_the_skin_and_keeps_the_detections(lab):
    def wander(frames):
        """How much the points' errors change from frame to frame."""
        errors = np.array([one.points for one in frames.values()]) - true_place(
            "Demo07", makehuman().ibug68, "Happy", 3
        )
        return np.nanmean(apart(errors, errors.mean(0))[:, 17:])

    before = api.landmarks(lab, "Demo07/Happy")
    assert api.steady(lab) > 60
    after = api.landmarks(lab, "Demo07/Happy")
    assert after[1].states[NOSE] == "steadied"
    assert wander(after) < 0.7 * wander(before)
    api.unplace(lab)
    np.testing.assert_array_equal(api.landmarks(lab, "Demo07/Happy")[1].points, before[1].points)
